"""What players do to their own match: enter a hand at a position, take one back, confirm and dispute.

The API names a position, and so does a pad that the first release served. Pads otherwise use `reconciling`.
"""

from dataclasses import dataclass
from enum import StrEnum

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from games.actions import arrange, check_hand
from games.descriptions import hand_in_words
from games.history import Recorder, store
from games.models import Hand, Match
from league.models import Fixture, Player
from league.results import writes
from league.results.hand_comparison import JUST_NOW, alike
from upcard_kit.gin.scoring import HandFacts


class Answer(StrEnum):
    """What a player says when the sheet already has a hand where theirs would go."""

    ANOTHER = "another"
    SAME = "same"
    REPLACE = "replace"


class Clash(ValidationError):
    """Only the players know whether this is a new hand. Send it again with their `Answer`."""

    def __init__(self, message: str, position: int, differs: bool) -> None:
        super().__init__(message, code="clash")
        self.position, self.differs = position, differs


@dataclass(frozen=True)
class Taken:
    position: int
    new: bool


def hands_of(match: Match, table: int = 0) -> list[Hand]:
    """The list that one pad keeps: all of a match's hands, or with partners those of one table."""
    hands = Hand.objects.filter(game__match=match, table=table)
    return list(hands.select_related("game").defer("moves").order_by("game__number", "number"))


def take_hand(
    fixture: Fixture,
    facts: HandFacts,
    *,
    key: str,
    position: int | None,
    by: Recorder,
    sender: str = "",
    answer: str = "",
    table: int = 0,
) -> Taken:
    """Record a hand, unless it is there already. `position` is the place where its sender expects it to go."""
    with writes.locked(fixture) as match:
        if receipt := match.receipts.filter(key=key).first():
            return Taken(receipt.position, new=False)
        check_hand(facts, match.rules)
        hands = hands_of(match, table)
        position = min(position or len(hands) + 1, len(hands) + 1)
        there = hands[position - 1] if position <= len(hands) else None
        own = set(match.receipts.filter(sender=sender).values_list("hand", flat=True))
        new = False
        if answer == Answer.SAME or (there and not answer and alike(there.facts, facts, match.rules)):
            hand = there
            if there and answer and there.pk not in own:
                _move_behind(fixture, there, hands[position:], own, by)
        elif there and answer == Answer.REPLACE:
            check_may_take_back(fixture)
            hand, new = writes.correct_hand(fixture, there, facts, by=by).hand, True
        elif there and answer and match.over:  # Only before that hand can it have been played.
            check_may_take_back(fixture)
            hand, new = Hand(table=table, **Hand.fields_for(facts)), True
            with writes.changing(fixture) as changing:
                arrange(changing, [hand, *hands[position - 1 :]], by)
        else:
            if not answer:
                others = {at: each for at, each in enumerate(hands, 1) if sender and each.pk not in own}
                _check_is_new(fixture, match, facts, hands, position, others)
            hand, new = writes.record_hand(fixture, facts, by=by, table=table).hand, True
        position = hands_of(match, table).index(hand) + 1 if hand else position
        match.receipts.create(key=key, hand=hand, position=position, sender=sender)
        return Taken(position, new)


def _move_behind(fixture: Fixture, hand: Hand, later: list[Hand], own: set[int], by: Recorder) -> None:
    """A pad sends its hands in order, so one that it owns up to comes after those that it has sent."""
    if later and all(each.pk in own for each in later) and may_take_back(fixture):
        with writes.changing(fixture) as match:
            arrange(match, [*later, hand], by)


def _check_is_new(
    fixture: Fixture, match: Match, facts: HandFacts, hands: list[Hand], position: int, others: dict[int, Hand]
) -> None:
    """`others` has the hands, by position, that a pad might be entering again."""
    mine = hand_in_words(facts, match.rules, fixture.players)
    if twins := [at for at, hand in others.items() if alike(hand.facts, facts, match.rules)]:
        raise Clash(f"Another pad has entered the same, as hand {twins[-1]}: {mine}.", twins[-1], differs=False)
    if (last := others.get(len(hands))) and last.receipts.filter(received_at__gt=timezone.now() - JUST_NOW).exists():
        position = min(position, len(hands))
    if position <= len(hands):
        theirs = hand_in_words(hands[position - 1].facts, match.rules, fixture.players)
        raise Clash(f"The sheet already has this: {theirs}. You entered: {mine}.", position, differs=True)


def undo(fixture: Fixture, hand: int, *, by: Recorder, table: int = 0) -> None:
    """Take back the last hand, if that is still the one meant. So a double tap takes back one."""
    with writes.locked(fixture) as match:
        hands = hands_of(match, table)
        if all(each.pk != hand for each in hands):
            return
        if hands[-1].pk != hand:
            raise ValidationError(
                "That is no longer the last hand, so it was not taken back. Look at the sheet again.", code="not_last"
            )
        check_may_take_back(fixture)
        writes.delete_hand(fixture, hands[-1], by=by)


def may_take_back(fixture: Fixture) -> bool:
    """A slip can end a game, so its last hand stays the players' own until they or the event have moved on."""
    match = fixture.match
    if match is None or not match.over:
        return True
    after = Q(round__number__gt=fixture.round.number) if fixture.round else Q(pk__gt=fixture.pk)
    later = fixture.event.fixtures.filter(after).released()
    return not (
        match.ending
        or match.games.exclude(ending="").exists()
        or fixture.event.finished
        or Fixture.objects.filter(pk=fixture.pk).exclude(confirmed_0=False, confirmed_1=False).exists()
        or any(later.involving(player).exists() for player in fixture.players)
    )


def check_may_take_back(fixture: Fixture) -> None:
    if not may_take_back(fixture):
        raise ValidationError("This result is closed. Dispute it, and the organiser can correct it.", code="closed")


@transaction.atomic
def confirm(fixture: Fixture, player: Player, score: tuple[int, int] | None, *, by: Recorder) -> None:
    """Agree to the result, which withdraws the player's own dispute. `score` is the points as the player saw them."""
    now = _afresh(fixture)
    if now.match is None or not now.match.over or score not in (None, now.match.points):
        raise ValidationError("The result has changed. Look at it again.", code="changed")
    setattr(now, f"confirmed_{now.seat_of(player)}", True)
    _set_disputes(now, {other: reason for other, reason in now.disputes.items() if other != player})
    store(now, by)


@transaction.atomic
def dispute(fixture: Fixture, player: Player, reason: str, *, by: Recorder) -> None:
    """Flag the match to the organiser. The result counts meanwhile, and nothing waits for it."""
    now = _afresh(fixture)
    setattr(now, f"confirmed_{now.seat_of(player)}", False)
    _set_disputes(now, now.disputes | {player: reason or now.disputes.get(player, "")})
    store(now, by)


@transaction.atomic
def settle_dispute(fixture: Fixture, *, by: Recorder, seen: int | None = None) -> None:
    """`seen` is how many disputes of it the organiser has read."""
    now = _afresh(fixture)
    if seen is not None and len(now.disputes) > seen:
        raise ValidationError("The other player has just disputed this match too. Read that first.", code="changed")
    _set_disputes(now, {})
    store(now, by)


def _set_disputes(fixture: Fixture, disputes: dict[Player, str]) -> None:
    fixture.disputed_by, fixture.also_disputed = next(iter(disputes), None), len(disputes) == 2
    fixture.dispute, fixture.other_dispute, *_ = *disputes.values(), "", ""


def _afresh(fixture: Fixture) -> Fixture:
    fixture.league.lock()
    same = Fixture.objects.filter(pk=fixture.pk, home=fixture.home_id, away=fixture.away_id)
    if now := same.for_display().first():
        return now
    raise ValidationError("The pairings have just been changed. Look at them again.", code="repaired")
