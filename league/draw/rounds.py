"""Open and schedule an event's rounds, which its format pairs, and keep its stored standings up to date."""

from collections.abc import Collection
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Max, Q
from django.utils import timezone

from league import quotas, states, tallies
from league.draw import bulk, byes, fixtures, round_notices, sections
from league.draw.algorithms.pairing import Slots
from league.draw.formats import get_format
from league.draw.lineup import field as field
from league.models import Event, Fixture, Round
from league.validators import lock_unfinished

DRAFTS = 5
"""How often a round is paired afresh because the field changed meanwhile."""


def latest(event: Event) -> Round | None:
    """The round that was opened last."""
    return event.rounds.exclude(status=Round.Status.SCHEDULED).order_by("number").last()


def why_no_more(event: Event) -> str:
    """Say why the event cannot have another round, or return an empty string if it can."""
    return get_format(event).why_no_more(event, latest(event))


def open_next_round(event: Event, *, number: int | None = None, early: bool = False) -> Round:
    """Pair the next round and let it take results.

    `number` is the round that the caller means to open. If it is open already, after a double click or by
    another organiser, that round is the answer. `early` goes ahead while the last round is still in play.
    """
    return get_or_open(event, number, early=early)[0]


def get_or_open(event: Event, number: int | None, *, early: bool = False) -> tuple[Round, bool]:
    """Do the same, and say whether it was this call that opened the round."""
    for _ in range(DRAFTS):
        if opened := _open(event, number, early, _draft(event, number, early)):
            return opened
    raise ValidationError("Players are still being checked in or moved. Pair the round again.", code="changed")


class _Draft(NamedTuple):
    """A round paired from standings, which takes seconds in a large field and so is done before taking the lock."""

    basis: object
    rounds: list[Slots]


def _draft(event: Event, number: int | None, early: bool) -> _Draft | None:
    now = Event.objects.select_related("season__league").unfinished().filter(pk=event.pk).first()
    if now is None or not now.format_spec.pairs_on_standings:
        return None
    basis = _basis(now)
    try:
        return None if _already_open(now, number, early) else _Draft(basis, _pair(now))
    except ValidationError:  # It may be refused only because a duplicate is opening the round. The lock decides.
        return None


def _basis(event: Event) -> object:
    """Return a value that changes whenever a draft could seat the wrong people."""
    return event.format, field(event), sections.by_player(event), event.fixtures.aggregate(Count("pk"), Max("pk"))


@transaction.atomic
def _open(event: Event, number: int | None, early: bool, draft: _Draft | None) -> tuple[Round, bool] | None:
    lock_unfinished(event)
    if opened := _already_open(event, number, early):
        return opened, False
    if draft and draft.basis != _basis(event):
        return None
    round = event.rounds.filter(status=Round.Status.SCHEDULED).first() or _lay_out(event, draft)[0]
    when = {"opened_on": event.league.today(), "opened_at": timezone.now()}
    Round.objects.filter(pk=round.pk).update(status=Round.Status.OPEN, **when)
    states.begin(event)
    update_standings(event, list(round.fixtures.filter(away=None).values_list("home", flat=True)))
    round.refresh_from_db()
    if event.partners and event.format_spec.free_seating:
        byes.record_unseated(round)
    round_notices.send(event, round)
    return round, True


def _already_open(event: Event, number: int | None, early: bool) -> Round | None:
    """Return the round of that number if it is open, or None if it may be opened. Otherwise raise ValidationError."""
    last = latest(event)
    following = last.number + 1 if last else 1
    if number is not None and 0 < number < following:
        return event.rounds.get(number=number)
    if number not in (None, following):
        raise ValidationError(f"Round {following} comes next, not round {number}.", code="wrong_round")
    if reason := why_no_more(event):
        raise ValidationError(reason, code="no_more_rounds")
    if not event.format_spec.free_seating:
        for earlier in event.rounds.filter(status=Round.Status.OPEN):
            _check_over(earlier)
    elif last and not early:
        _check_over(last)
    return None


@transaction.atomic
def schedule(event: Event) -> list[Round]:
    """Lay out all the rounds that a round robin has left, without opening any."""
    lock_unfinished(event)
    if not event.format_spec.schedules_ahead:
        raise ValidationError("Only a round robin can be scheduled ahead. Other rounds depend on results.")
    if len(field(event)) < 2:
        raise ValidationError("It takes two players to schedule a round robin. Enter them first.")
    return _lay_out(event)


def reschedule(event: Event) -> None:
    """Fit a round robin's unopened rounds to who is here and who has met. The caller holds the lock."""
    if event.format_spec.schedules_ahead and not event.finished and event.rounds.exists():
        _lay_out(event)


def update_standings(event: Event, players: Collection[int] | None = None) -> None:
    """Recompute all that is stored about an event's results, after its fixtures change. The caller holds the lock.

    Given `players`, only their tallies are recounted.
    """
    tallies.recompute(event, players)
    get_format(event).store_order(event)


def update_standings_for(fixture: Fixture) -> None:
    """Do the same after one result has changed, at a cost that does not grow with the event."""
    players = [player.pk for player in fixture.players]
    # Whether a bye scores depends on its round's matches, or on the event's if it has no round.
    resting = Fixture.objects.filter(Q(round=fixture.round_id) | Q(round=None), event=fixture.event_id, away=None)
    players += resting.values_list("home", flat=True)
    own_round = Round.objects.filter(pk=fixture.round_id) if fixture.round_id else Round.objects.none()
    tallies.recompute(fixture.event, players, own_round)
    get_format(fixture.event).store_order(fixture.event, fixture)


def drop_scheduled(event: Event) -> None:
    scheduled = event.rounds.filter(status=Round.Status.SCHEDULED)
    fixtures.clear(Fixture.objects.filter(round__in=scheduled))
    scheduled.delete()


def _pair(event: Event) -> list[Slots]:
    if (size := len(field(event))) > (most := event.format_spec.most_players):
        raise ValidationError(f"A {event.get_format_display()} holds {most:,} players, and {event} has {size:,}.")
    return get_format(event).pair(event, latest(event))


def _lay_out(event: Event, draft: _Draft | None = None) -> list[Round]:
    had = event.fixtures.filter(round__status=Round.Status.SCHEDULED).count()
    drop_scheduled(event)
    sections.assign(event)
    last = latest(event)
    paired = draft.rounds if draft else _pair(event)
    # A schedule that does not grow is never refused, so that a player can always withdraw.
    if len(paired) > 1 and (adding := sum(bool(slot) for slots in paired for slot in slots)) > had:
        quotas.check_schedule(event.league, adding)
    return bulk.store_rounds(event, dict(enumerate(paired, start=last.number + 1 if last else 1)))


def _check_over(round: Round) -> None:
    playing = list(round.fixtures.in_play().order_by("table").values_list("table", flat=True)[:11])
    if playing:
        listed = ", ".join(map(str, playing[:10])) + (" and more" if len(playing) > 10 else "")
        tables_are = f"Tables {listed} are" if len(playing) > 1 else f"Table {listed} is"
        raise ValidationError(f"{round} is not over. {tables_are} still playing.", code="round_in_play")
