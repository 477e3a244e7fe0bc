"""Taking all of a pad's unsent hands at once, so that each is on the sheet once and in its place."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.core.exceptions import ValidationError

from games.actions import arrange
from games.history import Recorder
from games.models import Game, Hand, Match
from league.models import Fixture, Receipt
from league.results import corrections, disputes, hand_comparison, writes
from league.results.hand_comparison import OnSheet, Place, Unsent
from upcard_kit.gin.scoring import HandFacts

OUT_OF_ORDER = "Those places cannot all be right. Your hands keep their order, and no two are the same hand."


@dataclass(frozen=True)
class Question:
    """Only the players know how these two lists make one."""

    unsent: Sequence[Unsent]
    sheet: Sequence[Hand]
    start: int
    """The sheet's hands before this index are not in doubt."""
    places: Sequence[Place]
    """The likeliest answer."""
    state: str
    """Of the match. An answer holds only while this does."""
    problem: str = ""


@dataclass(frozen=True)
class Delivered:
    keys: Sequence[str]
    """The hands that the pad need not send again."""
    already_there: int = 0
    """How many of them were found on the sheet without asking."""


def deliver(
    fixture: Fixture,
    unsent: Sequence[Unsent],
    *,
    by: Recorder,
    sender: str,
    answer: Mapping[str, Place] | None = None,
    asked: str = "",
    table: int = 0,
) -> Delivered | Question:
    """Put the hands on the sheet, or ask. `answer` has a place for each key of the question whose state was `asked`."""
    with writes.changing(fixture) as match:
        receipts = list(match.receipts.all())
        received = {receipt.key for receipt in receipts}
        done = [hand.key for hand in unsent if hand.key in received]
        if not (new := [hand for hand in unsent if hand.key not in received]):
            return Delivered(done)
        hands, state = disputes.hands_of(match, table), corrections.state(match, table)
        sheet = _sheet(hands, receipts, sender, new[0], done)
        start, problem = hand_comparison.first_in_doubt(new, sheet, match.rules), ""
        if answer and asked == state and new[0].key in answer:
            answered = [hand for hand in new if hand.key in answer]
            places = [answer[hand.key] for hand in answered]
            if _in_order(places, len(hands)):
                _write(fixture, match, hands, answered, places, by, sender, table)
                return Delivered([*done, *(hand.key for hand in answered)])
            problem = OUT_OF_ORDER
        elif sure := hand_comparison.certain(new, sheet, start, match.rules):
            _write(fixture, match, hands, new, sure, by, sender, table)
            return Delivered([hand.key for hand in unsent], already_there=len(hands) - start)
        return Question(new, hands, start, hand_comparison.likeliest(new, sheet, start, match.rules), state, problem)


def withdraw(fixture: Fixture, key: str, *, by: Recorder, sender: str, table: int = 0) -> None:
    """Take back a hand that its pad takes for unsent. It may have arrived, or be on its way."""
    with writes.locked(fixture) as match:
        receipt, _ = match.receipts.get_or_create(key=key, defaults={"sender": sender, "position": 0})
        if receipt.hand_id and not match.receipts.filter(hand=receipt.hand_id, pk__lt=receipt.pk).exists():
            disputes.undo(fixture, receipt.hand_id, by=by, table=table)


def _sheet(hands: list[Hand], receipts: list[Receipt], sender: str, first: Unsent, done: list[str]) -> list[OnSheet]:
    of_hand = defaultdict(list)
    for receipt in receipts:
        of_hand[receipt.hand_id].append(receipt)

    def row(hand: Hand) -> OnSheet:
        its = of_hand[hand.pk]
        # A hand from the same browser that this pad has not shown came from another tab.
        own = any(each.key in (first.after, *done) or (each.sender == sender and hand.pk <= first.seen) for each in its)
        typed = min((each.typed_at or each.received_at for each in its), default=None)
        return OnSheet(hand, own, typed, min((each.received_at for each in its), default=None))

    return [row(hand) for hand in hands]


def _in_order(places: Sequence[Place], hands: int) -> bool:
    reached = 0
    for how, index in places:
        if how != "nowhere":
            if index < reached:
                return False
            reached = index + (how != "before")
    return reached <= hands


def _write(
    fixture: Fixture,
    match: Match,
    hands: list[Hand],
    unsent: Sequence[Unsent],
    places: Sequence[Place],
    by: Recorder,
    sender: str,
    table: int,
) -> None:
    order: list[Hand] = []
    positions: dict[str, int] = {}
    corrected: dict[Hand, HandFacts] = {}
    reached = 0
    for mine, (how, index) in zip(unsent, places, strict=True):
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


def _check_no_ruling_since(match: Match, first: Unsent) -> None:
    """The hands of a game whose final scores were given from paper meanwhile must not begin the next game."""
    ended = match.games.exclude(ending="").values("pk")
    if ruling := Game.history.filter(id__in=ended, history_date__gt=first.typed_at).first():
        raise ValidationError(
            f"The organiser has settled game {ruling.number} meanwhile, so only they can change its hands.",
            code="closed",
        )
