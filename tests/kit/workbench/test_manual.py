import re

import pytest

from tests.support.site import CHECKOUT
from upcard_kit import PolicyBot, duel
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.trials import try_out
from upcard_kit.gin.rules import PRESETS

PAGES = [(CHECKOUT / "docs" / name).read_text() for name in ("workbench.md", "training.md")]
TUTORIAL = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/bots.md").read_text(), re.DOTALL)
EXAMPLES = re.findall(r"```python\n(.*?)```", "".join(PAGES), re.DOTALL)


@pytest.mark.parametrize("code", EXAMPLES, ids=lambda code: code[:40])
def test_each_example_runs(code):
    exec(code, names := {})
    for name, value in names.items():
        if name.startswith("test_"):
            value()
        elif name == "Mine" and issubclass(value, PolicyBot):
            assert duel(value, "house:random", games=2, seed=1).faults == []


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize("code", TUTORIAL, ids=lambda code: re.search(r"class (\w+)", code)[1])
def test_each_bot_in_the_tutorial_plays(contestant, code):
    trial = try_out(contestant(code), PRESETS["classic"], Limits(), bool)
    assert trial.problem == ""
    assert trial.hands >= 3


def test_the_manual_has_examples_to_run():
    assert EXAMPLES
    assert TUTORIAL
