"""A table as one person may know it. Every pair of values has theirs first, or for a spectator seat 0's."""

from collections.abc import Sequence
from typing import Any, TypeVar

from cardroom import clocks, greetings, play, ratings, rematches, results
from cardroom.models import BotSeat, Table
from jobs import queue
from jobs.models import Queue, Worker
from upcard_kit.gin.cards import Card
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.moves import Move
from upcard_kit.gin.notation import write_spread
from upcard_kit.gin.packing import replay

T = TypeVar("T")


def state(table: Table, seat: int | None) -> dict[str, Any]:
    """What the API answers."""
    seat = still_held(table, seat)
    side, result = seat or 0, results.of(table)
    invites = seat is not None and not table.match_id and not table.version_id
    return {
        "id": table.key,
        "code": table.code if seat is not None and not table.match_id else None,
        "url": table.get_absolute_url(),
        "match": table.match_id,
        "seat": seat,
        "seat_key": table.sitters[seat].shown_key or None if seat is not None else None,
        "players": own_first(table.names, side),
        "rules": table.rule_settings,
        "length": {"kind": table.length_kind, "count": table.length_count},
        "moment": table.moment,
        "waiting": waiting_for(table, invites=invites) or None,
        "to_move": _relative(table.turn, side),
        "game": table.game.number if table.begun else None,
        "view": _view(table, seat) if table.begun else None,
        "legal_moves": [_move(move) for move in legal_moves(table, seat)],
        "scores": own_first(result.scores, side),
        "games": [{"winner": _relative(won, side), "totals": own_first(totals, side)} for won, *totals in result.games],
        "columns": [own_first(each.score.totals, side) for each in result.sheet.columns] if result.sheet else [],
        "clocks": readings(table, side),
        "present": presences(table, side),
        "last_hand": _showdown(table, side),
        "over": table.over,
        "ending": result.ending or None,
        "winner": _relative(result.winner, side),
        "void": result.match.void,
        "notices": notices(table),
        "memory_aid": table.memory_aid,
        "greetings": [
            {"number": each.number, "seat": each.seat ^ side, "greeting": each.greeting}
            for each in greetings.latest(table)
        ],
        "rematch_offered_by": _relative(rematches.offered_by(table), side),
        "rematch": table.rematch.key if table.rematch else None,
        "seed_hash": table.deal_seed.commitment if table.from_seed else None,
        "seed": table.seed if table.over and table.from_seed else None,
    }


def still_held(table: Table, seat: int | None) -> int | None:
    """A seat that was freed while a request was under way must not show that request the fresh deal."""
    return seat if seat is not None and seat in table.sitters else None


def readings(table: Table, side: int) -> list[dict[str, float | bool]]:
    return [clocks.reading(table, number) for number in (side, 1 - side)]


def presences(table: Table, side: int) -> list[bool]:
    return [table.is_present(number) for number in (side, 1 - side)]


def own_first(pair: Sequence[T], side: int) -> list[T]:
    return [pair[side], pair[1 - side]]


def legal_moves(table: Table, seat: int | None) -> list[Move]:
    return table.game.hand.legal_moves() if seat is not None and seat == table.turn else []


def notices(table: Table) -> list[str]:
    """What has been done to the table that its players did not do."""
    if bot := ratings.bot_that_forgot(table):
        why, counts = (" after a long wait", "rated only if it wins") if bot.kept_waiting else ("", "not rated")
        rating = f", so this game is {counts}" if table.rated else ""
        return [f"{table.names[play.BOT]} was restarted{why} and lost its memory of the play{rating}."]
    return [each.in_words(table.names) for each in table.interruptions]


def just_ended(table: Table) -> list[int]:
    """The numbers of the games that the last hand ended, in a match that goes on."""
    game = table.game
    if not table.length.hollywood:
        return [len(table.results)] if table.results and not game.hands else []
    columns = enumerate(game.score.columns, start=1)
    return [number for number, each in columns if each.score.over and each.places[-1] == len(game.hands) - 1]


def last_hand(table: Table) -> Hand | None:
    return replay(bytes.fromhex(table.last_hand["moves"]), table.rules) if table.last_hand else None


def waiting_for(table: Table, *, invites: bool = False) -> str:
    """Why nothing is happening, unless a player is thinking."""
    if not table.begun and not table.over:
        if len(table.sitters) == 2:
            return "Waiting for both players to be at the table."
        if table.match_id and table.sitters:
            return f"Waiting for {table.names[1 - min(table.sitters)]} to sit down."
        return "Waiting for your friend to sit down." if invites else "Waiting for both players to sit down."
    if table.turn is not None and table.turn in table.awaited:
        return f"Waiting for {table.names[table.turn]} to come back to the table. Their clock is stopped."
    if not table.hosted or table.turn != play.BOT or BotSeat.objects.running().filter(table=table).exists():
        return ""
    assert table.version is not None
    workers = Worker.objects.present().serving(Queue.Name.MATCHES)
    if not any(table.version.runtime in each.runtimes and not each.sandbox_problem for each in workers):
        return f"No worker that can run {table.version} is up. It will move when one is. Your clock is stopped."
    if queue.running() >= Worker.objects.slots(Queue.Name.MATCHES):
        return f"All the workers are busy. {table.version} will move when one is free. Your clock is stopped."
    return ""


def _view(table: Table, seat: int | None) -> dict[str, Any]:
    view, seated = table.game.view(seat or 0), seat is not None
    return {
        "phase": "over" if table.over else view.phase,
        "hand": [card.text for card in view.hand] if seated else [],
        "taken": _text(view.taken),
        "drawn": _text(view.drawn) if seated else None,
        "upcard": view.upcard.text,
        "top_discard": _text(view.top_discard),
        "discard_pile": [card.text for card in view.discard_pile],
        "stock_count": view.stock_count,
        "is_dealer": view.is_dealer,
        "knock_limit": view.knock_limit,
        "turn": view.turn,
        "history": [{"seat": who, "do": do, "card": _text(card)} for who, do, card in view.history],
    }


def _showdown(table: Table, side: int) -> dict[str, Any] | None:
    if (hand := last_hand(table)) is None or table.last_hand is None:
        return None
    scored = hand.score
    return {
        "game": table.last_hand["game"],
        "number": table.last_hand["number"],
        "outcome": scored.outcome.value,
        "knocker": _relative(hand.facts.knocker, side),
        "winner": _relative(scored.winner, side),
        "points": scored.points,
        "arithmetic": scored.arithmetic,
        "doubled": scored.doubled,
        "you": write_spread(hand.spread(side)),
        "opponent": write_spread(hand.spread(1 - side)),
        "history": [{"seat": who ^ side, "do": do, "card": _text(card)} for who, do, card in hand.history],
    }


def _move(move: Move) -> dict[str, str]:
    return {"do": move.do, **({"card": move.card.text} if move.card else {})}


def _text(card: Card | None) -> str | None:
    return card.text if card else None


def _relative(seat: int | None, side: int) -> int | None:
    return None if seat is None else seat ^ side
