"""End the matches that are still in play when time is called or an event finishes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum

from core.db import in_batches
from games.history import Recorder
from league.draw import rounds
from league.models import Event, Fixture, Player
from league.models.fixtures import FixtureQuerySet
from league.results import result_notices, scopes, writes


class Unfinished(StrEnum):
    """What becomes of the matches still in play when an event finishes."""

    KEEP = "keep"  # They stay open, to be finished another day.
    STOP = "stop"  # Whoever has left forfeits. Otherwise the leader wins, and a match with no score is void.
    VOID = "void"


class Fate(StrEnum):
    """What becomes of one of them."""

    KEPT = "kept"
    STOPPED = "stopped"
    VOID = "void"
    FORFEIT = "forfeit"
    DOUBLE_FORFEIT = "double_forfeit"


@dataclass(frozen=True)
class Ending:
    """How a match in play is to end. As a string, it explains itself."""

    fixture: Fixture
    fate: Fate
    #: Those who forfeit it.
    leavers: Sequence[Player] = ()

    def __str__(self) -> str:
        match = self.fixture.match
        score = "{}–{}".format(*match.points) if match and match.scored else "no score"
        gone = " and ".join(map(str, self.leavers))
        outcomes = {
            Fate.KEPT: "stays open",
            Fate.STOPPED: "ends as it stands",
            Fate.VOID: "becomes void",
            Fate.FORFEIT: f"is forfeited by {gone}, who left",
            Fate.DOUBLE_FORFEIT: "is a loss for both, who left",
        }
        return f"{self.fixture} ({score}) {outcomes[self.fate]}."

    def apply(self, by: Recorder) -> None:
        match self.fate:
            case Fate.STOPPED:
                writes.stop_match(self.fixture, by=by)
            case Fate.VOID:
                writes.void(self.fixture, by=by)
            case Fate.FORFEIT:
                writes.forfeit(self.fixture, self.fixture.seat_of(self.leavers[0]), by=by)
            case Fate.DOUBLE_FORFEIT:
                writes.forfeit_both(self.fixture, by=by)


def call_time(event: Event, *, standing: Collection[int] = (), by: Recorder = None) -> None:
    """End every match in play as it stands. One with no score is void.

    A player who has left forfeits, so that nobody wins by going home while ahead. In the fixtures whose ids are in
    `standing`, the score stands instead.
    """
    end_each(event, Unfinished.STOP, standing, by)


def foretell(event: Event, unfinished: Unfinished = Unfinished.STOP, standing: Collection[int] = ()) -> list[Ending]:
    """Say what finishing the event, or calling time, will do to each match in play. It changes nothing."""
    gone = _withdrawn(event)
    return [_ending(fixture, unfinished, () if fixture.pk in standing else gone) for fixture in _playing(event)]


def leavers(event: Event) -> list[tuple[Fixture, list[Player]]]:
    """List the matches in play from which somebody has left, each with the players who left."""
    gone = _withdrawn(event)
    deserted = ((fixture, _who_left(fixture, gone)) for fixture in _playing(event).involving_any(gone))
    return [(fixture, players) for fixture, players in deserted if players]


def _playing(event: Event) -> FixtureQuerySet:
    """The matches in play. Earlier rounds come first, because their results can reseat a later one."""
    return event.fixtures.in_play().for_display().order_by("round__number", "pk")


def _withdrawn(event: Event) -> set[int]:
    return set(event.entries.filter(withdrawn=True).values_list("player", flat=True))


def _who_left(fixture: Fixture, gone: Collection[int]) -> list[Player]:
    make_up = fixture.event.has_rounds and not fixture.round  # Whoever comes only for one is entered as withdrawn.
    if make_up or (fixture.match and fixture.match.refereed):
        return []
    return [player for player in fixture.players if player.pk in gone]


def _ending(fixture: Fixture, unfinished: Unfinished, gone: Collection[int]) -> Ending:
    if unfinished != Unfinished.STOP:
        return Ending(fixture, Fate.KEPT if unfinished == Unfinished.KEEP else Fate.VOID)
    if left := _who_left(fixture, gone):
        return Ending(fixture, Fate.FORFEIT if len(left) == 1 else Fate.DOUBLE_FORFEIT, left)
    return Ending(fixture, Fate.STOPPED if fixture.match and fixture.match.scored else Fate.VOID)


def end_each(event: Event, unfinished: Unfinished, standing: Collection[int], by: Recorder) -> None:
    """End every match in play, in batches."""
    last = latest.number if (latest := rounds.latest(event)) else 0  # A round that is opened meanwhile is left alone.
    playing, gone = _playing(event).exclude(round__number__gt=last), _withdrawn(event)

    def end_one() -> bool:
        if fixture := playing.first():
            _ending(fixture, unfinished, () if fixture.pk in standing else gone).apply(by)
        else:
            result_notices.send(event)
        return fixture is not None

    in_batches(event.league.lock, end_one)


def foretell_if_long(event: Event, standing: Collection[int] = ()) -> list[str]:
    """If the matches in play are too many for a preview to end, say which of them would not end as they stand."""
    if not scopes.of_ending(event.league, [event]).long:
        return []
    return [str(ending) for ending in foretell(event, Unfinished.STOP, standing) if ending.fate != Fate.STOPPED]
