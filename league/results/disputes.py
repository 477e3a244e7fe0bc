"""What players can do about their own result: take back the last hand, confirm the score or dispute it."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q

from games.history import Recorder, store
from games.models import Hand, Match
from league.models import Fixture, Player
from league.results import writes


def hands_of(match: Match, table: int = 0) -> list[Hand]:
    """The list that one pad keeps: all of a match's hands, or with partners those of one table."""
    hands = Hand.objects.filter(game__match=match, table=table)
    return list(hands.select_related("game").defer("moves").order_by("game__number", "number"))


def undo(fixture: Fixture, hand: int, *, by: Recorder, table: int = 0) -> None:
    """Take back the hand with this id if it is still the last, so that a double tap takes back only one."""
    with writes.locked(fixture) as match:
        hands = hands_of(match, table)
        if all(each.pk != hand for each in hands):
            return
        if hands[-1].pk != hand:
            raise ValidationError(
                "That is no longer the last hand, so it was not taken back. Look at the sheet again.", code="not_last"
            )
        check_may_take_back(fixture)
        stored = Fixture.objects.filter(pk=fixture.pk)
        disputed = stored.exclude(disputed_by=None).exists()
        writes.delete_hand(fixture, hands[-1], by=by)
        if disputed and not stored.exists():  # With no score left, a bracket has paired the table again.
            raise ValidationError("This match is disputed, so only the organiser can clear its score.", code="closed")


def may_take_back(fixture: Fixture) -> bool:
    """Whether players may still change the hands.

    A typing error can end a match, so the result closes only with a confirmation, an organiser's ruling, a later
    match for either player, or the end of the event.
    """
    match = fixture.match
    if match is None or not match.over:
        return True
    after = Q(round__number__gt=fixture.round.number) if fixture.round else Q(pk__gt=fixture.pk)
    later = fixture.event.fixtures.filter(after).involving_any([player.pk for player in fixture.players]).released()
    return not (
        match.ending
        or fixture.event.finished
        or fixture.confirmed_0
        or fixture.confirmed_1
        or match.games.exclude(ending="").exists()
        or later.exists()
    )


def check_may_take_back(fixture: Fixture) -> None:
    if not may_take_back(fixture):
        raise ValidationError("This result is closed. Dispute it, and the organiser can correct it.", code="closed")


@transaction.atomic
def confirm(fixture: Fixture, player: Player, score: tuple[int, int] | None, *, by: Recorder) -> None:
    """Agree to the result, whose points the player saw as `score`. A dispute stays until the organiser settles it."""
    current = _locked(fixture)
    if current.match is None or not current.match.over or score not in (None, current.match.points):
        raise ValidationError("The result has changed. Look at it again.", code="changed")
    setattr(current, f"confirmed_{current.seat_of(player)}", True)
    store(current, by)


@transaction.atomic
def dispute(fixture: Fixture, player: Player, reason: str, *, by: Recorder) -> None:
    """Flag the match to the organiser. The result counts meanwhile, and nothing waits for it."""
    current = _locked(fixture)
    setattr(current, f"confirmed_{current.seat_of(player)}", False)
    _set_disputes(current, current.disputes | {player: reason or current.disputes.get(player, "")})
    store(current, by)


@transaction.atomic
def settle_dispute(fixture: Fixture, *, by: Recorder, seen: int | None = None) -> None:
    """Clear the match's disputes. `seen` is how many of them the organiser has read."""
    current = _locked(fixture)
    if seen is not None and len(current.disputes) > seen:
        raise ValidationError("The other player has just disputed this match too. Read that first.", code="changed")
    _set_disputes(current, {})
    store(current, by)


def _set_disputes(fixture: Fixture, disputes: dict[Player, str]) -> None:
    fixture.disputed_by, fixture.also_disputed = next(iter(disputes), None), len(disputes) == 2
    fixture.dispute, fixture.other_dispute, *_ = *disputes.values(), "", ""


def _locked(fixture: Fixture) -> Fixture:
    fixture.league.lock()
    same = Fixture.objects.filter(pk=fixture.pk, home=fixture.home_id, away=fixture.away_id)
    if current := same.for_display().first():
        return current
    raise ValidationError("The pairings have just been changed. Look at them again.", code="repaired")
