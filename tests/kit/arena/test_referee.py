import json
from collections import Counter
from pathlib import Path

import pytest

from tests.kit.sources import source
from upcard_kit.arena import blocks, duels
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Referee, Terms
from upcard_kit.gin.packing import replay, replay_steps
from upcard_kit.gin.rules import PRESETS
from upcard_kit.gin.scoring import score_hand
from upcard_kit.gin.seeds import Seed
from upcard_kit.house import simple

SEED = Seed.from_text("tests")
SIMPLE = Contestant("simple")
sandboxed = pytest.mark.needs("sandbox")


def block(a, b=SIMPLE, games=2, rules="classic"):
    return blocks.play_block(Terms((a, b), PRESETS[rules], SEED), range(1, games + 1))


@pytest.mark.parametrize(
    ("rules", "turns", "gin", "undercut", "points"),
    [("classic", 12.81, 2.05, 4.57, 16.08), ("eaai", 12.54, 2.11, 4.55, 16.26)],
)
@pytest.mark.slow
def test_simple_against_itself_gives_the_known_figures(rules, turns, gin, undercut, points):
    """Each tolerance is about four standard errors at this many hands."""
    games = block(SIMPLE, games=2000, rules=rules).games[::2]
    hands = [replay(moves, PRESETS[rules]) for game in games for moves in game.moves]
    outcomes = Counter(hand.score.outcome for hand in hands)
    assert sum(hand.turns for hand in hands) / len(hands) == pytest.approx(turns, abs=0.25)
    assert sum(hand.score.points for hand in hands) / len(hands) == pytest.approx(points, abs=0.55)
    assert 100 * outcomes["gin"] / len(hands) == pytest.approx(gin, abs=0.55)
    assert 100 * outcomes["undercut"] / len(hands) == pytest.approx(undercut, abs=0.85)


@pytest.mark.parametrize("rules", PRESETS)
def test_the_two_legs_have_the_same_deals_with_the_seats_swapped(rules):
    def dealt_by(seat, game):
        hands = [replay(moves, PRESETS[rules]) for moves in game.moves]
        return [hand.deal for hand in hands if hand.dealer == seat]

    games = block(Contestant("patient"), games=20, rules=rules).games
    shared = {0: [], 1: []}
    for first, second in zip(games[::2], games[1::2], strict=True):
        assert first.first_dealer != second.first_dealer
        for seat in (0, 1):
            ours, theirs = dealt_by(seat, first), dealt_by(1 - seat, second)
            both = min(len(ours), len(theirs))  # One leg may end before the other.
            assert ours[:both] == theirs[:both]
            shared[seat] += ours[:both]
    assert min(map(len, shared.values())) >= 15
    assert len({*shared[0], *shared[1]}) == len(shared[0]) + len(shared[1])


def test_a_published_seed_deals_as_it_always_has():
    assert SEED.commitment[:16] == "db2ef6eaadc96faf"
    assert " ".join(map(str, SEED.deal(1, 0, 0).first_hand)) == "3C JH 3H QC KD 8S 4D TC 3D TH"


def test_the_blocks_are_the_same_whatever_the_jobs():
    terms = Terms((Contestant("random"), SIMPLE), PRESETS["classic"], SEED)
    alone = list(duels.play(terms, 12, 4, jobs=1))
    assert [len(played.games) for played in alone] == [4, 4, 4]
    assert list(duels.play(terms, 12, 4, jobs=2)) == alone


@sandboxed
@pytest.mark.parametrize("rules", ["classic", "oklahoma"])
def test_a_bot_plays_the_same_in_the_sandbox_as_in_the_house(contestant, rules):
    upload = contestant(Path(simple.__file__).read_text())
    assert block(upload, upload, 6, rules) == block(SIMPLE, SIMPLE, 6, rules)


@sandboxed
def test_a_bot_is_shown_what_its_seat_sees_and_its_log_is_kept_by_move(contestant):
    telling = """
        print(json.dumps([str(getattr(view, name)) for name in
              ("hand", "discard_pile", "opponent_took", "opponent_passed", "stock_count", "unseen", "history")]))
    """
    game = block(contestant(source(telling, top="import json")), rules="eaai").games[0]
    assert len(game.logs[0]) > 20
    for number, made, text in game.logs[0]:
        view = next(h for h in replay_steps(game.moves[number - 1], PRESETS["eaai"]) if len(h.log) == made).view(0)
        names = ("hand", "discard_pile", "opponent_took", "opponent_passed", "stock_count", "unseen", "history")
        assert json.loads(text) == [str(getattr(view, name)) for name in names]


@sandboxed
def test_hooks_see_each_hand_and_one_instance_lives_for_one_leg(contestant):
    hooks = """
        hands = 0
        def start_hand(self, view):
            self.hands += 1
            print("start", self.hands)
        def end_hand(self, result):
            print("end", result.points, len(result.opponent.cards))
    """
    for game in block(contestant(source(more=hooks))).games:
        lines = [(hand, line) for hand, _, text in game.logs[0] for line in text.splitlines()]
        scores = [score_hand(facts, PRESETS["classic"]).points for facts in game.hands]
        assert len(scores) >= 3
        assert lines == [(n, text) for n, points in enumerate(scores, 1) for text in (f"start {n}", f"end {points} 10")]


@sandboxed
def test_declared_melds_stand_and_a_wrong_one_is_a_fault(contestant):
    declaring = "def declare_melds(self, view): return {}"
    played = block(
        contestant(source(top="from upcard_kit import arrange", more=declaring.format("arrange(view.hand).melds")))
    )
    assert any(replay(moves, PRESETS["classic"]).declared for moves in played.games[0].moves)
    forfeit = block(contestant(source(more=declaring.format('[["QS", "KS", "AS"]]')))).games[0].forfeit
    assert "is not a meld" in forfeit.reason


@sandboxed
def test_a_fault_forfeits_one_game_and_the_next_starts_afresh(contestant):
    once = f"if self.seed == {SEED.for_bot(1, 0)}: raise ValueError('on purpose')"
    played = block(contestant(source(once)), games=4)
    assert [bool(game.forfeit) for game in played.games] == [True, False, False, False]
    assert played.games[0].forfeit.reason.startswith("Hand 1, turn")
    assert played.games[0].score(PRESETS["classic"]).totals == (0, 100)
    assert 'File "bot.py", line 7' in played.games[0].logs[0][-1][2]


@sandboxed
def test_three_faults_in_a_row_forfeit_the_rest_of_the_match(contestant):
    terms = Terms((SIMPLE, contestant(source("1 / 0"))), PRESETS["classic"], SEED)
    games = [game for played in duels.play(terms, 12, 6, jobs=1) for game in played.games]
    assert [game.forfeit.seat for game in games] == [1] * 12
    assert sum(game.forfeit.reason == blocks.GAVE_UP for game in games) == 9


@sandboxed
def test_twenty_cancelled_hands_in_a_row_end_a_game(contestant):
    stubborn = contestant(source("return True", more="def knock(self, view): return False"))
    with Referee(Terms((stubborn, stubborn), PRESETS["classic"], SEED)) as referee:
        game = referee.play_game(1)
    assert len(game.hands) == 20
    assert game.stopped
    assert game.score(PRESETS["classic"]).winner is None
