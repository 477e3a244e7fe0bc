import hashlib
import json

import pytest

from upcard_kit.arena import blocks
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Terms
from upcard_kit.gin.game import Game
from upcard_kit.gin.hand import IllegalMove
from upcard_kit.gin.rules import PRESETS
from upcard_kit.gin.seeds import Seed
from upcard_kit.house import next_move

# Of every move of six games, recorded once. Published seeds must always give these.
DIGESTS = {
    "classic": "d207e80ebb3f6f14",
    "eaai": "2dd9e5c3960597fc",
    "modern": "2dd9e5c3960597fc",
    "traditional": "8171c757e2025d52",
    "straight": "c45c98449a23faa2",
    "oklahoma": "c9afc2ee81b5541c",
}


@pytest.mark.parametrize("preset", PRESETS)
def test_a_seed_gives_the_games_that_it_always_has(preset):
    terms = Terms((Contestant("simple"), Contestant("patient")), PRESETS[preset], Seed.from_text("first release"))
    games = blocks.play_block(terms, range(1, 7)).games
    assert hashlib.sha256(b"".join(moves for game in games for moves in game.moves)).hexdigest()[:16] == DIGESTS[preset]


@pytest.mark.parametrize("preset", ["traditional", "oklahoma"])
def test_a_game_that_is_stored_after_every_move_goes_as_one_that_is_not(preset):
    kept = Game(PRESETS[preset], "stored")
    stored = kept.to_dict()
    while not kept.over:
        loaded = Game.from_dict(json.loads(json.dumps(stored)))
        move = None if kept.hand.over else next_move("simple", kept.hand, kept.points)
        for game in (kept, loaded):
            game.play(move) if move else game.deal()
        assert (loaded.view(0), loaded.view(1), loaded.score) == (kept.view(0), kept.view(1), kept.score)
        stored = loaded.to_dict()
    assert Game.from_dict(stored).score.winner == kept.points.index(max(kept.points))


def test_twenty_cancelled_hands_in_a_row_draw_a_game_and_the_dealer_never_changes():
    game, dealers = Game(seed="stalled"), set()
    while not game.over:
        hand = game.deal() if game.hand.over else game.hand
        dealers.add(hand.dealer)
        game.play(hand.legal_moves()[1])
    assert len(game.hands) == 20
    assert dealers == {game.first_dealer}
    assert game.score.over
    assert game.score.winner is None
    with pytest.raises(IllegalMove, match="game is over"):
        game.deal()


def test_a_hand_in_play_cannot_be_dealt_away():
    with pytest.raises(IllegalMove, match="not over"):
        Game(seed="in play").deal()
