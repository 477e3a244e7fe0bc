"""The global generators, as a bot meets them in the sandbox. `arena/test_tables.py` covers several tables."""

from random import Random

import numpy as np
import pytest

from tests.kit.sources import source
from upcard_kit import Rules, duel
from upcard_kit.arena.blocks import play_block
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Referee, Terms
from upcard_kit.gin.seeds import Seed
from upcard_kit.house.simple import Simple
from upcard_kit.starters import starter

SEED = Seed.from_text("generators")
BOTS_SEED = SEED.for_bot(1, 0)
sandboxed = pytest.mark.needs("sandbox")


def first_printed(bot):
    with Referee(Terms((bot, Contestant("simple")), Rules(target=1), SEED)) as referee:
        game = referee.play_game(1)
    assert game.forfeit is None
    return game.logs[0][0][2].splitlines()[0]


@sandboxed
def test_random_is_seeded_for_the_game(contestant):
    bot = contestant(source("import random; print(random.random())"))
    assert float(first_printed(bot)) == Random(BOTS_SEED).random()


@sandboxed
@pytest.mark.parametrize("top", ["", "import numpy", "import numpy.random"])
def test_numpys_generator_is_seeded_for_the_game_whenever_it_is_imported(contestant, top):
    """This fails if NumPy ever makes its global generator where the import hook does not see it."""
    bot = contestant(source("import numpy; print(numpy.random.rand())", top=top))
    assert float(first_printed(bot)) == np.random.RandomState(BOTS_SEED % 2**32).rand()


@sandboxed
def test_numbers_generated_at_import_are_the_same_in_every_process(contestant):
    bot = contestant(source(top="import numpy, random\nprint(random.random(), numpy.random.rand())"))
    assert first_printed(bot) == f"{Random(0).random()} {np.random.RandomState(0).rand()}"


@sandboxed
def test_numpy_is_not_loaded_for_a_bot_that_does_not_use_it(contestant):
    bot = contestant(source("print('numpy' in sys.modules)", top="import sys", more="tables = 4"))
    assert first_printed(bot) == "False"


@pytest.mark.parametrize(
    ("code", "swaps"),
    [
        (starter("python").decode(), False),
        (source("self.random.random()", top="import math\nfrom upcard_kit.house.simple import Simple"), False),
        (source(top="from random import choice"), True),
        (source(top="import statistics"), True),
        (source(top="exec('')"), True),
    ],
    ids=["the starter", "its own generator", "random", "another module", "exec"],
)
@sandboxed
def test_only_a_bot_that_could_reach_the_generators_pays_for_swapping_them(contestant, code, swaps):
    # The spy is written so that it neither names the module nor imports anything new.
    spy = """
import sys
module = sys.modules["ran" "dom"]
module.getstate = lambda getstate=module.getstate: print("swapped") or getstate()
"""
    bot = contestant(code.replace("class Mine(Bot):", "class Mine(Bot):\n    tables = 4") + spy)
    played = play_block(Terms((bot, Contestant("simple")), Rules(target=20), SEED), range(1, 9))
    assert not any(game.forfeit for game in played.games)
    assert ("swapped" in str([game.logs for game in played.games])) == swaps


def test_a_class_in_this_process_has_numpys_generator_seeded_too():
    numbers = []

    class Noisy(Simple):
        def start_hand(self, view):
            numbers.append(np.random.rand())

    duel(Noisy, "house:simple", games=2, seed="generators")
    assert numbers[0] == np.random.RandomState(BOTS_SEED % 2**32).rand()
