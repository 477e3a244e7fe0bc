"""Give every stored Python version a prelude under which the imports that it was written with still work.

Any of them may need it, as a module can also be named by a pickle or by a computed string. Their files are not touched.
"""

from django.db import migrations

PRELUDE = '''
import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

from upcard_kit.gin import scoring

MOVED = {
    "bots.kit": "upcard_kit",
    "bots.house": "upcard_kit.house",
    "games.gin": "upcard_kit.gin",
    "upcard_kit.loading": "upcard_kit.loader",
    "upcard_kit.gin.drawing": "upcard_kit.gin.html",
    "upcard_kit.house.orca.believing": "upcard_kit.house.orca.beliefs",
    "upcard_kit.house.orca.networks": "upcard_kit.house.networks",
    "upcard_kit.house.orca.outlook": "upcard_kit.house.orca.features",
    "upcard_kit.house.orca.reading": "upcard_kit.house.orca.history",
    "upcard_kit.house.orca.shapes": "upcard_kit.house.shapes",
    "upcard_kit.house.shark.reading": "upcard_kit.house.shark.beliefs",
    "upcard_kit.review.packing": "upcard_kit.review.storage",
    "upcard_kit.workbench.duelling": "upcard_kit.workbench.duels",
}
PARENTS = ("bots", "games")
FOLDER = os.getcwd()


def authors_own(name, path):
    places = [place for place in path if os.path.abspath(place).startswith(FOLDER)]
    return PathFinder.find_spec(name, places) if OWN_MODULES_FIRST else None


class Aliases:
    """Each old name is today's module itself, not a copy, so a class is the same class under both."""

    def find_spec(self, name, path=None, target=None):
        if name in PARENTS:
            spec = authors_own(name, sys.path) or ModuleSpec(name, None)
            if spec.submodule_search_locations is None:  # Even an author's bots.py must be able to hold `kit`.
                spec.submodule_search_locations = []
            return spec
        if name in MOVED:
            return authors_own(name, path) or ModuleSpec(name, self, loader_state=MOVED[name])
        parent, _, child = name.rpartition(".")
        real = getattr(sys.modules.get(parent), "__name__", parent)
        if real != parent and real.partition(".")[0] == "upcard_kit":
            return ModuleSpec(name, self, loader_state=f"{real}.{child}")
        return None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        real = import_module(module.__spec__.loader_state)
        if module.__name__ == "upcard_kit.house.orca.networks":  # Its `trained` took the orca's weights by default.
            weights = import_module("upcard_kit.house.orca.options").WEIGHTS
            module.Floats, module.Network, module.WEIGHTS = real.Floats, real.Network, weights
            module.trained = lambda name, weights=weights: real.trained(name, weights)
        else:
            sys.modules[module.__name__] = real


sys.meta_path.insert(0, Aliases())
scoring.Line = scoring.ScoreLine

# The loader would register an entry called bots.py as `bots`, which could then hold no `kit`.
if (stem := os.path.basename(entry).removesuffix(".py")) in PARENTS:
    parent = sys.modules[stem] = ModuleType(stem)
    parent.__path__ = []
    parent.__getattr__ = lambda name: getattr(sys.modules["upcard_bot"], name)
'''


def give_preludes(apps, schema_editor):
    """A version with nothing in `plays` was written when `bots` and `games` were always Upcard's, never the author's."""
    stored = apps.get_model("bots", "Version").objects.filter(runtime="python", file__isnull=False)
    for own_first, versions in ((False, stored.filter(plays="")), (True, stored.exclude(plays=""))):
        if versions.exists():
            source = f"OWN_MODULES_FIRST = {own_first}\n{PRELUDE}"
            versions.update(prelude=apps.get_model("bots", "Prelude").objects.create(source=source))


class Migration(migrations.Migration):
    dependencies = [("bots", "0013_preludes")]

    operations = [migrations.RunPython(give_preludes, migrations.RunPython.noop)]
