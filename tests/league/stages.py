"""Shortcuts for tests of brackets, sections, divisions and ladders."""

import csv
import io

from league import leagues
from league.models import Event
from league.standings import tables
from sheets import export
from tests.sheets.importing import take


def through_a_sheet(event, headings=export.MATCHES, rows_of=export.matches):
    """The event as a new league has it, after importing one of its exported sheets."""
    csv.writer(text := io.StringIO()).writerows([headings, *rows_of([Event.objects.get(pk=event.pk)])])
    take(league := leagues.create_league("Copy"), text.getvalue().encode())
    return Event.objects.get(season__league=league)


def places(event):
    event.refresh_from_db()
    return [(row.rank, row.player.name) for row in tables.event_table(event)]
