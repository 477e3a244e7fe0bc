"""A stored event is finished as it was, upcoming if it lies ahead and is not paired, and otherwise under way."""

from django.db import migrations
from django.db.models import Q
from django.utils import timezone


def give_states(apps, schema_editor):
    events = apps.get_model("league", "Event").objects
    fixtures = apps.get_model("league", "Fixture").objects.exclude(round__status="scheduled")
    events.filter(finished=True).update(state="finished")
    begun = Q(date__lte=timezone.localdate()) | Q(pk__in=fixtures.values("event"))
    events.filter(begun, finished=False).update(state="under_way")


def mark_finished(apps, schema_editor):
    apps.get_model("league", "Event").objects.filter(state__in=["finished", "cancelled"]).update(finished=True)


class Migration(migrations.Migration):
    dependencies = [("league", "0025_an_event_has_a_life")]

    operations = [migrations.RunPython(give_states, mark_finished)]
