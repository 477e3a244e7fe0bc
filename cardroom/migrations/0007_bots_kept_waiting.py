from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("cardroom", "0006_greetings_and_rematches")]

    operations = [
        migrations.AddField(
            "botseat",
            "kept_waiting",
            models.BooleanField(default=False, help_text="That restart, or the next, is due to a slow opponent."),
        ),
    ]
