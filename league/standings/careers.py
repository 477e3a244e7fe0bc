"""One player's results in a league, added up."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from league.models import Player
from league.models.fixtures import FixtureQuerySet
from league.tiebreaks import Record

FORM_LENGTH = 8


class Result(NamedTuple):
    match: int
    word: str  # "won", "drawn" or "lost"


@dataclass
class Career:
    record: Record = field(default_factory=Record)
    #: The latest results, oldest first.
    form: list[Result] = field(default_factory=list)
    against: defaultdict[int, Record] = field(default_factory=lambda: defaultdict(Record))
    hands: int = 0
    hand_points: int = 0
    #: Hands whose outcome is known. One written down as bare points may or may not have been a gin.
    detailed_hands: int = 0
    gins: int = 0
    undercuts: int = 0

    @property
    def points_a_hand(self) -> float | None:
        return self.hand_points / self.hands if self.hands else None

    @property
    def gin_rate(self) -> float | None:
        return self.gins / self.detailed_hands if self.detailed_hands else None

    @property
    def undercut_rate(self) -> float | None:
        return self.undercuts / self.detailed_hands if self.detailed_hands else None

    @property
    def opponents(self) -> list[int]:
        """Their ids, the most often met first."""
        return sorted(self.against, key=lambda opponent: (-self.against[opponent].played, opponent))

    def head_to_head(self, opponents: Sequence[int]) -> list[tuple[Player, Record]]:
        players = Player.objects.order_by().in_bulk(opponents)
        return [(players[pk], self.against[pk]) for pk in opponents]


def career(player: Player, fixtures: FixtureQuerySet) -> Career:
    """Add up the player's results in those of `fixtures` that are decided."""
    total = Career()
    dated = []
    for seat, (side, other) in enumerate([("home", "away"), ("away", "home")]):
        of_match = ["played_on", "winner", f"points_{seat}", f"points_{1 - seat}"]
        of_hands = [
            "hand_count",
            f"hand_points_{seat}",
            "detailed_count",
            f"gins_{seat}",
            f"undercuts_{seat}",
        ]
        rows = (
            fixtures.decided()
            .filter(**{side: player})
            .values_list("match", other, *(f"match__{name}" for name in of_match + of_hands))
        )
        for match, opponent, day, winner, scored, conceded, hands, points, detailed, gins, undercuts in rows:
            record = Record(winner == seat, winner is None, winner == 1 - seat, 0, scored, conceded)
            total.record = total.record.plus(record)
            total.against[opponent] = total.against[opponent].plus(record)
            total.hands += hands
            total.hand_points += points
            total.detailed_hands += detailed
            total.gins += gins
            total.undercuts += undercuts
            dated.append((day, Result(match, "won" if record.won else "lost" if record.lost else "drawn")))
    for match, home, away, day in (
        fixtures.involving(player).filter(double_forfeit=True).values_list("match", "home", "away", "event__date")
    ):
        opponent = away if home == player.pk else home
        total.record = total.record.plus(Record(lost=1))
        total.against[opponent] = total.against[opponent].plus(Record(lost=1))
        dated.append((day, Result(match, "lost")))
    total.form = [result for _, result in sorted(dated)[-FORM_LENGTH:]]
    return total
