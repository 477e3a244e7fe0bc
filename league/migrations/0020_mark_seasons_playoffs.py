"""A stored play-off of a season is known by its shape: a seeded bracket that does not count for that season."""

from django.db import migrations, models


def mark(apps, schema_editor):
    brackets = apps.get_model("league", "Event").objects.filter(format__in=["knockout", "double_knockout"])
    brackets.filter(fed_by=None, counts_for_season=False, entries__seed=1).update(fed_by_season=True)


class Migration(migrations.Migration):
    dependencies = [("league", "0019_count_running_events_byes_again")]

    operations = [
        migrations.AddField(
            model_name="event",
            name="fed_by_season",
            field=models.BooleanField(default=False, editable=False, help_text="It was seeded from its season's table."),
        ),
        migrations.RunPython(mark, migrations.RunPython.noop),
    ]
