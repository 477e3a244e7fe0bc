from django.db import migrations
from django.db.models import OuterRef, Subquery


def move_zones(apps, schema_editor):
    contests = apps.get_model("bots", "Contest").objects
    zone = contests.filter(league=OuterRef("pk")).values("time_zone")
    apps.get_model("league", "League").objects.filter(pk__in=contests.values("league")).update(time_zone=Subquery(zone))


class Migration(migrations.Migration):
    dependencies = [("bots", "0017_count_split_pairs"), ("league", "0025_an_event_has_a_life")]

    operations = [
        migrations.RunPython(move_zones, migrations.RunPython.noop),
        migrations.RemoveField(model_name="contest", name="time_zone"),
    ]
