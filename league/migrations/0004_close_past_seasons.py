"""Every season but a league's newest is closed, with the tiebreaks and guests that its table shows today.

Byes are counted again, as one in a round with no match that counts earns nothing.
"""

from collections import Counter

from django.db import migrations
from django.db.models import Exists, F, OuterRef


def close_past_seasons(apps, schema_editor):
    League, Entry = apps.get_model("league", "League"), apps.get_model("league", "Entry")
    for league in League.objects.all():
        past = list(league.seasons.order_by("-pk").values_list("pk", flat=True)[1:])
        league.seasons.filter(pk__in=past).update(closed=True, tiebreaks=league.tiebreaks)
        for guest in (True, False):
            Entry.objects.filter(event__season__in=past, player__guest=guest).update(guest=guest)


def take_back_empty_byes(apps, schema_editor):
    Fixture, Entry = apps.get_model("league", "Fixture"), apps.get_model("league", "Entry")
    played = Fixture.objects.filter(round=OuterRef("round"), match__isnull=False).exclude(match__ending="void")
    empty = Fixture.objects.filter(~Exists(played), away=None, round__status__in=["open", "finished"])
    for (event, player), byes in Counter(empty.values_list("event", "home")).items():
        Entry.objects.filter(event=event, player=player, byes__gte=byes).update(byes=F("byes") - byes)


class Migration(migrations.Migration):
    dependencies = [("league", "0003_what_is_closed_keeps_its_copy")]

    operations = [
        migrations.RunPython(close_past_seasons, migrations.RunPython.noop),
        migrations.RunPython(take_back_empty_byes, migrations.RunPython.noop),
    ]
