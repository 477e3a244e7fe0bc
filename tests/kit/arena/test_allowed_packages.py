"""Packages beyond NumPy, in the real sandbox, and a requirements.txt that asks for them."""

import numpy as np
import pytest

from tests.kit.sources import source, zipped
from upcard_kit.arena import blocks
from upcard_kit.arena.allowed_packages import SETTING, allowed_packages
from upcard_kit.arena.faults import PackageError
from upcard_kit.arena.packaging import requirements
from upcard_kit.arena.packaging.packages import Upload, pack
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Referee, Terms
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed
from upcard_kit.policy import ACTIONS, OBSERVATION_SIZE

TRAINED = """
import onnxruntime
from upcard_kit import PolicyBot

MODEL = onnxruntime.InferenceSession("model.onnx")

class Trained(PolicyBot):
    tables = 25

    def policy(self, observations, masks):
        scores = MODEL.run(None, {"observations": observations})[0]
        assert (scores[:, :52] == observations[:, :52] - observations[:, 52:104]).all()
        return scores
"""


def message(*fields):
    """A protocol buffer, from pairs of a field's number and its value."""

    def varint(number):
        return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)

    return b"".join(
        varint(field << 3) + varint(value)
        if isinstance(value, int)
        else varint(field << 3 | 2) + varint(len(value)) + value
        for field, value in fields
    )


def tiny_model():
    """One matrix product, which knocks when it can and sheds a card that is not melded."""
    weights = np.zeros((OBSERVATION_SIZE, len(ACTIONS)), "<f4")
    weights[:52, :52], weights[52:104, :52], weights[:52, 52:104] = np.eye(52), -np.eye(52), 9 * np.eye(52)
    weights[:52, 105] = 1
    floats = message((1, message((1, 1))))
    graph = message(
        (1, message((1, b"observations"), (1, b"weights"), (2, b"scores"), (4, b"MatMul"))),
        (2, b"tiny"),
        (5, message((1, OBSERVATION_SIZE), (1, len(ACTIONS)), (2, 1), (8, b"weights"), (9, weights.tobytes()))),
        (11, message((1, b"observations"), (2, floats))),
        (12, message((1, b"scores"), (2, floats))),
    )
    return message((1, 8), (7, graph), (8, message((2, 17))))


def terms(bot):
    return Terms((bot, Contestant("simple")), Rules(target=20), Seed.from_text("offers"))


def first_game(bot):
    with Referee(terms(bot)) as referee:
        return referee.play_game(1)


@pytest.mark.needs("sandbox")
def test_a_bot_runs_its_model_with_onnx_runtime_in_the_sandbox(contestant):
    bot = contestant(zipped({"bot.py": TRAINED, "model.onnx": tiny_model()}), "bot.zip")
    played = blocks.play_block(terms(bot), range(1, 7))
    assert [game.forfeit for game in played.games] == [None] * 6
    assert played.tally.hands >= 6


@pytest.mark.needs("sandbox")
def test_a_package_can_be_imported_only_once_it_is_offered_by_name(contestant, monkeypatch):
    top = """
    import markdown_it, mdurl, typing_extensions, importlib.metadata, importlib.util
    assert importlib.metadata.version("markdown-it-py") and not importlib.util.find_spec("django")
    """
    bot = contestant(source(top=top))
    assert "No module named 'markdown_it'" in first_game(bot).forfeit.reason
    monkeypatch.setenv(SETTING, "Markdown_It_Py, typing-extensions no-such-thing upcard")
    assert first_game(bot).forfeit is None
    assert allowed_packages().missing == ["no-such-thing"]
    assert "upcard" not in allowed_packages().versions


def test_without_the_sandbox_a_bot_has_its_authors_environment(contestant, monkeypatch, tmp_path):
    (tmp_path / "my_tools.py").write_text("")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", ".")
    monkeypatch.setenv("MY_SETTING", "on")
    top = "import os, mdurl, my_tools\nassert os.environ['MY_SETTING'] == 'on'"
    assert first_game(contestant(source(top=top), sandboxed=False)).forfeit is None


def unmet(text):
    files = {"mine/bot.py": source(), "mine/requirements.txt": text, "mine/sorted_things/__init__.py": ""}
    return requirements.unmet(pack(Upload("bot.zip", zipped(files))).requirements, {"numpy": "2.4.6"}, "this site")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Mine\r\nNumPy >= 2  # arrays\r\n".encode("utf-16"),
        "\ufeffnumpy==2.4.6 \\\n    --hash=sha256:00\n--index-url https://example.org/simple",
        "upcard-kit\nhttps://gin.example.org/bots/kit/upcard_kit-1.0.zip\nsorted-things==1",
        "pywin32; python_version < '3'",
    ],
)
def test_requirements_that_are_met_pass(text):
    assert unmet(text) == ""


@pytest.mark.parametrize(
    "line", ["torch", "numpy<2", "-r more.txt", "git+https://example.org/x", "numpy ==", "upcard-x"]
)
def test_a_requirement_that_is_not_offered_is_named_beside_what_is(line):
    said = unmet(f"numpy\n{line}\n")
    assert f"asks for {line}, which this site does not offer" in said
    assert "numpy 2.4.6" in said


def test_requirements_have_a_limit():
    with pytest.raises(PackageError, match="more than 256 KB"):
        unmet("numpy\n" * 50_000)
