"""Import a sheet: all of it or none.

New events are filled in short turns while they are hidden. The last turn adds whatever goes into the league's own
events, and reveals the rest. An import that fails or dies before then is taken back.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db import DatabaseError, IntegrityError, transaction
from django.utils import timezone

from accounts.models import User
from games import bulk
from games.actions import new_match
from games.models import Game, Hand, Match
from league import seasons
from league.draw import rounds
from league.models import Event, Fixture, League
from league.results import writes
from sheets.importer import undo
from sheets.importer.batches import LEASE, Steps, TakenOver, under_lease
from sheets.importer.duplicates import Verdict, length_of
from sheets.importer.fingerprints import fingerprint
from sheets.importer.ledger import Ledger
from sheets.importer.places import MOST_AT_ONCE, Key, Places
from sheets.importer.plans import Plan, plan_import
from sheets.importer.structure import Maker
from sheets.models import ImportedFixture, SheetImport
from sheets.reader.exceptions import SheetError
from sheets.reader.options import Options
from sheets.reader.records import Ending, SheetGame, SheetMatch
from sheets.reader.sheet import Sheet
from sheets.reader.values import folded

_MOST_TABLES = 32_767
_HANDS_IN_A_MATCH = 20  # So many hands take as long to store as a match does.
_MATCHES_IN_A_WRITE = 4  # So many matches take as long as settling an event, or recording one hand.
_CHANGED = "The league changed while the sheet was being imported, so nothing was. Import it again."


def import_sheet(league: League, sheet: Sheet, options: Options, *, name: str, by: User | None) -> Plan:
    """Add whatever the league does not yet have, and say what that was. Raises `SheetError`."""
    while True:
        before = _wait_for_other_imports(league)
        ledger = Ledger(league)  # It is slow for a large league, so the lock is not held.
        plan = plan_import(ledger, sheet, options, name[:200])
        if not plan.summary:
            return plan
        with transaction.atomic():
            league.lock()
            if _imports(league) == before:
                same = {wrong: right for wrong, right in options.same.items() if wrong != right}
                record = league.sheet_imports.create(
                    user=by, name=name[:200], summary=plan.summary, same=same, working_until=timezone.now() + LEASE
                )
                break
    try:
        under_lease(record, _store(record, plan, ledger))
    except TakenOver:
        raise
    except BaseException as error:
        with suppress(DatabaseError):  # Then the lease runs out, and a worker does it.
            record.refresh_from_db()
            undo.take_back(record)
        if isinstance(error, ValidationError | IntegrityError):
            raise SheetError(*getattr(error, "messages", [_CHANGED])) from error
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


def _store(record: SheetImport, plan: Plan, ledger: Ledger) -> Steps:
    places, maker = ledger.places, Maker(record, ledger.places)
    current = places.next_current(plan.new)
    by_event: defaultdict[Key, list[SheetMatch]] = defaultdict(list)
    for match in plan.new:
        by_event[places.key(match.first.place)].append(match)
    in_sight = {places.events[key]: by_event.pop(key) for key in list(by_event) if key in places.events}
    if current and current != folded(places.current.name):
        maker.make_current([match.first for key, matches in by_event.items() if key[0] == current for match in matches])
    yield from maker.add_players(plan.new_players, [match.first for match in plan.new])
    for matches in by_event.values():
        yield from _fill(maker, maker.add_event([match.first for match in matches]), matches)
        yield

    def last_steps() -> Steps:
        for event, matches in in_sight.items():
            _check_seats(event, matches)
            yield from _fill(maker, event, matches)
        for verdict in plan.amended:
            _amend(record, verdict, ledger)
            yield

    writes = len(in_sight) + sum(len(verdict.further_hands) or 1 for verdict in plan.amended)
    size = sum(_size(match) for matches in in_sight.values() for match in matches) + _MATCHES_IN_A_WRITE * writes
    for step in last_steps():
        if size > 3 * MOST_AT_ONCE:
            yield step
    undo.reveal(record)


def _fill(maker: Maker, event: Event, matches: Sequence[SheetMatch]) -> Steps:
    lines = [match.first for match in matches]
    yield from maker.add_rounds(event, lines)
    yield from maker.enter(event, lines)
    if event.season.closed:
        seasons.record_guests(event.season)
    for batch in _by_size(match for match in matches if match.first.ending is not Ending.ENTERED):
        _store_matches(maker, event, batch)
        yield
    yield from undo.settle_in_steps(event)


def _size(match: SheetMatch) -> float:
    return max(len(match.games), 1) + sum(len(game.hands) for game in match.games) / _HANDS_IN_A_MATCH


def _by_size(matches: Iterable[SheetMatch]) -> Iterator[list[SheetMatch]]:
    batch, size = [], 0.0
    for match in matches:
        batch.append(match)
        if (size := size + _size(match)) >= MOST_AT_ONCE:
            yield batch
            batch, size = [], 0
    yield batch


def _check_seats(event: Event, matches: Sequence[SheetMatch]) -> None:
    """The plan was made without the lock, so a round may have been paired since."""
    if event.has_rounds:
        wanted = {(match.first.place.round, folded(name)) for match in matches for name in match.first.players}
        seats = event.fixtures.exclude(round=None).values_list("round__number", "home__name", "away__name")
        if any((number, folded(name)) in wanted for number, *names in seats for name in names if name):
            raise SheetError(_CHANGED)


def _amend(record: SheetImport, verdict: Verdict, ledger: Ledger) -> None:
    assert verdict.stored
    fixture = Fixture.objects.for_display().filter(pk=verdict.stored.id).first()
    if fixture is None:
        raise SheetError(_CHANGED)
    link = ImportedFixture(sheet_import=record, fixture=fixture, fingerprint=fingerprint(verdict.match), added_hands=[])
    if verdict.redate:
        link.was_dated = verdict.stored.date
        Match.objects.filter(fixture=fixture).update(played_on=verdict.match.first.date)
        rounds.update_standings(fixture.event, [])
    elif Hand.objects.filter(game__match__fixture=fixture).count() != len(ledger.unfinished[fixture.pk]):
        raise SheetError(_CHANGED)
    by = record.user or record.name
    link.added_hands = [writes.record_hand(fixture, facts, by=by).hand.pk for facts in verdict.further_hands]
    link.save()


def _store_matches(maker: Maker, event: Event, matches: Sequence[SheetMatch]) -> None:
    played = {match.first.row: _played(match, maker.places) for match in matches if len(match.first.players) == 2}
    bulk.create_matches(list(played.values()))
    fixtures = []
    for match in matches:
        line = match.first
        said = line.setup.match if line.setup else {}
        table = said.get("table")
        home, *away = (maker.players[folded(name)] for name in line.players)
        fixtures.append(
            Fixture(
                event_id=event.pk,
                round_id=maker.rounds.get((event.pk, line.place.round)),
                table=table if type(table) is int and 0 < table <= _MOST_TABLES else None,
                home_id=home,
                away_id=away[0] if away else None,
                match_id=played[line.row][0].pk if away else None,
                double_forfeit=match.void and said.get("double_forfeit") is True,
            )
        )
    Fixture.objects.bulk_create(fixtures)
    ImportedFixture.objects.bulk_create(
        ImportedFixture(sheet_import_id=maker.record.pk, fixture_id=fixture.pk, fingerprint=fingerprint(match))
        for fixture, match in zip(fixtures, matches, strict=True)
    )


def _played(said: SheetMatch, places: Places) -> tuple[Match, list[bulk.PlayedGame]]:
    line = said.first
    match = new_match(line.play.rules, length_of(said))
    match.rules = line.play.rules  # Or each match would read back what it was just given.
    if said.games:
        match.played_on = places.night_of(line)
    if said.void:
        match.ending = Match.Ending.VOID
    elif line.setup and line.setup.match.get("ending") == Match.Ending.TIME:
        match.ending = Match.Ending.TIME
    return match, [
        bulk.PlayedGame(_game(n, game), game.hands, beside=game.beside) for n, game in enumerate(said.games, 1)
    ]


def _game(number: int, said: SheetGame) -> Game:
    game = Game(number=number, first_dealer=said.first.dealer)
    if said.bare:
        game.ending, (game.total_0, game.total_1) = Game.Ending.TOTALS, said.totals
        if said.winner is not None and said.totals[said.winner] <= said.totals[1 - said.winner]:
            game.stated_winner = said.winner
    elif said.ending is Ending.TIME:
        game.ending = Game.Ending.TIME
    elif said.ending is Ending.FORFEIT:
        game.ending, game.forfeited_by = Game.Ending.FORFEIT, said.forfeited_by
    return game
