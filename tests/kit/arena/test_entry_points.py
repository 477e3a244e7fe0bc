"""Which file and class play."""

import subprocess

import pytest

from tests.kit.arena.test_eaai import ENTRY, framework
from tests.kit.sources import source, zipped
from upcard_kit.arena.faults import EntryNeeded, PackageError
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.packaging.packages import Upload, pack
from upcard_kit.arena.trials import try_out
from upcard_kit.gin.rules import Rules

BASE = source("print(type(self).__name__)").replace("Mine", "Base")
IMPROVED = "from base import Base\nclass Improved(Base): pass"
JAVA = "package my; class Helper {} class Bot { public static void main(String[] a) {} }"
JAR = zipped({"META-INF/MANIFEST.MF": "Main-Class: org.exam\r\n ple.Tool\r\n"})

PYTHON = {
    "a subclass": ({"bot.py": IMPROVED}, "class Improved in bot.py"),
    "by its module": ({"main.py": "import base\nclass Improved(\n  base.Base,\n): pass"}, "class Improved in main.py"),
    "by an alias": ({"bot.py": "from base import Base as B\nclass Improved(B): pass"}, "class Improved in bot.py"),
    "of the same name": ({"bot.py": "import base\nclass Base(base.Base): pass"}, "class Base in bot.py"),
    "saved as UTF-16": ({"bot.py": IMPROVED.encode("utf-16")}, "class Improved in bot.py"),
    "imported": ({"new.py": IMPROVED, "bot.py": "from new import (Base,\n Improved)"}, "class Improved in bot.py"),
    "imported by a star": ({"new.py": IMPROVED, "bot.py": "from new import *"}, "class Improved in bot.py"),
    "with a driver": ({"bot.py": IMPROVED, "main.py": "from bot import Improved"}, "class Improved in bot.py"),
    "with a script": ({"main.py": "print('training')"}, "class Base in base.py"),
    "with a test": ({"test_it.py": "from base import Base"}, "class Base in base.py"),
    "with an example": ({"notes.py": '"""\nclass Example(Bot):\n"""\n# class No(Bot):'}, "class Base in base.py"),
    "with an old one": ({"bot.py": IMPROVED, "old/bot.py": BASE}, "class Improved in bot.py"),
    "with a viewer": ({"site/index.js": ""}, "class Base in base.py"),
}


def packed(files, entry=""):
    return pack(Upload("a.zip", zipped(files)), entry)


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize(("files", "plays"), PYTHON.values(), ids=PYTHON)
def test_the_class_that_is_named_is_the_one_that_plays(contestant, files, plays):
    files = {"base.py": BASE, **files}
    assert packed(files).plays == plays
    assert set(try_out(contestant(zipped(files), "a.zip"), Rules(), Limits(), bool).log.split()) == {plays.split()[1]}


@pytest.mark.parametrize(
    ("files", "plays"),
    [
        ({"src/base.py": BASE, "src/bot.py": IMPROVED, "README": ""}, "class Improved in src/bot.py"),
        (
            {"a.py": "from upcard_kit.house.shark import Shark\nclass Mine(Shark): pass", "b.py": ""},
            "class Mine in a.py",
        ),
        ({"bot.py": "Mine = make()", "tools.py": ""}, "the Bot subclass in bot.py"),
        ({"base.py": BASE, "bot.py": f"# Mine\n{IMPROVED}".replace("\n", "\r")}, "class Improved in bot.py"),
        ({"index.js": "", "cards.js": ""}, "index.js"),
        ({"mine.js": "", "lib/index.js": "", "node_modules/bot.js": ""}, "mine.js"),
        ({"Bot.java": JAVA, "tool.jar": JAR}, "class my.Bot in Bot.java"),
        ({"Mine.java": JAVA.replace("Bot", "Mine"), "lib/tool.jar": JAR}, "class my.Mine in Mine.java"),
        ({"tool.jar": JAR, "notes": ""}, "class org.example.Tool in tool.jar"),
        ({"A.java": ENTRY, "main.py": "train()", **framework()}, "class Teller in A.java"),
    ],
)
def test_the_documented_rule_picks_the_program(files, plays):
    assert packed(files).plays == plays


@pytest.mark.parametrize(
    ("files", "choices"),
    [
        ({"base.py": BASE, "improved.py": IMPROVED}, ["base.py", "improved.py"]),
        ({"base.py": BASE, "new/improved.py": IMPROVED}, ["base.py", "new/improved.py"]),
        ({"base.py": BASE, "bot.py": "Mine = make()"}, ["bot.py", "base.py"]),
        ({"bot.py": BASE, "main.py": BASE}, ["bot.py", "main.py"]),
        ({"bot.py": BASE, "index.js": ""}, ["bot.py", "index.js"]),
        ({"Bot.java": JAVA, "bot.jar": JAR}, ["Bot.java", "bot.jar"]),
        ({"mine.py": BASE, "tool.jar": JAR}, ["mine.py", "tool.jar"]),
        ({"bot.py": BASE, "A.java": ENTRY, **framework()}, ["Teller", "bot.py"]),
    ],
)
def test_where_the_rule_does_not_decide_the_author_is_asked(files, choices):
    with pytest.raises(EntryNeeded) as asked:
        packed(files)
    assert asked.value.choices == choices
    assert [packed(files, choice).entry for choice in choices] == choices


def test_a_bot_can_be_chosen_by_its_class():
    assert packed({"base.py": BASE, "new.py": IMPROVED}, "Improved").entry == "new.py"


@pytest.mark.needs("cc")
def test_a_library_is_never_the_program_whatever_it_is_called(tmp_path):
    def built(*flags):
        subprocess.run(["cc", "-xc", "-", "-o", tmp_path / "out", *flags], input=b"int main() {}", check=True)
        return (tmp_path / "out").read_bytes()

    libraries = {"libx.so.1": built("-shared"), "main": built("-shared", "-Wl,-soname,x,-e,main"), "x": built("-c")}
    assert packed({"mine.py": BASE, **libraries}).entry == "mine.py"
    assert packed({"mine": built("-static-pie"), **libraries}).entry == "mine"
    with pytest.raises(PackageError, match="is a library"):
        packed(libraries)
