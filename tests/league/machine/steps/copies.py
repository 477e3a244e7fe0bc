"""Whatever state the club is in, it can be looked at, copied, and brought back from a backup."""

from functools import partial
from io import BytesIO

from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import transaction
from django.test import Client
from django.urls import reverse

from backups import league_files, site
from league.models import Event
from league.standings import tables
from sheets import export
from tests.league.machine.club import NotNow
from tests.league.machine.invariants import Moment
from tests.league.machine.registry import step
from tests.league.machine.snapshots import Snapshot
from tests.league.stages import through_a_sheet


def _tables(pk):
    """By name, since a copy has other ids."""
    now = Moment(pk)
    return sorted(
        (repr(holder), sorted((now.players[player].name, repr(row)) for player, row in table.items()))
        for holder, table in now.shown.items()
    )


@transaction.atomic
def export_and_load(league):
    league_files.export_league(league, file := BytesIO())
    assert _tables(league_files.load_league(file).pk) == _tables(league.pk)
    transaction.set_rollback(True)


@step(0.3)
def copy_league(club):
    club.scored_match()
    return partial(export_and_load, club.league())


@transaction.atomic
def export_and_import(event, headings, rows_of):
    if event := Event.objects.filter(pk=event.pk, entries__isnull=False).first():
        assert _rows(through_a_sheet(event, headings, rows_of)) == _rows(event)
    transaction.set_rollback(True)


def _rows(event):
    return sorted((row.player.name, row.part, row.rank, row.points, row.record) for row in tables.event_table(event))


@step(0.7)
def copy_by_sheet(club):
    sheet = club.one_of([(export.MATCHES, export.matches), (export.HANDS, export.hands)])
    return partial(export_and_import, club.scored_match().event, *sheet)


def back_up_and_restore():
    before = Snapshot()
    site.back_up(file := BytesIO())
    call_command("flush", interactive=False, inhibit_post_migrate=True)
    site.restore(file)
    ContentType.objects.clear_cache()
    before.assert_unchanged("Restoring")


@step(0)
def restore(club):
    if club.matches().decided().count() < 2:
        raise NotNow
    return partial(back_up_and_restore)


def look_at(addresses, organiser):
    client = Client()
    client.force_login(organiser)
    for address in addresses:
        assert client.get(address).status_code in (200, 404), address  # Another write may have deleted it.


@step(0.7)
def look(club):
    fixture = club.one_of(club.fixtures())
    rows = [fixture, fixture.home, fixture.round or fixture.league, fixture.event, fixture.event.season]
    addresses = [*(row.get_absolute_url() for row in rows), reverse("desk:event", args=[fixture.event_id])]
    addresses += [reverse("desk:room", args=[fixture.event_id]), reverse("league:calendar", args=[fixture.league.slug])]
    addresses.append(f"/api/v1/events/{fixture.event_id}/standings/")
    return partial(look_at, addresses, club.organiser)
