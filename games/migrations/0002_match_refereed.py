from django.db import migrations, models
from django.db.models import Q


def mark_refereed(apps, schema_editor):
    """A bot league's match has no duel until its round opens, and a challenge has no fixture."""
    matches = apps.get_model("games", "Match").objects.using(schema_editor.connection.alias)
    matches.filter(Q(fixture__event__season__league__kind="bots") | Q(duel__isnull=False)).update(refereed=True)


class Migration(migrations.Migration):
    dependencies = [("games", "0001_initial"), ("league", "0001_initial"), ("bots", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="match",
            name="refereed",
            field=models.BooleanField(
                default=False, editable=False, help_text="Upcard deals the cards and keeps the score."
            ),
        ),
        migrations.RunPython(mark_refereed, migrations.RunPython.noop),
    ]
