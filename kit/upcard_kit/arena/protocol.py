"""The lines that pass between the referee and a bot. docs/protocol.md is their specification.

Most messages name one card and no more, so each is spelt once, here, and looked up during play.
"""

import json
import reprlib
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from upcard_kit.arena.faults import BotFault
from upcard_kit.gin.cards import DECK, Card, CardError, cards_in
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.moves import LOGGED, Action, Move
from upcard_kit.gin.notation import NotationError, read_move, write_spread
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.view import ME

VERSION = 1
MAX_TABLES = 50

_LISTS_IN_A_VIEW = (
    "hand", "discard_pile", "opponent_took", "opponent_passed", "opponent_discarded", "opponent_holds", "unseen",
)  # fmt: skip
_encode = json.JSONEncoder(separators=(",", ":")).encode


class Greeting(NamedTuple):
    """What a bot asked for in its answer to `hello`."""

    results: bool = False
    view: bool = False
    tables: int = 1
    packed: bool = False
    """Whether it is the kit's own runner, which reads `upcard_kit.packed_views`."""


def message(kind: str, **fields: object) -> bytes:
    return _encode({"type": kind, **fields}).encode() + b"\n"


def _move(do: Action, card: Card | None) -> dict[str, str]:
    return {"do": do, "card": card.text} if card else {"do": do}


SYNC = message("sync")
TABLE = [message("table", number=number) for number in range(MAX_TABLES)]
OVER = message("over")
OPPONENT = [message("opponent", **_move(do, card)) for do, card, _ in LOGGED]
"""The news of each move of the opponent, indexed by the move's code in a hand's log."""
OFFER = [message("offer", card=card.text) for card in DECK]
DRAW = [message("draw", card=card.text) for card in DECK]
DREW = [message("discard", card=card.text, source="stock") for card in DECK]
TOOK = [message("discard", card=card.text, source="pile") for card in DECK]


def hello(rules: Rules, parameters: Mapping[str, object]) -> bytes:
    return message(
        "hello", protocol=VERSION, rules=rules.to_dict(), **({"parameters": parameters} if parameters else {})
    )


def deal(hand: Hand, seat: int, scores: tuple[int, int], time_left: float) -> bytes:
    return message(
        "deal",
        hand=[card.text for card in cards_in(hand.held[seat])],
        upcard=hand.upcard.text,
        dealer=hand.dealer == seat,
        knock_limit=hand.knock_limit,
        scores=scores,
        time_left=round(time_left, 3),
    )


def with_view(question: bytes, hand: Hand, scores: tuple[int, int], time_left: float) -> bytes:
    """Add to a question all that the player to move knows, under the names that a `View` uses."""
    view = hand.view(hand.to_move, scores)
    fields = {
        "phase": view.phase,
        **{name: [card.text for card in getattr(view, name)] for name in _LISTS_IN_A_VIEW},
        **{name: (card := getattr(view, name)) and card.text for name in ("top_discard", "upcard", "taken", "drawn")},
        **{name: getattr(view, name) for name in ("turn", "stock_count", "is_dealer", "scores", "knock_limit")},
        "history": [{"by": "you" if seat == ME else "opponent", **_move(do, card)} for seat, do, card in view.history],
        "legal_moves": [_move(do, card) for do, card, _ in hand.legal_moves()],
        "rules": view.rules.to_dict(),
        "time_left": round(time_left, 3),
    }
    return _encode(json.loads(question) | {"view": fields}).encode() + b"\n"


def result(hand: Hand, seat: int, scores: tuple[int, int], **more: object) -> bytes:
    score, who = hand.score, {seat: "you", 1 - seat: "opponent", None: None}
    return message(
        "result",
        outcome=score.outcome,
        knocker=who[hand.facts.knocker],
        winner=who[score.winner],
        points=score.points,
        you=write_spread(hand.spread(seat)),
        opponent=write_spread(hand.spread(1 - seat)),
        scores=scores,
        **more,
    )


def read_reply(line: bytes) -> dict[str, Any]:
    try:
        reply = json.loads(line)
    except (ValueError, RecursionError):
        reply = None
    if not isinstance(reply, dict):
        raise BotFault(
            f"Your bot answered {_shown(line)}, which is not a JSON object. "
            "Standard output is for replies; log to standard error."
        )
    return reply


def read_greeting(line: bytes, parameters: Mapping[str, object]) -> Greeting:
    """Check the answer to `hello`, and that the bot has these parameters if it lists its own."""
    reply = read_reply(line)
    if reply.get("protocol") != VERSION:
        raise BotFault(f'Your bot answered hello with {_shown(line)}. It must be {{"protocol": {VERSION}}}.')
    if isinstance(own := reply.get("parameters"), list) and (unknown := [key for key in parameters if key not in own]):
        raise BotFault(f"Your bot has no parameter {unknown[0]}. It has {', '.join(map(str, own))[:300] or 'none'}.")
    tables = min(max(reply["tables"], 1), MAX_TABLES) if type(reply.get("tables")) is int else 1
    view = reply.get("view")
    return Greeting(reply.get("results") is not False, view is True, tables, packed=view == "packed")


@lru_cache(maxsize=512)
def read_answer(line: bytes) -> Move:
    try:
        return read_move(read_reply(line))
    except (NotationError, CardError) as error:
        raise BotFault(f"Your bot answered {_shown(line)}, which is not a move. {error}") from None


def _shown(line: bytes) -> str:
    brief = reprlib.Repr()
    brief.maxstring = 120
    return brief.repr(line.decode(errors="replace"))
