"""Import a sheet: all of it or none."""

from collections.abc import Mapping, Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from accounts.models import User
from games import bulk
from games.models import Game, Match
from games.writing import new_match
from league import members
from league.models import Fixture, League, Player
from league.scoring import results
from league.standings.settling import settle
from sheets.importing.places import Places
from sheets.importing.planning import Plan, fingerprint, length_of, plan_import
from sheets.models import ImportedFixture, SheetImport
from sheets.reading.options import Options
from sheets.reading.records import Ending, SheetGame, SheetMatch
from sheets.reading.refusals import SheetError
from sheets.reading.sheet import Sheet
from sheets.reading.values import folded

_BATCH = 2_000
_MOST_TABLES = 32_767


@transaction.atomic
def import_sheet(league: League, sheet: Sheet, options: Options, *, name: str, by: User | None) -> Plan:
    """Add whatever the league does not yet have, and say what that was. Raises `SheetError`."""
    league.lock()
    plan = plan_import(league, sheet, options)
    if plan.summary:
        same = {wrong: right for wrong, right in options.same.items() if wrong != right}
        record = league.sheet_imports.create(user=by, name=name[:200], summary=plan.summary, same=same)
        try:
            _store(record, plan)
        except ValidationError as error:
            raise SheetError(*error.messages) from error
    return plan


def _store(record: SheetImport, plan: Plan) -> None:
    league = record.league
    places = Places(league)
    places.created["player"] = [player.pk for player in members.add_players(league, plan.new_players)]
    players = {folded(player.name): player for player in league.players.all()}
    events = places.prepare(plan.new, players)
    seated = [match for match in plan.new if match.first.ending is not Ending.ENTERED]
    for start in range(0, len(seated), _BATCH):
        _store_matches(record, seated[start : start + _BATCH], places, players)
    for match, fixture_id, hands in plan.continued:
        fixture = Fixture.objects.get(pk=fixture_id)
        added = [results.record_hand(fixture, facts, by=record.user or record.name).hand.pk for facts in hands]
        record.fixtures.create(fixture=fixture, fingerprint=fingerprint(match), added_hands=added)
    for event in events:
        settle(event)
    record.created = places.created
    record.save()


def _store_matches(
    record: SheetImport, matches: Sequence[SheetMatch], places: Places, players: Mapping[str, Player]
) -> None:
    played = {match.first.row: _played(match) for match in matches if len(match.first.players) == 2}
    bulk.create_matches(list(played.values()))
    fixtures = []
    for match in matches:
        line = match.first
        event = places.event(line.place)
        assert event
        round = places.rounds.get((event.pk, line.place.round))
        table = line.setup.match.get("table") if line.setup else None
        home, *away = (players[folded(name)].pk for name in line.players)
        fixtures.append(
            Fixture(
                event_id=event.pk,
                round_id=round.pk if round else None,
                table=table if type(table) is int and 0 < table <= _MOST_TABLES else None,
                home_id=home,
                away_id=away[0] if away else None,
                match_id=played[line.row][0].pk if away else None,
            )
        )
    Fixture.objects.bulk_create(fixtures)
    ImportedFixture.objects.bulk_create(
        ImportedFixture(sheet_import_id=record.pk, fixture_id=fixture.pk, fingerprint=fingerprint(match))
        for fixture, match in zip(fixtures, matches, strict=True)
    )


def _played(said: SheetMatch) -> tuple[Match, list[bulk.PlayedGame]]:
    line = said.first
    match = new_match(line.play.rules, length_of(said))
    vars(match)["rules"] = line.play.rules  # Or each match would read back what it was just given.
    if said.games:
        match.played_on = line.date or timezone.localdate()
    if said.void:
        match.ending = Match.Ending.VOID
    elif line.setup and line.setup.match.get("ending") == Match.Ending.TIME:
        match.ending = Match.Ending.TIME
    return match, [bulk.PlayedGame(_game(n, game), game.hands) for n, game in enumerate(said.games, start=1)]


def _game(number: int, said: SheetGame) -> Game:
    game = Game(number=number, first_dealer=said.first.dealer)
    if said.bare:
        game.ending, (game.total_0, game.total_1) = Game.Ending.TOTALS, said.totals
        if said.winner is not None and said.totals[said.winner] <= said.totals[1 - said.winner]:
            game.stated_winner = said.winner
    elif said.ending is Ending.TIME:
        game.ending = Game.Ending.TIME
    elif said.ending is Ending.FORFEIT:
        game.ending, game.forfeited_by = Game.Ending.FORFEIT, 0 if said.winner else 1
    return game
