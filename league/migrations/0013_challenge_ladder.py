import django.core.validators
from django.db import migrations, models

import league.models.events


class Migration(migrations.Migration):
    dependencies = [
        ("league", "0012_sections_and_divisions"),
    ]

    operations = [
        migrations.AddField(
            model_name="entry",
            name="drops",
            field=models.JSONField(
                blank=True,
                default=list,
                editable=False,
                help_text="Each day on which they left a challenge ladder, with how many matches had begun that day.",
                validators=[league.models.events.validate_drops],
            ),
        ),
        migrations.AddField(
            model_name="event",
            name="idle_days",
            field=models.PositiveSmallIntegerField(
                default=30,
                help_text="Challenge ladder: the desk offers to drop whoever has not played for so long. 0 for never.",
                validators=[django.core.validators.MaxValueValidator(3650)],
                verbose_name="days until idle",
            ),
        ),
        migrations.AddField(
            model_name="event",
            name="rematch_days",
            field=models.PositiveSmallIntegerField(
                default=0,
                help_text="Challenge ladder: how long two who have met must wait. 0 for no limit.",
                validators=[django.core.validators.MaxValueValidator(3650)],
                verbose_name="days before a rematch",
            ),
        ),
        migrations.AlterField(
            model_name="event",
            name="format",
            field=models.CharField(
                choices=[
                    ("swiss", "Swiss"),
                    ("round_robin", "round robin"),
                    ("double_round_robin", "double round robin"),
                    ("knockout", "knockout"),
                    ("double_knockout", "double knockout"),
                    ("open", "open play"),
                    ("challenge_ladder", "challenge ladder"),
                    ("ladder", "ladder"),
                ],
                default="swiss",
                max_length=20,
            ),
        ),
    ]
