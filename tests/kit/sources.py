"""Bots for tests."""

import io
import shlex
import sys
import textwrap
import zipfile
from pathlib import Path

PROGRAMS = Path(__file__).with_name("programs")
FORGETFUL = shlex.join([sys.executable, "-S", str(PROGRAMS / "forgetful.py")])

PLAIN = """\
from upcard_kit import Bot, best_discard, deadwood

{top}

class Mine(Bot):
    def take_discard(self, view):
{first}
        return deadwood([*view.hand, view.top_discard]) < deadwood(view.hand)

    def discard(self, view):
        return best_discard(view.hand, keep=view.taken)
{more}
"""


def source(first="pass", top="", more=""):
    """A bot that plays properly, once it has run `first` at each draw."""

    def indented(code, depth):
        return textwrap.indent(textwrap.dedent(code), " " * depth)

    return PLAIN.format(top=indented(top, 0), first=indented(first, 8), more=indented(more, 4))


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items() if isinstance(files, dict) else files:
            archive.writestr(name, content)
    return packed.getvalue()
