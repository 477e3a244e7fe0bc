"""Stored ladders keep their order, and finished brackets their tables.

A ladder's results were applied by the day on which they began, and within it in the order of their fixtures. A drop
counts that day's matches that had begun, so each of those takes a number, whether or not it has ended.
"""

from collections import Counter

from django.db import migrations
from django.db.models import Q


def number_results(apps, schema_editor):
    Fixture = apps.get_model("league", "Fixture")
    begun = Fixture.objects.filter(event__format="challenge_ladder", match__played_on__isnull=False).order_by("pk")
    rows = begun.values_list("pk", "event", "match__played_on", "match__over", "match__ending", "match__game_count")
    last, ended = Counter(), []
    for pk, event, day, over, ending, games in rows:
        last[event, day] += 1
        if over and (games or ending != "void"):
            ended.append(Fixture(pk=pk, ended_on=day, ended_number=last[event, day]))
    Fixture.objects.bulk_update(ended, ["ended_on", "ended_number"], batch_size=200)


def keep_brackets_tables(apps, schema_editor):
    brackets = apps.get_model("league", "Event").objects.filter(format__in=["knockout", "double_knockout"])
    brackets.filter(Q(finished=True) | Q(season__closed=True)).update(ranked_by_last_seat=True)


class Migration(migrations.Migration):
    dependencies = [("league", "0022_ladder_results_in_order_of_ending")]

    operations = [
        migrations.RunPython(number_results, migrations.RunPython.noop),
        migrations.RunPython(keep_brackets_tables, migrations.RunPython.noop),
    ]
