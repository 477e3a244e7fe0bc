import re

import pytest

from tests.support.site import CHECKOUT
from upcard_kit import PolicyBot, duel

PAGES = [(CHECKOUT / "docs" / name).read_text() for name in ("workbench.md", "training.md")]


@pytest.mark.parametrize(
    "code", re.findall(r"```python\n(.*?)```", "".join(PAGES), re.DOTALL), ids=lambda code: code[:40]
)
def test_each_example_runs(code):
    exec(code, names := {})
    for name, value in names.items():
        if name.startswith("test_"):
            value()
        elif name == "Mine" and issubclass(value, PolicyBot):
            assert duel(value, "house:random", games=2, seed=1).faults == []
