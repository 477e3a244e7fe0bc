from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("league", "0010_rate_again"),
    ]

    operations = [
        migrations.AddField(
            model_name="event",
            name="replay_final",
            field=models.BooleanField(
                default=True,
                help_text="Double knockout: if the unbeaten player loses the final.",
                verbose_name="replay the final",
            ),
        ),
        migrations.AddField(
            model_name="event",
            name="third_place",
            field=models.BooleanField(
                default=False,
                help_text="Knockout: the beaten semi-finalists play, beside the final.",
                verbose_name="third-place match",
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
                    ("ladder", "ladder"),
                ],
                default="swiss",
                max_length=20,
            ),
        ),
    ]
