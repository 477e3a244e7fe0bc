import json
import subprocess
import sys

import pytest

from tests.kit.sources import source
from upcard_kit import create, load_bot
from upcard_kit.arena.blocks import play_block
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Referee, Terms
from upcard_kit.bot import choose_move
from upcard_kit.gin.packing import replay_steps
from upcard_kit.gin.rules import PRESETS
from upcard_kit.gin.seeds import Seed

WITNESS = """
from upcard_kit.house.simple import Simple

def witness(name):
    def method(self, view):
        self.note(repr(view._replace(deadline=0)._asdict().values()))
        return getattr(Simple, name)(self, view)
    return method

class Witness(Simple):
    note = print
    start_hand, take_discard, discard, knock = map(witness, ["start_hand", "take_discard", "discard", "knock"])
"""


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize("preset", PRESETS)
def test_a_sandboxed_bot_sees_what_the_engine_shows_field_by_field(contestant, preset):
    terms = Terms((contestant(WITNESS), Contestant("simple")), PRESETS[preset]._replace(target=25), Seed.from_text("v"))
    with Referee(terms) as referee:
        game = referee.play_game(1)
    exec(WITNESS, names := {})
    local, shown = create(names["Witness"], terms.seed.for_bot(1, 0)), []
    local.note = shown.append
    for moves, line in zip(game.moves, [None, *game.score(terms.rules).lines], strict=False):
        for hand in replay_steps(moves, terms.rules):
            view = hand.view(0, line.totals if line else (0, 0))
            if not hand.log:
                local.start_hand(view)
            if hand.to_move == 0 and not hand.over:
                choose_move(local, view)
    seen = "".join(text for _, _, text in game.logs[0]).splitlines()
    assert game.forfeit is None
    assert len(seen) > 10
    assert seen == shown


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize("tables", [1, 3])
def test_a_sandboxed_bot_gets_the_results_that_it_would_get_in_process(contestant, tmp_path, capsys, tables):
    code = source(more=f"tables = {tables}\ndef end_hand(self, result):\n    print(self.seed, result)")
    (tmp_path / "bot.py").write_text(code)

    def play(bot):
        terms = Terms((bot, Contestant("simple")), PRESETS["modern"]._replace(target=30), Seed.from_text("r"))
        return play_block(terms, range(1, 9)).games

    seen = "".join(text for game in play(contestant(code)) for _, _, text in game.logs[0]).splitlines()
    play(Contestant(load_bot(tmp_path / "bot.py")))
    assert len(seen) > 8
    assert sorted(seen) == sorted(capsys.readouterr().out.splitlines())


def test_the_runner_ignores_news_that_it_does_not_know(tmp_path):
    (tmp_path / "bot.py").write_text(source())
    news = [{"type": "hello", "rules": {}}, {"type": "weather"}, {"type": "bot"}, {"type": "_choose"}, {"type": "sync"}]
    done = subprocess.run(
        [sys.executable, "-c", "from upcard_kit.runner import main; main('bot.py')"],
        input="".join(f"{json.dumps(message)}\n" for message in news),
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.stdout.splitlines()[1:] == ["{}"]
    assert done.stderr == ""
