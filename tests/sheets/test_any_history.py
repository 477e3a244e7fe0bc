"""However a club's history is written down, imported and mended, truthful answers give one import of its last sheet.

Set SHEET_HISTORIES to a range of seeds, as in 0-2000, to try more.
"""

import os

import pytest

from league import leagues
from sheets.importer.undo import undo_import
from tests.sheets.histories import History, Organiser, contents
from tests.sheets.importing import take

FIRST, LAST = map(int, os.environ.get("SHEET_HISTORIES", "0-16").split("-"))


@pytest.mark.parametrize("seed", range(FIRST, LAST))
def test_truthful_answers_give_one_import_of_the_final_sheet(league, seed, record_property):
    history = History(seed)
    organiser = Organiser(league, history)
    for weeks in history.imports():
        organiser.take(weeks)
    for count in ("imports", "asked", "spoke_up"):
        record_property(count, getattr(organiser, count))

    once = leagues.create_league("Once")
    take(once, history.sheet(range(len(history.weeks))), sides="one")
    named = "Event" in history.places  # Other events are named for the way in which their games arrived.
    assert contents(league, events=named) == contents(once, events=named)


@pytest.mark.parametrize("seed", range(FIRST, LAST, 4))
def test_undoing_each_import_gives_the_league_as_it_was_before(league, seed):
    history, before = History(seed), {}
    organiser = Organiser(league, history)
    for weeks in history.imports():
        before[league.sheet_imports.count()] = contents(league, events=True)
        organiser.take(weeks)

    for count, record in reversed(list(enumerate(league.sheet_imports.order_by("pk")))):
        undo_import(record, by=None)
        assert contents(league, events=True) == before[count]
