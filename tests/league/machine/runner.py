"""Run one club: choose steps at random by their weights, take them, and check the club after each."""

import pkgutil
import random
from collections import Counter
from contextlib import suppress
from functools import partial
from importlib import import_module

from django.core.management import call_command
from django.db import connection
from django.db.models import Model
from django.test import override_settings

from league.models import Fixture
from tests.league.machine import invariants, previews, site, steps
from tests.league.machine.club import Club, NotNow
from tests.league.machine.invariants import Moment
from tests.league.machine.registry import INVARIANTS, STEPS, WATCHERS, Write
from tests.league.machine.snapshots import Snapshot

for module in pkgutil.iter_modules(steps.__path__):
    import_module(f"{steps.__name__}.{module.name}")

OVERTAKEN = 0.15
"""How often another write comes between a request's reading its rows and its own write."""
FAVOUR = 10
"""Added to the weight of a favoured step until it has succeeded."""


class ClubMachine:
    def __init__(self, seed, favoured):
        call_command("flush", interactive=False, inhibit_post_migrate=True)
        # A knockout is drawn by the database's own random numbers, which on SQLite are Python's.
        random.seed(seed)
        if connection.vendor == "postgresql":
            connection.cursor().execute("SELECT setseed(0)")
        self.club, self.favoured, self.reached = Club(seed), set(favoured), Counter()
        self.moment, self.snapshot = Moment(self.club.pk), Snapshot()
        self.watchers = [watcher() for watcher in WATCHERS]

    def take_a_step(self):
        self.club.books = self.moment
        first = self._choose()
        if self.club.chance(OVERTAKEN):
            print("Two at once. The second read its rows before the first wrote.")
            self._take(*self._choose())
        self._take(*first)

    def check_everything(self):
        """After a step only what it changed is checked. This takes no such short cut."""
        before, self.moment = self.moment, Moment(self.club.pk)
        assert self.moment.shown == before.shown, "A table has changed, though none of its rows did."
        for check in INVARIANTS:
            check(self.moment)
        invariants.rebuilding_everything_does_nothing()

    def _choose(self):
        favoured = self.favoured.union(*(STEPS[name].needs for name in self.favoured if name in STEPS))
        weights = {name: step.weight + FAVOUR * (name in favoured) for name, step in STEPS.items()}
        while True:
            [name] = self.club.dice.choices(list(weights), list(weights.values()))
            try:
                write = STEPS[name].choose(self.club)
            except NotNow:
                weights[name] = 0
            else:
                write = write if isinstance(write, Write) else Write(write)
                return name, write, _in_words(write.call)

    def _take(self, name, write, words):
        print(f"{name}: {words}")
        before = self.snapshot
        request = site.Request(write.call).send()
        if request.error:
            print(f"  refused: {request.error}")
            self.reached["refused"] += 1
            before.assert_unchanged("A refused write")
            return
        self.reached[name] += 1
        self.favoured.discard(name)
        self.snapshot = Snapshot()
        if not STEPS[name].weight:  # A restored site has no keys.
            return
        request.send()
        self.snapshot.assert_unchanged("A repeat")
        if write.idempotent:
            with suppress(*site.USER_ERRORS):
                write.call()
            self.snapshot = self.snapshot.assert_unchanged("A repeat under a new key", allow_history=True)
        if changed := before.changed_rows(self.snapshot):
            self._check(write, changed)

    def _check(self, write, changed):
        before, self.moment = self.moment, Moment(self.club.pk, self.moment, changed)
        for watch in self.watchers:
            watch(before, self.moment, write)
        for check in INVARIANTS:
            check(self.moment)
        invariants.the_past_stays(before, self.moment, write)
        previews.what_moved_was_shown(before, self.moment, write)
        self.snapshot = invariants.rebuilding_the_changes_does_nothing(self.moment, self.snapshot)


def _in_words(value):
    if isinstance(value, partial):
        keywords = [f"{name}={_in_words(each)}" for name, each in value.keywords.items() if name != "by"]
        return f"{value.func.__name__}({', '.join([*map(_in_words, value.args), *keywords])})"
    if isinstance(value, Fixture):
        return f"<{value.pk}: {value}, {value.round or 'no round'} of {value.event}>"
    if isinstance(value, list):
        return f"[{', '.join(map(_in_words, value))}]"
    return f"<{value.pk}: {value}>" if isinstance(value, Model) else repr(value)


def run(seed, length, *, favoured=(), stop_early=False):
    """Run one club for so many steps, and count by name those that succeeded. It needs `site_environment`.

    `stop_early` ends it once every favoured step has succeeded. Each step is printed, so pytest shows how a failure
    came about.
    """
    print(f"Club {seed}, favouring {list(favoured)}")
    with override_settings(ROOT_URLCONF=site.__name__):
        machine = ClubMachine(seed, favoured)
        for _ in range(length):
            machine.take_a_step()
            if stop_early and not machine.favoured:
                break
        machine.check_everything()
    return machine.reached


def run_until_reached(names, seeds, length):
    """Run clubs that favour the steps which have not yet succeeded, and return those that never did."""
    missing = list(names)
    for seed in seeds:
        if missing:
            reached = run(seed, length, favoured=missing, stop_early=True)
            missing = [name for name in missing if not reached[name]]
    return missing
