"""An event of bots gets its run when it first plays, so one that has none yet would take the new default."""

from django.db import migrations


def keep_duplicate_deals(apps, schema_editor):
    runs = apps.get_model("bots", "Run")
    events = apps.get_model("league", "Event").objects.filter(season__league__kind="bots", run=None)
    runs.objects.bulk_create([runs(event_id=pk, independent_deals=False) for pk in events.values_list("pk", flat=True)])


class Migration(migrations.Migration):
    dependencies = [("bots", "0023_likeness_and_house_networks")]

    operations = [migrations.RunPython(keep_duplicate_deals, migrations.RunPython.noop)]
