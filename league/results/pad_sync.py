"""Store the hands that pads and the API send, so that each is on the sheet once and in order."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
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
    """The likeliest answer."""
    state: str
    """The match's `corrections.state`. An answer is ignored once that has changed."""
    problem: str = ""


@dataclass(frozen=True)
class Delivered:
    keys: Sequence[str]
    """The hands that the pad need not send again."""
    already_there: int = 0
    """How many of them were found on the sheet without asking."""


@dataclass
class Merged:
    """A sheet with a pad's hands in their places, before any of it is stored."""

    order: list[Hand]
    positions: dict[str, int]
    """Where each unsent hand is in that list, from 1. One that goes nowhere is left out."""
    corrected: dict[Hand, HandFacts]

    @classmethod
    def of(
        cls, sheet: Sequence[Hand], unsent: Sequence[UnsentHand], placements: Sequence[Placement], table: int
    ) -> "Merged":
        merged, reached = cls([], {}, {}), 0
        for mine, (how, index) in zip(unsent, placements, strict=True):
            if how == "nowhere":
                continue
            merged.order += sheet[reached:index]
            merged.order.append(Hand(table=table, **Hand.fields_for(mine.facts)) if how == "before" else sheet[index])
            merged.positions[mine.key], reached = len(merged.order), index + (how != "before")
            if how == "mine":
                merged.corrected[sheet[index]] = mine.facts
        merged.order += sheet[reached:]
        return merged

    @property
    def first_change(self) -> int | None:
        return next((at for at, hand in enumerate(self.order) if hand.pk is None or hand in self.corrected), None)

    def leave_out(self, hand: Hand) -> None:
        gone = self.order.index(hand) + 1
        self.order.remove(hand)
        self.corrected.pop(hand, None)
        self.positions = {key: at - (at > gone) for key, at in self.positions.items() if at != gone}

    def store_receipts(self, match: Match, unsent: Sequence[UnsentHand], sender: str) -> None:
        Receipt.objects.bulk_create(
            Receipt(
                match=match,
                key=mine.key,
                hand=self.order[self.positions[mine.key] - 1] if mine.key in self.positions else None,
                position=self.positions.get(mine.key, 0),
                sender=sender,
                typed_at=mine.typed_at,
            )
            for mine in unsent
        )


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
        hands = disputes.hands_of(match, table)
        sheet = _sheet(hands, receipts, _came_before(new[0], sender, done))
        start, problem = hand_comparison.first_uncertain(new, sheet, match.rules), ""
        if answer and new[0].key in answer and asked == corrections.state(match, table):
            answered = [hand for hand in new if hand.key in answer]
            placements = [answer[hand.key] for hand in answered]
            if in_order(placements, len(hands)):
                _write(fixture, match, hands, answered, placements, by, sender, table)
                return Delivered([*done, *(hand.key for hand in answered)])
            problem = OUT_OF_ORDER
        elif sure := hand_comparison.certain_placements(new, sheet, start, match.rules):
            _write(fixture, match, hands, new, sure, by, sender, table)
            return Delivered([hand.key for hand in unsent], already_there=len(hands) - start)
        guess = hand_comparison.likeliest_placements(new, sheet, start, match.rules)
        return Question(new, hands, start, guess, corrections.state(match, table), problem)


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


def last_certain(match: Match, unsent: Sequence[UnsentHand], *, sender: str, table: int) -> Hand | None:
    """The last hand of the sheet that is beyond doubt earlier than those that a pad has still to deliver."""
    receipts, hands = list(match.receipts.all()), disputes.hands_of(match, table)
    received = {receipt.key for receipt in receipts}
    new = [hand for hand in unsent if hand.key not in received]
    sheet = _sheet(hands, receipts, _came_before(new[0], sender, [hand.key for hand in unsent]))
    start = hand_comparison.first_uncertain(new, sheet, match.rules)
    return hands[start - 1] if start else None


def likeliest(
    match: Match, hands: list[Hand], unsent: Sequence[UnsentHand], *, sender: str, after: Collection[int | None]
) -> list[Placement]:
    """Place hands without asking. They are known to be later than the sheet's hands whose ids are in `after`."""
    sheet = _sheet(hands, list(match.receipts.all()), lambda receipt: receipt.sender == sender)
    earlier = (
        index + 1
        for index, row in enumerate(sheet)
        if row.hand.pk in after or (row.own and row.typed_at and row.typed_at < unsent[0].typed_at)
    )
    return hand_comparison.likeliest_placements(unsent, sheet, max(earlier, default=0), match.rules)


def _came_before(first: UnsentHand, sender: str, done: Collection[str]) -> Callable[[Receipt], bool]:
    # A hand from the same browser that this pad has not shown came from another tab.
    return lambda receipt: (
        receipt.key in (first.after, *done) or (receipt.sender == sender and (receipt.hand_id or 0) <= first.seen)
    )


def _sheet(hands: list[Hand], receipts: list[Receipt], is_own: Callable[[Receipt], bool]) -> list[SheetHand]:
    of_hand = defaultdict(list)
    for receipt in receipts:
        of_hand[receipt.hand_id].append(receipt)

    def row(hand: Hand) -> SheetHand:
        its = of_hand[hand.pk]
        typed = min((each.typed_at or each.received_at for each in its), default=None)
        return SheetHand(hand, any(map(is_own, its)), typed, min((each.received_at for each in its), default=None))

    return [row(hand) for hand in hands]


def in_order(placements: Sequence[Placement], hands: int) -> bool:
    """Whether the placements keep the unsent hands in order, within a sheet of so many hands."""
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
    merged = Merged.of(hands, unsent, placements, table)
    if (start := merged.first_change) is not None:
        disputes.check_may_take_back(fixture)
        _check_no_ruling_since(match, unsent[0])
        arrange(match, merged.order[start:], by, merged.corrected)
    merged.store_receipts(match, unsent, sender)


def _check_no_ruling_since(match: Match, first: UnsentHand) -> None:
    """Refuse hands typed before an organiser ended their game, which would otherwise begin the next game."""
    ended = match.games.exclude(ending="").values("pk")
    if ruling := Game.history.filter(id__in=ended, history_date__gt=first.typed_at).first():
        raise ValidationError(
            f"The organiser has settled game {ruling.number} meanwhile, so only they can change its hands.",
            code="closed",
        )
