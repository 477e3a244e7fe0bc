"""Receive what a pad sends: put it on the sheet, or else keep it for an organiser. `acceptance` is the other half."""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from django.core.exceptions import ValidationError

from games.history import Recorder
from games.models import Hand
from league.models import Event, Fixture, KeptHands, League, Player, Receipt
from league.models.kept_hands import KeptHand
from league.results import corrections, disputes, pad_sync
from league.results.hand_comparison import Placement, UnsentHand
from league.results.pad_sync import Delivered, Question
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import HandFacts, ImpossibleHand, score_hand

MAX_WAITING = 200
"""The most hands that wait for an organiser from one player in one match."""
FULL = (
    f"Upcard keeps at most {MAX_WAITING} of a player's hands from one match for the organiser. "
    "Ask them to settle those that are waiting."
)

Reason = KeptHands.Reason
_REASONS = {"closed": Reason.CLOSED, "match_over": Reason.CLOSED, "refereed": Reason.ONLINE}


@dataclass(frozen=True)
class Pad:
    """One phone's pad, as it was when its page was served. Any of the rows that it names may have gone since."""

    league: int
    event: int
    round_number: int | None
    match: int
    table: int
    sides: Sequence[int]
    names: Sequence[str]
    rule_settings: Mapping[str, Any]
    person: int | None
    sender: str

    @classmethod
    def of(cls, fixture: Fixture, table: int, person: Player | None, sender: str) -> "Pad":
        assert fixture.match is not None
        return cls(
            league=fixture.league.pk,
            event=fixture.event_id,
            round_number=fixture.round.number if fixture.round else None,
            match=fixture.match.pk,
            table=table,
            sides=[side.pk for side in fixture.players],
            names=[side.name for side in fixture.players],
            rule_settings=fixture.match.rule_settings,
            person=person.pk if person else None,
            sender=sender,
        )

    @property
    def rules(self) -> Rules:
        return Rules.from_dict(self.rule_settings)

    def fixture(self) -> Fixture | None:
        """Its match's fixture, if that is still there. After a restore, other players' match may have its id."""
        found = Fixture.objects.filter(match=self.match, event=self.event).for_scoring().first()
        if found and (others := set(self.sides) - {found.home_id, found.away_id}):
            return None if Player.objects.filter(pk__in=others).exists() else found  # They were merged.
        return found


@dataclass(frozen=True)
class Kept:
    """The pad need not send the hands with these keys again, though not all of them are on the sheet."""

    keys: Sequence[str]
    kept: KeptHands


def receive(
    pad: Pad,
    unsent: Sequence[UnsentHand],
    *,
    by: Recorder,
    barred: Reason | None = None,
    answer: Mapping[str, Placement] | None = None,
    asked: str = "",
) -> Delivered | Question | Kept:
    """Deliver a pad's hands as `pad_sync.deliver` does, and keep those that it refuses or asks about.

    `barred` says why this pad may no longer write to the sheet, if it may not.
    """
    with _locked(pad) as (fixture, earlier):
        holders = {key: kept for kept in earlier if not kept.asking for key in kept.keys}
        keys = [hand.key for hand in unsent]
        if not (new := [hand for hand in unsent if hand.key not in holders]):
            return Kept(keys, holders[keys[-1]])
        reason = _obstacle(fixture, new, barred)
        if fixture and not reason:
            try:
                result = pad_sync.deliver(
                    fixture, new, by=by, sender=pad.sender, answer=answer, asked=asked, table=pad.table
                )
            except ValidationError as error:
                reason = _REASONS.get(error.code or "", Reason.REFUSED)
            else:
                if isinstance(result, Question):
                    _keep(pad, fixture, earlier, new, Reason.ASKED)
                    return result
                _release(earlier, result.keys)
                return replace(result, keys=[key for key in keys if key in holders or key in result.keys])
        assert reason is not None
        placements = answer if answer and fixture and fixture.match and asked == _state(fixture, pad) else {}
        _release(earlier, keys)
        kept = _keep(pad, fixture, earlier, new, reason, placements)
        return Kept(keys, kept) if kept else Delivered(keys)


def undo(pad: Pad, hand: int, *, by: Recorder, barred: Reason | None = None) -> KeptHands | None:
    """Take back a hand of the sheet. If it is too late, keep the wish, since the hands that follow depend on it."""
    with _locked(pad) as (fixture, earlier):
        if fixture is None:
            return None
        if not barred:
            try:
                disputes.undo(fixture, hand, by=by, table=pad.table)
                return None
            except ValidationError as error:
                if error.code != "closed":
                    raise
        return _keep_undo(pad, fixture, earlier, hand, barred or Reason.CLOSED)


def withdraw(pad: Pad, key: str, *, by: Recorder, barred: Reason | None = None) -> KeptHands | None:
    """Take back a hand that its pad still shows as unsent. It may be on the sheet, or kept, or on its way."""
    with _locked(pad) as (fixture, earlier):
        for kept in earlier:
            if kept.waiting:
                _remove(kept, [key])
        if fixture is None or fixture.match is None:
            return None
        receipt = fixture.match.receipts.filter(key=key).first()
        if receipt is None and not barred:
            fixture.match.receipts.create(key=key, sender=pad.sender, position=0)
        if receipt is None or receipt.hand_id is None:
            return None
        if Receipt.objects.filter(hand=receipt.hand_id, pk__lt=receipt.pk).exists():  # The other pad entered it first.
            return None
        return undo(pad, receipt.hand_id, by=by, barred=barred)


def fit_to(facts: HandFacts, rules: Rules, *typed_under: Rules) -> HandFacts:
    """The hand as it is, if the rules allow it. Otherwise only its points, by the first other rules that do."""
    for each in (rules, *typed_under):
        with suppress(ImpossibleHand):
            score = score_hand(facts, each)
            if each is rules:
                return facts
            return HandFacts() if score.winner is None else HandFacts(winner=score.winner, points=score.points)
    raise ValidationError("No rules that this match has had allow that hand.", code="impossible_hand")


def digest(sheet: Sequence[Hand]) -> str:
    """Identify a list of hands by their facts alone, which neither a ruling nor a league file changes."""
    return hashlib.sha256(repr([hand.facts for hand in sheet]).encode()).hexdigest()[:16]


@contextmanager
def _locked(pad: Pad) -> Iterator[tuple[Fixture | None, list[KeptHands]]]:
    """Hold the lock, and yield the pad's fixture, and all that has been kept from any pad of its match."""
    if (league := League.objects.filter(pk=pad.league).first()) is None:
        raise ValidationError("That league has been deleted.", code="deleted")
    with league.locked():
        yield pad.fixture(), list(league.kept_hands.filter(sent_to=pad.match).order_by("pk"))


def _state(fixture: Fixture, pad: Pad) -> str:
    assert fixture.match is not None
    return corrections.state(fixture.match, pad.table)


def _obstacle(fixture: Fixture | None, unsent: Sequence[UnsentHand], barred: Reason | None) -> Reason | None:
    if fixture is None or fixture.match is None:
        return Reason.GONE
    try:
        for hand in unsent:
            score_hand(hand.facts, fixture.match.rules)
    except ImpossibleHand:
        return barred or Reason.RULES
    return barred


def _keep(
    pad: Pad,
    fixture: Fixture | None,
    earlier: list[KeptHands],
    unsent: Sequence[UnsentHand],
    reason: Reason,
    placements: Mapping[str, Placement] | None = None,
) -> KeptHands | None:
    """Keep those of the hands that are neither on the sheet nor kept already, if there are any."""
    match, placements = fixture.match if fixture else None, placements or {}
    known = {key for kept in earlier for key in kept.keys}
    known |= {key for key, placement in placements.items() if placement.how == "nowhere"}
    known |= set(match.receipts.values_list("key", flat=True) if match else ())
    if not (new := [hand for hand in unsent if hand.key not in known]):
        return None
    same = (kept for kept in _waiting(pad, earlier) if kept.asking == (reason == Reason.ASKED))
    kept = next(same, None) or _start(pad, fixture, reason)
    _check_room(kept, earlier, len(new))
    rule_sets = [pad.rules, *([match.rules] if match else [])]
    if match and not match.refereed:
        if not kept.stored_hands:
            comparable = [replace(hand, facts=fit_to(hand.facts, match.rules, pad.rules)) for hand in unsent]
            kept.follows = pad_sync.last_certain(match, comparable, sender=pad.sender, table=pad.table)
        if placements and not any(hand.placement for hand in kept.hands):
            kept.answered_for = digest(disputes.hands_of(match, pad.table))
    kept.hands += [
        KeptHand(hand.key, fit_to(hand.facts, kept.rules, *rule_sets), hand.typed_at, _listed(placements.get(hand.key)))
        for hand in new
    ]
    kept.save()
    return kept


def _listed(placement: Placement | None) -> list[Any] | None:
    return list(placement) if placement else None


def _keep_undo(pad: Pad, fixture: Fixture, earlier: list[KeptHands], hand: int, reason: Reason) -> KeptHands | None:
    if repeated := next((kept for kept in earlier if kept.waiting and kept.takes_back_id == hand), None):
        return repeated
    if not Hand.objects.filter(pk=hand, game__match=pad.match, game__match__refereed=False, table=pad.table).exists():
        return None
    free = (kept for kept in _waiting(pad, earlier) if not (kept.asking or kept.takes_back_id))
    kept = next(free, None) or _start(pad, fixture, reason)
    _check_room(kept, earlier, 1)
    kept.takes_back_id = hand
    kept.save()
    return kept


def _waiting(pad: Pad, earlier: list[KeptHands]) -> list[KeptHands]:
    return [
        kept for kept in earlier if kept.pk and kept.waiting and (kept.sender, kept.table) == (pad.sender, pad.table)
    ]


def _start(pad: Pad, fixture: Fixture | None, reason: Reason) -> KeptHands:
    players = Player.objects.filter(league=pad.league).in_bulk([*pad.sides, pad.person or 0])
    home, away = fixture.players if fixture else map(players.get, pad.sides)
    return KeptHands(
        league_id=pad.league,
        event=Event.objects.filter(pk=pad.event, season__league=pad.league).first(),
        round_number=pad.round_number,
        match=fixture.match if fixture else None,
        sent_to=pad.match,
        table=pad.table,
        home=home,
        away=away,
        names_then=pad.names,
        rule_settings=pad.rule_settings,
        player=players.get(pad.person or 0),
        sender=pad.sender,
        reason=reason,
    )


def _check_room(kept: KeptHands, earlier: list[KeptHands], more: int) -> None:
    own = [each for each in earlier if each.waiting and each.player_id == kept.player_id]
    if sum(len(each.stored_hands) + bool(each.takes_back_id) for each in own) + more > MAX_WAITING:
        raise ValidationError(FULL, code="too_many_kept")


def _release(earlier: list[KeptHands], keys: Collection[str]) -> None:
    """These hands no longer wait for their player's answer."""
    for kept in earlier:
        if kept.asking:
            _remove(kept, keys)


def _remove(kept: KeptHands, keys: Collection[str]) -> None:
    if not set(keys) & set(kept.keys):
        return
    kept.hands = [hand for hand in kept.hands if hand.key not in keys]
    if kept.stored_hands or kept.takes_back_id:
        kept.save(update_fields=["stored_hands"])
    else:
        kept.delete()
