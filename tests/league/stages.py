"""Shortcuts for tests of brackets, sections, divisions and ladders."""

import csv
import io
import json
import re
import zipfile
from itertools import compress

from backups import league_files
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


def through_an_older_sheet(event, setting):
    """The same, from a sheet that does not have one of the event's settings."""

    def rows_of(events):
        for *cells, setup in export.matches(events):
            yield [*cells, setup and re.sub(rf',"{setting}":\w+', "", setup)]

    return through_a_sheet(event, rows_of=rows_of)


def through_a_league_file(event):
    league_files.export_league(event.league, file := io.BytesIO())
    return Event.objects.get(season__league=league_files.load_league(file), name=event.name)


def as_an_older_file(league, *dropped):
    """The league's file in format 3, without these columns."""
    league_files.export_league(league, file := io.BytesIO())
    with zipfile.ZipFile(file) as archive, zipfile.ZipFile(older := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            first, *rows = map(json.loads, archive.read(name).splitlines())
            if name == "manifest.json":
                lines = [first | {"format": 3}]
            else:
                lines = [list(compress(row, [column not in dropped for column in first])) for row in (first, *rows)]
            copy.writestr(name, "\n".join(map(json.dumps, lines)))
    return older


def places(event):
    event.refresh_from_db()
    return [(row.rank, row.player.name) for row in tables.event_table(event)]
