"""Import a sheet: all of it or none.

New events are filled in short transactions while they are hidden. The last one changes the league's own
events, and reveals the rest. An import that fails or dies before then is taken back.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db import DatabaseError, IntegrityError, transaction
from django.utils import timezone

from accounts.models import User
from jobs.timers import set_timer
from league.models import Event, League
from sheets.importer import removal, storage, undo
from sheets.importer.batches import LEAGUE_CHANGED, LEASE, Steps, TakenOver, batches, under_lease
from sheets.importer.destinations import BATCH_MATCHES, Destinations, EventKey
from sheets.importer.index import LeagueIndex
from sheets.importer.plans import Plan, plan_import
from sheets.importer.structure import StructureWriter
from sheets.models import ImportedFixture, SheetImport
from sheets.reader.exceptions import SheetError
from sheets.reader.options import Options
from sheets.reader.records import SheetMatch
from sheets.reader.sheet import Sheet
from sheets.reader.values import folded

_MATCHES_IN_AN_UPDATE = 4  # So many matches take as long to store as an event's standings take to update.


def import_sheet(
    league: League,
    sheet: Sheet,
    options: Options,
    *,
    name: str,
    by: User | None,
    report: Callable[[int, int], None] | None = None,
) -> Plan:
    """Bring the league into line with the sheet, and return what that took. Raises `SheetError`.

    `report` is told how many matches have been stored, and of how many.
    """
    while True:
        before = _wait_for_other_imports(league)
        index = LeagueIndex(league)  # It is slow for a large league, so the lock is not held.
        plan = plan_import(index, sheet, options)
        if not plan.summary:
            return plan
        with transaction.atomic():
            league.lock()
            if _imports(league) == before:
                same = {wrong: right for wrong, right in options.same.items() if wrong != right}
                record = league.sheet_imports.create(
                    user=by,
                    name=name[:200],
                    summary=plan.summary,
                    same=same,
                    working_until=timezone.now() + LEASE,
                    created={"copy_of": plan.comparison.copies},
                )
                set_timer("imports", at=record.working_until)
                break
    structure = StructureWriter(record, index.destinations)

    def steps() -> Steps:
        for _ in _store(record, plan, structure, index.destinations):
            if report:
                report(structure.matches_stored, len(plan.added))
            yield

    try:
        under_lease(record, steps())
    except TakenOver:
        raise
    except BaseException as error:
        with suppress(DatabaseError):  # Then the lease runs out, and a worker does it.
            record.refresh_from_db()
            undo.take_back(record)
        if isinstance(error, ValidationError | IntegrityError):
            raise SheetError(*getattr(error, "messages", [LEAGUE_CHANGED])) from error
        raise
    return plan


def _imports(league: League) -> list[tuple[int, bool, object]]:
    return list(league.sheet_imports.values_list("pk", "undone", "working_until"))


def _wait_for_other_imports(league: League) -> list[tuple[int, bool, object]]:
    """Long enough to tell one that is at work from one that has died."""
    deadline = time.monotonic() + LEASE.total_seconds() + 2
    while True:
        undo.clear_abandoned(league)
        imports = _imports(league)
        if not any(working for *_, working in imports):
            return imports
        if time.monotonic() > deadline:
            raise SheetError(f"Another import into {league} is still at work. Try again when it has ended.")
        time.sleep(0.2)


def _store(record: SheetImport, plan: Plan, structure: StructureWriter, destinations: Destinations) -> Steps:
    links = {
        each.row.match.first.row: {
            "sheet_import_id": record.pk,
            "fingerprint": each.row.fingerprints[0],
            "replaces": each.stored.values.id if each.stored and each.removes else None,
        }
        for each in plan.comparison.differences
        if each.row and each.adds
    }
    current = destinations.next_current(plan.added)
    by_event: defaultdict[EventKey, list[SheetMatch]] = defaultdict(list)
    for match in plan.added:
        by_event[destinations.key(match.first.place)].append(match)
    visible = {destinations.events[key]: by_event.pop(key) for key in list(by_event) if key in destinations.events}
    if current and current != folded(destinations.current.name):
        structure.make_current([m.first for key, matches in by_event.items() if key[0] == current for m in matches])
    yield from structure.add_players(plan.new_players, [match.first for match in plan.added])
    yield from structure.give_addresses(plan.addressed)
    for matches in by_event.values():
        event = structure.add_event([match.first for match in matches])
        yield from storage.store_matches(structure, event, matches, links)
        yield from storage.update_standings(event)
        yield
    changed = {*visible, *(destinations.by_id[values.event] for values in plan.removed)}
    held = [each.stored.values.id for each in plan.rows if each.row and each.stored and not each.adds]
    for ids in batches(held, 10 * BATCH_MATCHES):
        ImportedFixture.objects.filter(fixture__in=ids).update(held_by=record)
        yield

    def last_steps() -> Steps:
        ladder_order = removal.ladder_order(plan.removed)
        yield from removal.remove(record, plan.removed, destinations)
        for event, matches in visible.items():
            if len(storage.with_free_seats(event, matches)) < len(matches):  # The plan was made without the lock.
                raise SheetError(LEAGUE_CHANGED)
            yield from storage.store_matches(structure, event, matches, links)
        yield from removal.keep_ladder_order(record, ladder_order)
        yield from removal.delete_unused(plan.unused)
        yield from removal.redate_events(record, plan.unused.get("event", []), plan.removed)
        for event in list(Event.objects.filter(pk__in=[event.pk for event in changed])):
            yield from storage.update_standings(event)

    size = sum(storage.size_of(match) for matches in visible.values() for match in matches)
    size += len(plan.removed) + _MATCHES_IN_AN_UPDATE * len(changed)
    for step in last_steps():
        if size > 3 * BATCH_MATCHES:
            yield step
    undo.reveal(record)
