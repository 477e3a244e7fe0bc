from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("league", "0007_hollywood"),
    ]

    operations = [
        migrations.AddField(
            model_name="event",
            name="house_rules",
            field=models.JSONField(blank=True, default=dict, help_text="Settings that differ in this event."),
        ),
        migrations.AddField(
            model_name="event",
            name="preset",
            field=models.CharField(
                blank=True,
                choices=[
                    ("classic", "classic"),
                    ("eaai", "eaai"),
                    ("modern", "modern"),
                    ("traditional", "traditional"),
                    ("straight", "straight"),
                    ("oklahoma", "oklahoma"),
                ],
                default="",
                help_text="Empty for the league's rules.",
                max_length=20,
                verbose_name="rules",
            ),
        ),
    ]
