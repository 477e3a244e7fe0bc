"""How a module of `steps` adds to the machine."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial

STEPS, FORMATS, INVARIANTS, WATCHERS = {}, {}, [], []


@dataclass
class Write:
    """One request. Unless it says so here, it may change nothing that is decided, finished or closed."""

    call: partial
    #: Fixtures whose scores it may change or take away. Their events and seasons follow.
    corrects: Collection = ()
    #: Finished events that it may change.
    amends: Collection = ()
    #: Closed seasons that it may change.
    amends_seasons: Collection = ()
    #: It may make another season the current one.
    moves_season: bool = False
    #: The ids of players whom it withdraws only after playing out every round that has opened.
    leave_after_play: Collection = ()
    #: The ids of players who become one: the one who goes, and the one who stays.
    merges: dict = field(default_factory=dict)
    #: It draws everyone's partners afresh, and pairs a round.
    draws_partners: bool = False
    #: The sentences that the organiser saw before it was saved, if it goes through a preview.
    shown: list | None = None
    #: Its function promises that a second call changes nothing, even under a new key.
    idempotent: bool = False


@dataclass(frozen=True)
class Step:
    choose: Callable
    weight: float
    needs: tuple[str, ...]


def step(weight=1.0, needs=()):
    """Register a function of the club that chooses a write and returns it, as a `partial` or a `Write`.

    It changes nothing itself, for another write may come between its choice and the call. A step of weight 0 is too
    slow to come up by chance, and is taken once in a run that asks for it. `needs` names the steps that make this one
    possible, which a run that favours it favours too.
    """

    def register(choose):
        assert choose.__name__ not in STEPS
        STEPS[choose.__name__] = Step(choose, weight, tuple(needs))
        return choose

    return register


@dataclass(frozen=True)
class Format:
    settings: Callable
    table: Callable | None


def add_format(format, settings=lambda club: {}, table=None):
    """Let new events have this format.

    `settings(club)` chooses whatever else `create_event` needs. `table(books, event)` recounts a table that is not
    ranked by points, and returns it as `recount.event_table` does.
    """
    FORMATS[format] = Format(settings, table)


def invariant(check):
    """Register a function that asserts something of an `invariants.Moment` after every change.

    One that queries the database should look only at the moment's `changed_events`, to keep the machine fast.
    """
    INVARIANTS.append(check)
    return check


def watcher(check):
    """Register a class for a check that remembers. Each club has an instance, called with (before, now, write)."""
    WATCHERS.append(check)
    return check
