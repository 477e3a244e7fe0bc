"""Hands as they come from pads: sent twice, by both players, or late. None is lost and none is doubled."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from games.history import Recorder, store
from games.models import Hand, Match
from games.wording import hand_in_words
from games.writing import check_hand
from league.models import Fixture, Player
from league.scoring import results
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import HandFacts, score_hand

JUST_NOW = timedelta(minutes=3)
"""Too short a time for a hand to have been dealt and played again."""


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


def hands_of(match: Match) -> list[Hand]:
    return list(Hand.objects.filter(game__match=match).defer("moves").order_by("game__number", "number"))


def take_hand(
    fixture: Fixture,
    facts: HandFacts,
    *,
    key: str,
    position: int | None,
    by: Recorder,
    sender: str = "",
    answer: str = "",
) -> Taken:
    """Record a hand, unless it is there already. `position` is the place where its sender expects it to go."""
    with results.locked(fixture) as match:
        if receipt := match.receipts.filter(key=key).first():
            return Taken(receipt.position, new=False)
        check_hand(facts, match.rules)
        hands = hands_of(match)
        position = min(position or len(hands) + 1, len(hands) + 1)
        there = hands[position - 1 :]
        twin = next((at for at, hand in enumerate(there, position) if _alike(hand.facts, facts, match.rules)), None)
        if answer == Answer.SAME:
            taken = Taken(position, new=False)
        elif answer == Answer.REPLACE and there:
            _check_may_take_back(fixture)
            results.correct_hand(fixture, there[0], facts, by=by)
            taken = Taken(position, new=True)
        elif twin and not answer:
            taken = Taken(twin, new=False)
        else:
            if not answer:
                _check_is_new(fixture, match, facts, hands, position, sender)
            results.record_hand(fixture, facts, by=by)
            taken = Taken(len(hands) + 1, new=True)
        match.receipts.create(key=key, position=taken.position, sender=sender)
        return taken


def _alike(one: HandFacts, other: HandFacts, rules: Rules) -> bool:
    """One player may give the deadwoods and the other only the points."""
    if one.knocker is not None and other.knocker is not None:
        return one == other
    return score_hand(one, rules)[1:3] == score_hand(other, rules)[1:3]


def _check_is_new(
    fixture: Fixture, match: Match, facts: HandFacts, hands: list[Hand], position: int, sender: str
) -> None:
    mine = hand_in_words(facts, match.rules, fixture.players)
    if position <= len(hands):
        theirs = hand_in_words(hands[position - 1].facts, match.rules, fixture.players)
        raise Clash(f"The sheet already has this: {theirs}. You entered: {mine}.", position, differs=True)
    from_another = match.receipts.filter(position=len(hands), received_at__gt=timezone.now() - JUST_NOW)
    if (
        sender
        and hands
        and _alike(hands[-1].facts, facts, match.rules)
        and from_another.exclude(sender=sender).exists()
    ):
        raise Clash(f"Another pad has just entered the same: {mine}.", len(hands), differs=False)


def undo(fixture: Fixture, hand: int, *, by: Recorder) -> None:
    """Take back the last hand, if that is still the one meant. So a double tap takes back one."""
    with results.locked(fixture) as match:
        last = hands_of(match)[-1:]
        if not last or last[0].pk != hand:
            raise ValidationError("That is no longer the last hand. Look at the sheet again.", code="not_last")
        _check_may_take_back(fixture)
        results.delete_hand(fixture, last[0], by=by)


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
        or any(later.of(player).exists() for player in fixture.players)
    )


def _check_may_take_back(fixture: Fixture) -> None:
    if not may_take_back(fixture):
        raise ValidationError("This result is closed. Dispute it, and the organiser can correct it.", code="closed")


@transaction.atomic
def confirm(fixture: Fixture, player: Player, score: tuple[int, int] | None, *, by: Recorder) -> None:
    """Agree to the result. `score` is the points as the player saw them."""
    now = _afresh(fixture)
    if now.match is None or not now.match.over or score not in (None, now.match.points):
        raise ValidationError("The result has changed. Look at it again.", code="changed")
    setattr(now, f"confirmed_{now.seat_of(player)}", True)
    if now.disputed_by == player:
        now.disputed_by, now.dispute = None, ""
    store(now, by)


@transaction.atomic
def dispute(fixture: Fixture, player: Player, reason: str, *, by: Recorder) -> None:
    """Flag the match to the organiser. The result counts meanwhile, and nothing waits for it."""
    now = _afresh(fixture)
    setattr(now, f"confirmed_{now.seat_of(player)}", False)
    now.disputed_by, now.dispute = player, reason
    store(now, by)


@transaction.atomic
def settle_dispute(fixture: Fixture, *, by: Recorder) -> None:
    now = _afresh(fixture)
    now.disputed_by, now.dispute = None, ""
    store(now, by)


def _afresh(fixture: Fixture) -> Fixture:
    fixture.league.lock()
    if now := Fixture.objects.for_display().filter(pk=fixture.pk).first():
        return now
    raise ValidationError("The pairings have just been changed. Look at them again.", code="repaired")
