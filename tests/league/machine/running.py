"""The machine itself. Hypothesis draws a seed for each step, and the seed chooses the step and what it is taken on.

A rule for each step would have them all equally likely, and no event would reach its third round.
"""

import pkgutil
from collections import Counter
from functools import partial
from importlib import import_module
from random import Random

import hypothesis
from django.core.management import call_command
from django.db import connection
from django.db.models import Model
from django.test import override_settings
from hypothesis import HealthCheck, Phase, assume, note
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from league.models import Fixture
from tests.league.machine import invariants, site, steps
from tests.league.machine.club import Club, NotNow
from tests.league.machine.invariants import Moment, assert_unchanged, stored
from tests.league.machine.registry import INVARIANTS, STEPS, Write

for module in pkgutil.iter_modules(steps.__path__):
    import_module(f"{steps.__name__}.{module.name}")

FIRST_SEED = 7**15
SEEDS = st.integers(FIRST_SEED, FIRST_SEED + 2**32)
"""Hypothesis likes to try the numbers in whatever code is loaded. None is in this range, so a run can be repeated."""
OVERTAKEN = 0.15
"""How often another write comes between a request's reading its rows and its own write."""
FAVOUR = 10


class ClubMachine(RuleBasedStateMachine):
    def __init__(self, favoured, reached):
        super().__init__()
        self.favoured, self.reached = set(favoured), reached

    @initialize(seed=SEEDS)
    def found_a_club(self, seed):
        assume(seed != FIRST_SEED)  # Hypothesis begins with the least of every draw: one step over and over.
        call_command("flush", interactive=False, inhibit_post_migrate=True)
        if connection.vendor == "postgresql":
            connection.cursor().execute("SELECT setseed(0)")  # For the draw of a knockout.
        self.club = Club()
        self.moment = Moment(self.club.pk)

    @rule(seed=SEEDS)
    def take_a_step(self, seed):
        self.club.dice = Random(seed)
        first = self._choose()
        if self.club.chance(OVERTAKEN):
            note("# Two at once. The second read its rows before the first wrote.")
            self._take(*self._choose())
        self._take(*first)

    def _choose(self):
        weights = {name: step.weight + FAVOUR * (name in self.favoured) for name, step in STEPS.items()}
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
        note(f"# {name}: {words}")
        before = stored()
        request = site.Request(write.call).send()
        if request.refusal:
            note(f"#   refused: {request.refusal}")
            self.reached["refusals"] += 1
            assert_unchanged(before, "A refusal")
            return
        self.reached[name] += 1
        self.favoured.discard(name)
        after = stored()
        if not STEPS[name].weight:  # A restored site has no keys.
            return
        request.send()
        assert_unchanged(after, "A repeat")
        if write.idempotent:
            site.Request(write.call).send()
            assert_unchanged(after, "A repeat under a new key", history=False)
        if after != before:
            self._check(write)

    def _check(self, write):
        before, self.moment = self.moment, Moment(self.club.pk)
        for invariant in INVARIANTS:
            invariant(self.moment)
        invariants.the_past_stays(before, self.moment, write)
        invariants.rebuild_changes_nothing()


def _in_words(value):
    if isinstance(value, partial):
        keywords = [f"{name}={_in_words(each)}" for name, each in value.keywords.items() if name != "by"]
        return f"{value.func.__name__}({', '.join([*map(_in_words, value.args), *keywords])})"
    if isinstance(value, Fixture):
        return f"<{value.pk}: {value}, {value.round or 'no round'} of {value.event}>"
    if isinstance(value, list):
        return f"[{', '.join(map(_in_words, value))}]"
    return f"<{value.pk}: {value}>" if isinstance(value, Model) else repr(value)


def run(seed, length, *, favoured=(), shrink=False):
    """Run one club for so many steps, and count those that were not refused. It needs `site_environment`."""
    reached = Counter()
    settings = hypothesis.settings(
        max_examples=1,
        stateful_step_count=length,
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
        derandomize=False,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    with override_settings(ROOT_URLCONF=site.__name__):
        run_state_machine_as_test(hypothesis.seed(seed)(lambda: ClubMachine(favoured, reached)), settings=settings)
    return reached
