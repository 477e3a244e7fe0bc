"""What the referee writes to a program."""

import json
import sys

import pytest

from tests.kit.sources import PROGRAMS, source
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.process import BotProcess
from upcard_kit.arena.programs import Command
from upcard_kit.arena.referee import Terms
from upcard_kit.arena.tables import MultiTableReferee
from upcard_kit.gin.packing import replay, replay_steps
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed

RULES, SEED = Rules(opening="offer", target=60), Seed.from_text("briefings")


def referee_for(bot):
    return MultiTableReferee(Terms((bot, Contestant("simple")), RULES, SEED))


def news_by_seed(lines):
    """Sort the news into games, as docs/protocol.md tells a bot to."""
    games, at_table, table = {}, {}, 0
    for message in map(json.loads, lines):
        match message:
            case {"type": "table" | "over"}:
                table = message.get("number", 0)
            case {"type": "game", "seed": seed}:
                at_table[table] = games[seed] = []
            case {"type": "deal", "hand": cards}:
                at_table[table].append(cards)
            case {"type": "opponent", "do": do}:
                at_table[table].append((do, message.get("card")))
            case {"type": "result", "points": points}:
                at_table[table].append(points)
    return games


def news_of(game):
    for moves in game.moves:
        yield [card.text for card in next(replay_steps(moves, RULES)).cards(0)]
        hand = replay(moves, RULES)
        yield from ((do, card and card.text) for seat, do, card in hand.history if seat == 1)
        yield hand.score.points


def test_a_program_is_told_every_deal_opposing_move_and_result_at_its_own_table(tmp_path):
    command = Command([sys.executable, "-S", str(PROGRAMS / "listener.py"), str(tmp_path / "heard")])
    with referee_for(Contestant(command, sandboxed=False)) as referee:
        games = [*referee.play_games([1]), *referee.play_games([3, 5, 7])]
    heard = news_by_seed((tmp_path / "heard").read_text().splitlines())
    assert not any(game.forfeit for game in games)
    assert heard == {SEED.for_bot(game.number, 0): list(news_of(game)) for game in games}


@pytest.mark.needs("sandbox")
def test_a_python_bot_is_sent_one_line_for_each_deal_and_decision(contestant, monkeypatch):
    sent, send = [], BotProcess.send
    with referee_for(contestant(source())) as referee:
        referee.play_game(1)
        monkeypatch.setattr(BotProcess, "send", lambda process, data: sent.append(data) or send(process, data))
        game = referee.play_game(3)
    steps = [(hand.to_move, hand.phase) for moves in game.moves for hand in replay_steps(moves, RULES)]
    decisions = sum(seat == 0 and phase not in ("stock", "over") for seat, phase in steps)
    assert len(sent) == decisions + len(["sync"])
    assert b"".join(sent).count(b"\n") == len(game.hands) + decisions + len(["game", "sync"])
