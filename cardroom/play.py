"""Play at a table: moves, and every way in which it ends.

A change is worked out on the table as it was read, and stored by one UPDATE that names the moment it was read at.
So of two changes at once only one is made. A league's lock is taken only when a hand or the match ends.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from cardroom import clocks, notices, ratings, results, signals
from cardroom.models import BotSeat, Interruption, PlayedHand, Table, load_sitters, new_seed
from games import actions
from games.models import Game, Match
from jobs.tasks import wake_workers
from jobs.timers import set_timer
from league.models import Fixture
from league.results import writes
from upcard_kit.gin.hand import IllegalMove
from upcard_kit.gin.moves import Move
from upcard_kit.gin.packing import pack
from upcard_kit.house import next_move

BOT = 1
MOST_INTERRUPTIONS = 50
Ending = Table.Ending

_CHANGING = [
    *("stored_game", "results", "last_hand", "answered", "turn", "turn_began", "due_at", "reserves"),
    *("awaited", "ending", "winner", "changed_at", "heard_at"),
]


class Stale(ValidationError):
    def __init__(self) -> None:
        super().__init__("The table has changed since then, so that was not played. Look at it again.", code="stale")


def current(key: str) -> Table:
    """The table as a player should find it: ended, if its time has run out or its match was ended elsewhere."""
    return settled(read(key))


def read(key: str) -> Table:
    if not (found := Table.objects.filter(key=key).whole()):
        raise Table.DoesNotExist
    return found[0]


def read_many(pks: Collection[int]) -> dict[int, Table]:
    """Tables with their sitters, in three queries at most."""
    tables = {table.pk: table for table in Table.objects.filter(pk__in=pks).whole()}
    for pk, sitters in load_sitters(tables.values()).items():
        tables[pk].sitters = sitters
    return tables


def settled(table: Table) -> Table:
    if table.suspended:
        return table
    if table.over:
        return _resumed_if_stranded(table)
    with suppress(Stale):
        if table.match and not table.begun and (table.match.over or table.match.hand_count or table.match.game_count):
            end(table, Ending.CALLED_OFF)
        elif table.match and table.match.over:
            end(table, Ending.ORGANISER, table.match.winner)
        elif table.turn is None or not clocks.has_run_out(table):
            return table
        elif clocks.is_bots_turn(table):
            end(table, Ending.CALLED_OFF)
        else:
            end(table, Ending.TIME, 1 - table.turn)
    return reread(table)


def _resumed_if_stranded(table: Table) -> Table:
    """Version 0.2.0 could take back a match's ending and leave its table ended."""
    if not (table.match and table.begun and table.ending != Ending.CALLED_OFF and may_go_on(table.match)):
        return table
    with suppress(Stale), writes.locked(Fixture.objects.for_display().get(match=table.match_id)) as match:
        if may_go_on(match):
            resume(table)
    return reread(table)


def may_go_on(match: Match) -> bool:
    """Whether a match that began at a table has more to play there. It has none once final scores have been entered."""
    return not match.over and not match.games.filter(ending=Game.Ending.TOTALS).exists()


def reread(table: Table) -> Table:
    return read(table.key)


def begin(table: Table) -> None:
    """Deal the first hand. Call it in the transaction that seats the players."""
    table.game = table.game_number(1)
    table.reserves = [table.reserve_seconds] * 2
    _go_on(table)
    set_timer("tables")


def move(table: Table, seat: int, moment: int, made: Move) -> Table:
    """Make a player's move, and a house bot's reply. The same move for the same moment is made once."""
    said = f"{moment} {made}"
    if table.answered.get(str(seat)) == said:
        return table
    if table.over:
        raise ValidationError(f"This table's game is over: {table.get_ending_display()}.", code="over")
    if not table.begun:
        raise ValidationError("The game begins when both players have sat down.", code="not_begun")
    if moment != table.moment:
        raise Stale
    if seat != table.turn:
        raise ValidationError("It is your opponent's move.", code="not_your_turn")
    table.answered[str(seat)] = said
    try:
        play(table, [made])
    except IllegalMove as error:
        raise ValidationError(str(error), code="illegal") from None
    except Stale:
        if (table := reread(table)).answered.get(str(seat)) != said:
            raise
    return table


def play(table: Table, moves: Sequence[Move]) -> None:
    """Moves of the seat whose turn it is. After an exception, read the table again."""
    for made in moves:
        table.game.play(made)
    clocks.stop(table, timezone.now())
    table.awaited = [seat for seat in table.awaited if seat != table.turn]
    _go_on(table)


def resume(table: Table) -> None:
    """Go on at a league's table that ended early, with full reserves. The caller holds the league's lock."""
    assert table.match is not None
    table.ending, table.winner, table.reserves = "", None, [table.reserve_seconds] * 2
    interrupt(table, Interruption(match=table.match), awaited=[0, 1])
    table.seats.filter(key="").delete()  # Version 0.2.0 did not record who had sat down.
    signals.table_resumed.send(Table, table=table)


def interrupt(table: Table, record: Interruption, awaited: list[int]) -> None:
    """Cancel any hand in play, and deal it afresh from a new seed. The caller holds the league's lock."""
    if len(table.interruptions) >= MOST_INTERRUPTIONS:
        raise ValidationError(
            f"This table has been resumed or had a seat freed {MOST_INTERRUPTIONS} times, which is the most. "
            "Enter its result instead.",
            code="too_many_interruptions",
        )
    if table.begun:
        record.game, record.hand, record.seed = table.game.number, len(table.game.hands) + 1, table.seed
        clocks.stop(table, timezone.now())
        table.seed, table.awaited, table.answered, table.turn = new_seed(), awaited, {}, None
        table.game.redeal(table.deal_seed)
        _go_on(table)
    else:
        store(table)
    Table.objects.filter(pk=table.pk).update(seed=table.seed, access_version=F("access_version") + 1)
    record.save()


def welcome_back(table: Table, seat: int) -> Table:
    """Let an awaited player's clock run. The moment stays, so that a move which the other is making still counts."""
    table.awaited.remove(seat)
    if table.turn == seat:
        clocks.start(table, timezone.now())
    changes = {name: getattr(table, name) for name in _CHANGING}
    unchanged = Table.objects.filter(pk=table.pk, moment=table.moment, access_version=table.access_version)
    unchanged.update(access_version=F("access_version") + 1, **changes)
    return reread(table)


def leave(table: Table) -> Table:
    """Call off a table that has not begun, which is nobody's win."""
    if table.begun:
        raise ValidationError("The game has just begun. To leave it, resign.", code="begun")
    if not table.over:
        end(table, Ending.CALLED_OFF)
    return table


def resign(table: Table, seat: int) -> Table:
    """Give up the whole match, or leave a table that has not begun."""
    if not table.begun:
        return leave(table)
    while not table.over:
        with suppress(Stale):
            end(table, Ending.RESIGNED, 1 - seat)
        table = current(table.key)
    return table


def end(table: Table, ending: str, winner: int | None = None) -> None:
    clocks.stop(table, timezone.now())
    _close(table, ending, winner)
    quitter = table.quitter
    with _writing(table, to_league=quitter is not None) as match:
        store(table)
        if match and quitter is not None:
            actions.forfeit_match(match, quitter, f"{table.names[quitter]}, {table.get_ending_display()}")
            if ending == Ending.TIME:
                notices.lost_on_time(table, match.fixture, quitter)


def store(table: Table) -> None:
    table.changed_at = timezone.now()
    changes = {name: getattr(table, name) for name in (*_CHANGING, *table.just_seen)}
    if not Table.objects.filter(pk=table.pk, moment=table.moment).update(moment=table.moment + 1, **changes):
        raise Stale
    table.moment += 1
    if table.over and table.version_id:
        ratings.record(table)
        BotSeat.objects.filter(table=table).update(done=True)
    elif table.hosted and table.turn == BOT and not BotSeat.objects.running().filter(table=table).exists():
        wake_workers()
    elif table.slow and table.due_at and not table.version_id:
        set_timer("whose move")


def _go_on(table: Table) -> None:
    """Let a house bot reply, deal whatever is due, start the next clock, and store it all."""
    ended, last = [], None
    while not table.over:
        game = table.game
        if game.hand.over:
            ended.append(PlayedHand(table=table, game=game.number, number=len(game.hands), moves=pack(game.hand)))
            last = game.from_dict(game.to_dict()) if table.match_id else None
            _after_hand(table, ended[-1])
        elif table.house and game.hand.to_move == BOT:
            game.play(next_move(table.house, game.hand, game.points, game.seed.for_bot(len(game.hands) + 1, BOT)))
        else:
            clocks.start(table, timezone.now(), after_showdown=bool(ended))
            if table.turn in table.awaited:
                table.due_at = None
            break
    table.stored_game = table.game.to_dict()
    if not ended:  # One statement, so SQLite's lock is not held while this thread waits for Python's.
        store(table)
        return
    with _writing(table, to_league=True) as match:
        store(table)
        PlayedHand.objects.bulk_create(ended)
        if match and last:
            actions.add_refereed_hand(match, last)


def _after_hand(table: Table, hand: PlayedHand) -> None:
    place = table.last_hand["place"] + 1 if table.last_hand else 1
    table.last_hand = {"place": place, "game": hand.game, "number": hand.number, "moves": bytes(hand.moves).hex()}
    game = table.game
    if not game.over:
        game.deal()
        return
    table.results += results.finished(game.score)
    if (match := results.summary(table, table.results)).over:
        _close(table, Ending.PLAYED, match.winner)
    else:
        table.game = table.game_number(game.number + 1)


def _close(table: Table, ending: str, winner: int | None) -> None:
    table.ending, table.winner, table.turn, table.due_at = ending, winner, None, None


@contextmanager
def _writing(table: Table, *, to_league: bool) -> Iterator[Match | None]:
    """One transaction. It gives the locked match, if the table has one and the change concerns it."""
    if not (to_league and table.match_id):
        with transaction.atomic():
            yield None
        return
    with writes.changing(Fixture.objects.for_display().get(match=table.match_id)) as match:
        if match.over:  # An organiser has just ended it.
            raise Stale
        yield match
