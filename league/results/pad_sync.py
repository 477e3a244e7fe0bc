"""Store the hands that pads and the API send, so that each is on the sheet once and in order."""

import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.core.exceptions import ValidationError

from games.actions import arrange, check_hand
from games.descriptions import hand_in_words
from games.history import Recorder
from games.models import Game, Hand, Match
from league.models import Fixture, Receipt
from league.results import corrections, disputes, hand_comparison, writes
from league.results.hand_comparison import Placement, SheetHand, UnsentHand
from upcard_kit.gin.scoring import HandFacts

OUT_OF_ORDER = "Those places cannot all be right. Your hands keep their order, and no two are the same hand."


@dataclass(frozen=True)
class Question:
    """Asks the players how a pad's unsent hands fit in with those on the sheet."""

    unsent: Sequence[UnsentHand]
    sheet: Sequence[Hand]
    start: int
    """The sheet's hands before this index are not in doubt."""
    placements: Sequence[Placement]
    """The likeliest_placements answer."""
    state: str
    """The match's `corrections.state`. An answer is ignored once that has changed."""
    problem: str = ""


@dataclass(frozen=True)
class Delivered:
    keys: Sequence[str]
    """The hands that the pad need not send again."""
    already_there: int = 0
    """How many of them were found on the sheet without asking."""


def deliver(
    fixture: Fixture,
    unsent: Sequence[UnsentHand],
    *,
    by: Recorder,
    sender: str,
    answer: Mapping[str, Placement] | None = None,
    asked: str = "",
    table: int = 0,
) -> Delivered | Question:
    """Put a pad's unsent hands on the sheet, or return a question if it is unclear where they belong.

    `answer` places each hand, by its key, in reply to the question whose state was `asked`.
    """
    with writes.changing(fixture) as match:
        receipts = list(match.receipts.all())
        received = {receipt.key for receipt in receipts}
        done = [hand.key for hand in unsent if hand.key in received]
        if not (new := [hand for hand in unsent if hand.key not in received]):
            return Delivered(done)
        hands, state = disputes.hands_of(match, table), corrections.state(match, table)
        sheet = _sheet(hands, receipts, sender, new[0], done)
        start, problem = hand_comparison.first_uncertain(new, sheet, match.rules), ""
        if answer and asked == state and new[0].key in answer:
            answered = [hand for hand in new if hand.key in answer]
            placements = [answer[hand.key] for hand in answered]
            if _in_order(placements, len(hands)):
                _write(fixture, match, hands, answered, placements, by, sender, table)
                return Delivered([*done, *(hand.key for hand in answered)])
            problem = OUT_OF_ORDER
        elif sure := hand_comparison.certain_placements(new, sheet, start, match.rules):
            _write(fixture, match, hands, new, sure, by, sender, table)
            return Delivered([hand.key for hand in unsent], already_there=len(hands) - start)
        return Question(
            new, hands, start, hand_comparison.likeliest_placements(new, sheet, start, match.rules), state, problem
        )


def append_at(fixture: Fixture, facts: HandFacts, position: int, *, by: Recorder, table: int = 0) -> tuple[Hand, bool]:
    """Record the next hand, or find the same hand already at `position`. Return it and whether it was created."""
    with writes.locked(fixture) as match:
        hands = disputes.hands_of(match, table)
        if position > len(hands) + 1:
            raise ValidationError(f"The next hand's position is {len(hands) + 1}.", code="wrong_position")
        check_hand(facts, match.rules)
        if position > len(hands):
            hand = writes.record_hand(fixture, facts, by=by, table=table).hand
            match.receipts.create(key=secrets.token_hex(16), hand=hand, position=position)  # Pads compare its time.
            return hand, True
        stored = hands[position - 1]
        if hand_comparison.same_score(stored.facts, facts, match.rules):
            return stored, False
        theirs, mine = (hand_in_words(each, match.rules, fixture.players) for each in (stored.facts, facts))
        raise ValidationError(f"The sheet already has this: {theirs}. You entered: {mine}.", code="clash")


def withdraw(fixture: Fixture, key: str, *, by: Recorder, sender: str, table: int = 0) -> None:
    """Take back a hand that its pad still shows as unsent. It may have arrived already, or be on its way."""
    with writes.locked(fixture) as match:
        receipt, _ = match.receipts.get_or_create(key=key, defaults={"sender": sender, "position": 0})
        if receipt.hand_id and not match.receipts.filter(hand=receipt.hand_id, pk__lt=receipt.pk).exists():
            disputes.undo(fixture, receipt.hand_id, by=by, table=table)


def _sheet(
    hands: list[Hand], receipts: list[Receipt], sender: str, first: UnsentHand, done: list[str]
) -> list[SheetHand]:
    of_hand = defaultdict(list)
    for receipt in receipts:
        of_hand[receipt.hand_id].append(receipt)

    def row(hand: Hand) -> SheetHand:
        its = of_hand[hand.pk]
        # A hand from the same browser that this pad has not shown came from another tab.
        own = any(each.key in (first.after, *done) or (each.sender == sender and hand.pk <= first.seen) for each in its)
        typed = min((each.typed_at or each.received_at for each in its), default=None)
        return SheetHand(hand, own, typed, min((each.received_at for each in its), default=None))

    return [row(hand) for hand in hands]


def _in_order(placements: Sequence[Placement], hands: int) -> bool:
    reached = 0
    for how, index in placements:
        if how != "nowhere":
            if index < reached:
                return False
            reached = index + (how != "before")
    return reached <= hands


def _write(
    fixture: Fixture,
    match: Match,
    hands: list[Hand],
    unsent: Sequence[UnsentHand],
    placements: Sequence[Placement],
    by: Recorder,
    sender: str,
    table: int,
) -> None:
    order: list[Hand] = []
    positions: dict[str, int] = {}
    corrected: dict[Hand, HandFacts] = {}
    reached = 0
    for mine, (how, index) in zip(unsent, placements, strict=True):
        if how == "nowhere":
            continue
        order += hands[reached:index]
        order.append(Hand(table=table, **Hand.fields_for(mine.facts)) if how == "before" else hands[index])
        positions[mine.key], reached = len(order), index + (how != "before")
        if how == "mine":
            corrected[hands[index]] = mine.facts
    order += hands[reached:]

    changes = [index for index, hand in enumerate(order) if hand.pk is None or hand in corrected]
    if changes:
        disputes.check_may_take_back(fixture)
        _check_no_ruling_since(match, unsent[0])
        arrange(match, order[changes[0] :], by, corrected)
    Receipt.objects.bulk_create(
        Receipt(
            match=match,
            key=mine.key,
            hand=order[positions[mine.key] - 1] if mine.key in positions else None,
            position=positions.get(mine.key, 0),
            sender=sender,
            typed_at=mine.typed_at,
        )
        for mine in unsent
    )


def _check_no_ruling_since(match: Match, first: UnsentHand) -> None:
    """Refuse hands typed before an organiser ended their game, which would otherwise begin the next game."""
    ended = match.games.exclude(ending="").values("pk")
    if ruling := Game.history.filter(id__in=ended, history_date__gt=first.typed_at).first():
        raise ValidationError(
            f"The organiser has settled game {ruling.number} meanwhile, so only they can change its hands.",
            code="closed",
        )
