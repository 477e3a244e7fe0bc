from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0003_request_jobs")]

    operations = [
        migrations.AddField(
            "requestjob",
            "cancelled",
            models.BooleanField(default=False, help_text="Whoever asked for it wants it stopped."),
        ),
    ]
