"""What one person has done in matches with partners. It is kept apart from their record in singles."""

from dataclasses import dataclass

from django.db.models import F, Q

from games.models import Hand, Match
from league import tallies
from league.models import Player
from league.models.fixtures import FixtureQuerySet
from league.standings.careers import Career
from league.tiebreaks import Record
from upcard_kit.gin.scoring import Outcome, score_hand


@dataclass(frozen=True)
class Partnerships:
    #: The matches of all their pairs, and the hands that they played themselves.
    career: Career
    #: Each pair with its record, the longest first.
    pairs: list[tuple[Player, Record]]


def partnerships(person: Player, fixtures: FixtureQuerySet) -> Partnerships | None:
    """Add up a person's results with partners among `fixtures`. Return None if they have none."""
    pairs = Player.objects.pairs_of([person.pk]).in_bulk()
    records = tallies.count(fixtures, list(pairs)) if pairs else {}
    played = [(pair, records[pk]) for pk, pair in pairs.items() if pk in records and records[pk].played]
    if not played:
        return None
    total = Career()
    for _, record in played:
        total.record = total.record.plus(record)
    for seat, side in enumerate(("home", "away")):
        _count_hands(total, person, fixtures.decided().filter(**{f"{side}__in": list(pairs)}), seat)
    return Partnerships(total, sorted(played, key=lambda each: -each[1].played))


def _count_hands(total: Career, person: Player, fixtures: FixtureQuerySet, seat: int) -> None:
    """Add the hands that the person played in one seat.

    As in `Fixture.partners_at`, seat 1 changes tables each deal.
    """
    side = "game__match__fixture__" + ("home", "away")[seat]
    if not (matches := Match.objects.filter(pk__in=fixtures.values("match")).only("rule_settings").in_bulk()):
        return
    hands = (
        Hand.objects.filter(game__match__in=list(matches), game__match__partnership=True)
        .filter(number__lte=F("game__hand_count"))
        .alias(place=(F("table") + seat * (F("number") - 1)) % 2)
        .filter(Q(place=0, **{f"{side}__partner_0": person}) | Q(place=1, **{f"{side}__partner_1": person}))
        .annotate(match_id=F("game__match"))
    )
    for hand in hands.order_by().defer("moves"):
        score = score_hand(hand.facts, matches[hand.match_id].rules)
        total.hands += 1
        total.detailed_hands += hand.points is None
        if score.winner == seat:
            total.hand_points += score.points
            total.gins += score.outcome is Outcome.GIN
            total.undercuts += score.outcome is Outcome.UNDERCUT
