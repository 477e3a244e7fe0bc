"""An event's own rules, sections and divisions."""

from collections import Counter
from functools import partial

from django.db import transaction

from league import divisions, events, leagues, playoffs
from league.draw import entries, rounds
from tests.league.machine.club import NotNow
from tests.league.machine.recount import seats
from tests.league.machine.registry import Write, invariant, step, watcher
from tests.league.machine.steps.seasons import HOUSE_RULES


@step(0.7)
def own_rules(club):
    changes = {"preset": club.one_of(["", "eaai"]), "house_rules": club.one_of(HOUSE_RULES)}
    return Write(partial(events.change_event, club.one_of(club.events()), **changes), idempotent=True)


@transaction.atomic
def begin_in_sections(league, name, players, **settings):
    entries.change_field(event := events.create_event(league, name, sections=2, **settings), arriving=players)
    rounds.open_next_round(event)


@step(0.5)
def sections_night(club):
    if club.events().unfinished().filter(sections=2).exists():
        raise NotNow
    settings = {"format": club.one_of(["swiss", "round_robin"]), "qualifiers": club.one_of([1, 2])}
    name = f"Night {club.events().count() + 1}"
    return partial(begin_in_sections, club.league(), name, club.some_of(club.players(), 4), **settings)


@step(0.3)
def edit_sections(club):
    change = partial(events.change_event, club.running_event(rounds=None), sections=club.one_of([1, 2]))
    return Write(change, idempotent=True)


@step(0.5, needs=["sections_night"])
def change_section(club):
    event = club.running_event(sections=2)
    return Write(partial(entries.move, event, {club.one_of(club.players()): club.one_of([1, 2])}), idempotent=True)


@step(0.7, needs=["sections_night"])
def play_off_from_sections(club):
    event = club.usually(club.events(), sections=2, fixtures__match__over=True)
    return partial(playoffs.create_planned, event, "Finals", format=club.one_of(["knockout", "double_knockout"]))


@transaction.atomic
def divide(season, top):
    leagues.change_season(season, divisions=2, promoted=1)
    divisions.place(season, dict.fromkeys(top, 1))


@step(0.4)
def divide_season(club):
    return Write(partial(divide, club.league().current_season(), club.some_of(club.players(), 2, 3)), idempotent=True)


@watcher
class PlayersMeetWithinTheirSection:
    """Unless one of them has moved since: after being left alone, or by a merge with a player of another section."""

    def __call__(self, before, now, write):
        here = [entry for entry in before.entries if not entry.withdrawn]
        sizes = Counter((entry.event_id, entry.section) for entry in here)
        alone = {(entry.event_id, entry.player_id) for entry in here if sizes[entry.event_id, entry.section] == 1}
        for fixture in self._across(now) - self._across(before):
            assert fixture.pk in before.fixtures
            assert any((fixture.event_id, each) in alone or each in write.merges.values() for each in seats(fixture))

    def _across(self, books):
        dealt = {(entry.event_id, entry.player_id): entry.section for entry in books.entries}
        return {
            fixture
            for fixture in books.fixtures.values()
            if fixture.round and books.events[fixture.event_id].sections > 1
            if len({dealt[fixture.event_id, player] for player in seats(fixture)}) > 1
        }


@invariant
def a_match_that_has_not_begun_has_its_events_rules(now):
    for fixture in now.fixtures.values():
        match, event = fixture.match, now.events[fixture.event_id]
        if match and not (match.played_on or match.over or event.finished):
            own = {**({} if event.preset else now.league.house_rules), **event.house_rules}
            assert match.rule_settings["target"] == own.get("target", 100)
