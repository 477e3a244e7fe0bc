import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("league", "0011_double_knockout"),
    ]

    operations = [
        migrations.AddField(
            model_name="entry",
            name="section",
            field=models.PositiveSmallIntegerField(
                blank=True,
                help_text="From 1, and empty until they are dealt. In a play-off, the one that they came from.",
                null=True,
                validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(26)],
            ),
        ),
        migrations.AddField(
            model_name="event",
            name="by_division",
            field=models.BooleanField(
                default=False, help_text="Swiss and round robin: each of the season's divisions is a section."
            ),
        ),
        migrations.AddField(
            model_name="event",
            name="fed_by",
            field=models.ForeignKey(
                blank=True,
                editable=False,
                help_text="The event from whose table it was seeded.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="playoffs",
                to="league.event",
            ),
        ),
        migrations.AddField(
            model_name="event",
            name="playoff_format",
            field=models.CharField(
                choices=[("knockout", "knockout"), ("double_knockout", "double knockout")],
                default="knockout",
                max_length=20,
                verbose_name="play-off's format",
            ),
        ),
        migrations.AddField(
            model_name="event",
            name="qualifiers",
            field=models.PositiveSmallIntegerField(
                blank=True,
                help_text="So many from each section go on to a play-off. Empty if none is planned.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(1024),
                ],
            ),
        ),
        migrations.AddField(
            model_name="event",
            name="sections",
            field=models.PositiveSmallIntegerField(
                default=1,
                help_text="Swiss and round robin: each section is paired and ranked by itself.",
                validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(26)],
            ),
        ),
        migrations.AddField(
            model_name="historicalentry",
            name="section",
            field=models.PositiveSmallIntegerField(
                blank=True,
                help_text="From 1, and empty until they are dealt. In a play-off, the one that they came from.",
                null=True,
                validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(26)],
            ),
        ),
        migrations.AddField(
            model_name="season",
            name="divisions",
            field=models.PositiveSmallIntegerField(
                default=1,
                help_text="Each is ranked by itself, and Division 1 is the highest.",
                validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(26)],
            ),
        ),
        migrations.AddField(
            model_name="season",
            name="promoted",
            field=models.PositiveSmallIntegerField(
                default=2,
                help_text="So many go up from each division, and as many down.",
                verbose_name="promoted and relegated",
            ),
        ),
        migrations.CreateModel(
            name="Placement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("division", models.PositiveSmallIntegerField(help_text="1 is the highest.")),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="placements", to="league.player"
                    ),
                ),
                (
                    "season",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="placements",
                        to="league.season",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("season", "player"), name="placement_is_unique"),
                    models.CheckConstraint(condition=models.Q(("division__gte", 1)), name="divisions_count_from_one"),
                ],
            },
        ),
    ]
