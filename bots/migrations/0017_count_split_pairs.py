"""Count the pairs of games that each duel split, which the second-leg check reads. Older duels had no such counts."""

from itertools import groupby
from operator import attrgetter

from django.db import migrations


def count_split_pairs(apps, schema_editor):
    duels = apps.get_model("bots", "Duel").objects
    # The games that an organiser's forfeit added were never dealt.
    dealt = apps.get_model("games", "Game").objects.filter(match__in=duels.values("pk")).exclude(first_dealer=None)
    rows = dealt.order_by("match_id", "number").values_list("match_id", "winner", "forfeited_by", named=True)
    for match, games in groupby(rows.iterator(), attrgetter("match_id")):
        pairs = zip(games, games, strict=False)
        winners = [(a.winner, b.winner) for a, b in pairs if a.forfeited_by is None and b.forfeited_by is None]
        duels.filter(pk=match).update(won_first_only=winners.count((0, 1)), won_second_only=winners.count((1, 0)))


class Migration(migrations.Migration):
    dependencies = [("bots", "0016_remove_version_passed_over"), ("games", "0005_partners")]

    operations = [migrations.RunPython(count_split_pairs, migrations.RunPython.noop)]
