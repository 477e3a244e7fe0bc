"""Which of a ladder's games its ranking is fitted to.

Versions that have left the ladder matter only as links between those on it. A fit costs the cube of its
versions, so it takes a bounded number of them, however old the ladder is.
"""

from collections import Counter
from collections.abc import Collection
from itertools import chain, zip_longest

from django.db.models import Count, Max, Q, Sum

from league.models import Event
from upcard_kit.arena.ranking import Ranking
from upcard_kit.arena.statistics import Tally

PAST_VERSIONS = 200


class Fit:
    def __init__(self, event: Event, versions: Collection[int]) -> None:
        kept = [*versions, *_links(event, set(versions))]
        duels = event.duels.counted().filter(home__in=kept, away__in=kept)
        # Forfeits first: the totals, read later, can only have grown, and so hold every one of them.
        unplayed = list(duels.unplayed_games())
        sums = (Sum(f"match__{name}") for name in ("game_count", "games_0", "games_1"))
        records = []
        self.met: Counter[frozenset[int]] = Counter()
        """How many matches each two versions have had."""
        for home, away, matches, games, wins, losses in duels.values_list("home", "away").annotate(Count("pk"), *sums):
            records.append((home, away, Tally(games // 2, wins, losses)))
            self.met[frozenset((home, away))] += matches
        self.ranking = Ranking(versions, records, (each for each in unplayed if frozenset(each[:2]) in self.met))


def _links(event: Event, versions: set[int]) -> list[int]:
    """Each version's latest opponent, then each one's last but one, and so on; then whoever else played last."""
    duels, most = event.duels.counted(), max(PAST_VERSIONS, len(versions))
    opponents: dict[int, list[int]] = {version: [] for version in sorted(versions)}
    theirs = duels.filter(Q(home__in=versions) | Q(away__in=versions)).values_list("home", "away")
    for home, away, _ in theirs.annotate(last=Max("pk")).order_by("-last"):
        for own, other in ((home, away), (away, home)):
            if own in versions and other not in versions:
                opponents[own].append(other)
    others = duels.order_by("-pk").values_list("home", "away")[: 10 * most]
    in_order = dict.fromkeys(chain(*zip_longest(*opponents.values()), *others))
    return [version for version in in_order if version and version not in versions][:most]
