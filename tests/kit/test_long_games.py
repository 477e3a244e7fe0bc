"""Whatever goes through a long game scores each of its hands a few times, and not once more for every later hand."""

import json
from functools import cache

import pytest

from tests.support.calls import calls_to
from tests.support.commands import kit_command
from upcard_kit import Game, Rules, read_hands
from upcard_kit.arena import transcripts
from upcard_kit.gin.packing import pack
from upcard_kit.gin.scoring import score_hand
from upcard_kit.house import next_move
from upcard_kit.review import games
from upcard_kit.review.hands import HandReview, Step

RULES = Rules(target=1000)
SHORT, LONG = 10, 40
VARIANTS = {"ordinary": {}, "hollywood": {"hollywood": True}, "so many hands": {"hand_limit": 99}}


@cache
def played(variant, hands):
    game, moves = Game(RULES, "long", **VARIANTS[variant]), []
    for _ in range(hands):
        hand = game.deal() if game.hand.over else game.hand
        while not hand.over:
            game.play(next_move("simple", hand))
        moves.append(pack(hand))
    return game, moves


def load(game, moves, file):
    assert Game.from_dict(game.to_dict()).points == game.points


def verify(game, moves, file):
    assert "Verified" in kit_command("verify", file).out


def export(game, moves, file):
    assert len(list(read_hands(file))) == len(moves)


def review(game, moves, file):
    terms = games.Terms(game.rules, game.hollywood, game.hand_limit)
    assert len(list(games.review_game(1, game.hands, dict(enumerate(moves, 1)), terms))) == len(moves)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("read", [load, verify, export, review])
def test_the_work_grows_in_step_with_the_hands(read, variant, tmp_path, monkeypatch):
    blank = Step(*[None] * len(Step._fields))
    monkeypatch.setattr(games, "review_hand", lambda hand, rules: HandReview(hand, 0, [blank]))

    def scorings_a_hand(hands):
        game, moves = played(variant, hands)
        dealer, file = transcripts.Dealer(RULES, game.seed, game.hollywood, game.hand_limit), tmp_path / "match.jsonl"
        lines = transcripts.table_lines(["Ann", "Bob"], dealer, [transcripts.TableGame(game, moves)])
        file.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
        return calls_to(score_hand, lambda: read(game, moves, file)) / hands

    assert scorings_a_hand(LONG) < 1.3 * scorings_a_hand(SHORT)
