"""Store whole games at a time, for bots' blocks and imported sheets. These rows get no history."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import connection, transaction

from games import actions, summaries
from games.models import Game, Hand, Match
from upcard_kit.gin.scoring import HandFacts

_BATCH = 2000


@dataclass(frozen=True)
class PlayedGame:
    game: Game  # Unsaved, with its number and whichever other facts are known.
    hands: Sequence[HandFacts] = ()
    moves: Sequence[bytes] = ()  # One for each hand, or none.
    beside: Sequence[HandFacts] = ()  # With partners: the hands of the second table.


def add_games(match: Match, games: Sequence[PlayedGame]) -> None:
    """Add games, in any order, to a stored match."""
    for played in games:
        summaries.summarise_game(match, played.game, played.hands, played.beside)
    _store([(match, games)])
    actions.begin(match)
    summaries.refresh_match(match)


def create_matches(matches: Sequence[tuple[Match, Sequence[PlayedGame]]]) -> None:
    """Store unsaved matches with all their games."""
    for match, games in matches:
        for played in games:
            summaries.summarise_game(match, played.game, played.hands, played.beside)
        summaries.summarise_match(match, [played.game for played in games])
    Match.objects.bulk_create([match for match, _ in matches], batch_size=_BATCH)
    _store(matches)


def _store(matches: Sequence[tuple[Match, Sequence[PlayedGame]]]) -> None:
    for match, games in matches:
        for played in games:
            played.game.match_id = match.pk
    every = [played for _, games in matches for played in games]
    Game.objects.bulk_create([played.game for played in every], batch_size=_BATCH)
    _insert_hands(
        (each.game.pk, index + 1, table, each.moves[index] if each.moves else None, *Hand.fields_for(facts).values())
        for each in every
        for table, hands in enumerate((each.hands, each.beside))
        for index, facts in enumerate(hands)
    )


def _insert_hands(rows: Iterable[tuple[Any, ...]]) -> None:
    """Insert hands in plain SQL. `bulk_create` is several times slower, and a lock is held meanwhile."""
    columns = ["game_id", "number", "table", "moves", *Hand.fields_for(HandFacts())]
    table = f"{Hand._meta.db_table} ({', '.join(map(connection.ops.quote_name, columns))})"
    with transaction.atomic(savepoint=False), connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(columns))})", list(rows))
