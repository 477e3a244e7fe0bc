"""Store a sheet's matches in an event."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from games import bulk
from games.actions import new_match
from games.models import Game, Match
from league import seasons, states, tallies
from league.draw import rounds
from league.models import Event, Fixture
from sheets.importer.batches import Steps, batches
from sheets.importer.destinations import BATCH_MATCHES, Destinations
from sheets.importer.matching import length_of
from sheets.importer.structure import StructureWriter
from sheets.models import ImportedFixture
from sheets.reader.records import Ending, SheetGame, SheetMatch
from sheets.reader.values import folded

_MOST_TABLES = 32_767
_HANDS_IN_A_MATCH = 20  # So many hands take as long to store as a match does.
_FIXTURES_COUNTED = 10_000  # In one step.

#: By a match's row number, the fields of its `ImportedFixture`.
Links = Mapping[int, Mapping[str, Any]]


def store_matches(structure: StructureWriter, event: Event, matches: Sequence[SheetMatch], links: Links) -> Steps:
    """The caller has added the players, and calls `update_standings` afterwards."""
    lines = [match.first for match in matches]
    yield from structure.add_rounds(event, lines)
    yield from structure.enter(event, lines)
    if event.season.closed:
        seasons.record_guests(event.season)
    for batch in _by_size(match for match in matches if match.first.ending is not Ending.ENTERED):
        _create_fixtures(structure, event, batch, links)
        structure.matches_stored += len(batch)
        yield


def update_standings(event: Event) -> Steps:
    players = list(event.entries.values_list("player", flat=True))
    size = min(BATCH_MATCHES, 1 + _FIXTURES_COUNTED * len(players) // (event.fixtures.count() + 1))
    for batch in batches(players, size):
        tallies.refresh(event, batch)
        yield
    rounds.update_standings(event, [])
    event.refresh_from_db(fields=["state"])
    states.catch_up(event)


def with_free_seats(event: Event, matches: Sequence[SheetMatch]) -> list[SheetMatch]:
    """Return the matches whose players have no other fixture in that round."""
    numbers = [match.first.place.round or 0 for match in matches]
    fixtures = event.fixtures.filter(round__number__range=(min(numbers), max(numbers)))
    seats = fixtures.values_list("round__number", "home__name", "away__name")
    taken = {(number, folded(name)) for number, *names in seats for name in names if name}
    return [m for m in matches if not any((m.first.place.round, folded(name)) in taken for name in m.first.players)]


def size_of(match: SheetMatch) -> float:
    """The cost of storing a match, where one game with no hands is 1."""
    return max(len(match.games), 1) + sum(len(game.hands) for game in match.games) / _HANDS_IN_A_MATCH


def _by_size(matches: Iterable[SheetMatch]) -> Iterator[list[SheetMatch]]:
    batch, size = [], 0.0
    for match in matches:
        batch.append(match)
        if (size := size + size_of(match)) >= BATCH_MATCHES:
            yield batch
            batch, size = [], 0
    yield batch


def _create_fixtures(structure: StructureWriter, event: Event, matches: Sequence[SheetMatch], links: Links) -> None:
    played = {
        match.first.row: _played(match, structure.destinations) for match in matches if len(match.first.players) == 2
    }
    bulk.create_matches(list(played.values()))
    fixtures = []
    for match in matches:
        line = match.first
        said = line.setup.match if line.setup else {}
        table = said.get("table")
        home, *away = (structure.players[folded(name)] for name in line.players)
        fixtures.append(
            Fixture(
                event_id=event.pk,
                round_id=structure.rounds.get((event.pk, line.place.round)),
                table=table if type(table) is int and 0 < table <= _MOST_TABLES else None,
                home_id=home,
                away_id=away[0] if away else None,
                match_id=played[line.row][0].pk if away else None,
                double_forfeit=match.void and said.get("double_forfeit") is True,
                absent=not away and said.get("absent") is True,
                ended_on=said.get("ended_on"),
                ended_number=said.get("ended_number"),
            )
        )
    Fixture.objects.bulk_create(fixtures)
    ImportedFixture.objects.bulk_create(
        ImportedFixture(fixture_id=fixture.pk, **links[match.first.row])
        for fixture, match in zip(fixtures, matches, strict=True)
    )


def _played(said: SheetMatch, destinations: Destinations) -> tuple[Match, list[bulk.PlayedGame]]:
    line = said.first
    match = new_match(line.play.rules, length_of(said))
    match.rules = line.play.rules  # Or each match would read back what it was just given.
    if said.games:
        match.played_on = destinations.night_of(line)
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
