"""Finished events and closed seasons keep the byes that they counted.

In the others, a bye waits for a result in its round and section, and lapses if its holder has left meanwhile.
"""

from collections import Counter

from django.db import migrations
from django.db.models import Q


def keep_finished_tables(apps, schema_editor):
    apps.get_model("league", "Event").objects.filter(Q(finished=True) | Q(season__closed=True)).update(lenient_byes=True)


def count_again(apps, schema_editor):
    Event, Fixture = apps.get_model("league", "Event"), apps.get_model("league", "Fixture")
    byes = Fixture.objects.filter(away=None).exclude(round__status="scheduled")
    for event in Event.objects.filter(lenient_byes=False, pk__in=byes.values("event")):
        entries = {entry.player_id: entry for entry in event.entries.all()}
        section = {player: entry.section for player, entry in entries.items() if event.sections > 1}
        decided = event.fixtures.filter(match__over=True).exclude(match__ending="void")
        # Each round and section in which a match counts. None stands for any.
        played = set()
        for round, home, away in decided.values_list("round", "home", "away"):
            played |= {(None, None), (round, None), (round, section.get(home)), (round, section.get(away))}
        scored = Counter()
        for bye in byes.filter(event=event).select_related("home"):
            holders = [bye.home_id]
            if event.partners == "drawn" and bye.home.partner_0_id:
                holders = [bye.home.partner_0_id, bye.home.partner_1_id]
            if (bye.round_id, section.get(bye.home_id) if bye.round_id else None) in played:
                scored.update(holders)
            elif bye.round_id and any(entries[holder].withdrawn for holder in holders if holder in entries):
                Fixture.objects.filter(pk=bye.pk).update(absent=True)
        for player, entry in entries.items():
            if entry.byes != scored[player]:
                event.entries.filter(pk=entry.pk).update(byes=scored[player])


class Migration(migrations.Migration):
    dependencies = [("league", "0018_byes_score_by_attendance")]

    operations = [
        migrations.RunPython(keep_finished_tables, migrations.RunPython.noop),
        migrations.RunPython(count_again, migrations.RunPython.noop),
    ]
