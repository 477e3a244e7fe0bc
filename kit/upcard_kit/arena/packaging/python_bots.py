"""Find the Python files that hold a `Bot` subclass, without running them.

Regular expressions are used because a syntax tree of a file of weights would cost a hundred times the file's size.
"""

import re
from typing import NamedTuple

from upcard_kit.arena.packaging.archives import Files
from upcard_kit.arena.packaging.lineage import descendants
from upcard_kit.house import HOUSE_BOTS

_NOT_CODE = re.compile(
    "|".join(
        [
            r"#[^\n]*+",
            *(rf"{q * 3}(?:[^\\{q}]++|\\.|{q}(?!{q * 2}))*+(?:{q * 3})?" for q in "'\""),
            *(rf"{q}(?:[^\\{q}\n]++|\\.)*+{q}?" for q in "'\""),
            r"\\\n",
        ]
    ),
    re.DOTALL,
)
_CLASS = re.compile(r"^([ \t]*+)class[ \t]++(\w++)[^(:\n]{0,200}+\(([^:]{0,500})", re.MULTILINE)
_IMPORT = re.compile(r"^[ \t]*+from[ \t]++([\w.]++)[ \t]++import[ \t]*+(\([\w\s,]*+|[^\n;]*+)", re.MULTILINE)
_ALIAS = re.compile(r"^(\w++)[ \t]*+=[ \t]*+(?:\w++\.){0,9}(\w++)[ \t]*+(\(|$)", re.MULTILINE)
_HOUSE_IMPORT = re.compile(r"\b(?:upcard_kit|bots)\b[^\n]{0,200}\bhouse\b")
_BASES = {"Bot", "PolicyBot"}
_HOUSE = {"house_bot", *(bot.path.rpartition(".")[2] for bot in HOUSE_BOTS.values())}


class PythonBot(NamedTuple):
    defined_here: bool
    """False if the file only imports the class."""
    class_name: str
    """The class that `loader.load` will find. Empty where only running the file could tell."""


class _Source(NamedTuple):
    classes: dict[str, set[str]]
    """The names of each class's parents."""
    nested: set[str]
    borrowed: dict[str, str]
    """Names that it imports or assigns, and what each is called where it comes from."""
    knows_the_house: bool
    starred: list[str]
    """The modules from which it imports everything."""
    computed: bool
    """Whether it assigns the result of a call, which could be a class."""


def bots_in(files: Files) -> dict[str, PythonBot]:
    sources = {path: _read(read()) for path, read in files.items() if path.lower().endswith(".py")}
    links: list[tuple[str, set[str]]] = []
    for source in sources.values():
        links += [*source.classes.items(), *((name, {real}) for name, real in source.borrowed.items())]
    house = _HOUSE if any(source.knows_the_house for source in sources.values()) else set()
    known = descendants({*_BASES, *house}, links)
    modules = {path.rpartition("/")[2][:-3]: source for path, source in sources.items()}
    parents = {name: bases for source in sources.values() for name, bases in source.classes.items()}
    found = {path: _bot(source, known, modules, parents) for path, source in sources.items()}
    return {path: bot for path, bot in found.items() if bot}


def _bot(
    source: _Source, known: set[str], modules: dict[str, _Source], parents: dict[str, set[str]]
) -> PythonBot | None:
    if own := _own_bots(source, known):
        return PythonBot(True, "" if own & source.nested else _only_leaf(own, source.classes))
    imported = set(source.borrowed.values()) & known - {*_BASES, "house_bot"}
    imported.update(*(_own_bots(modules[name], known) for name in source.starred if name in modules))
    if not imported:
        return None
    return PythonBot(False, "" if source.computed else _only_leaf(imported, parents))


def _only_leaf(names: set[str], parents: dict[str, set[str]]) -> str:
    leaves = names - {parent for name in names for parent in parents.get(name, ()) if parent != name}
    return leaves.pop() if len(leaves) == 1 else ""


def _own_bots(source: _Source, known: set[str]) -> set[str]:
    return {name for name, parents in source.classes.items() if parents & known}


def code_of(data: bytes) -> str:
    """A source without its comments and strings."""
    return _NOT_CODE.sub(" ", data.replace(b"\r\n", b"\n").replace(b"\r", b"\n").decode(errors="replace"))


def _read(data: bytes) -> _Source:
    code = code_of(data)
    classes = _CLASS.findall(code)
    aliases = _ALIAS.findall(code)
    source = _Source(
        classes={name: set(re.findall(r"\w++(?![.\w])", parents)) for _, name, parents in classes},
        nested={name for indent, name, _ in classes if indent},
        borrowed={name: real for name, real, call in aliases if call != "(" or real == "house_bot"},
        knows_the_house=bool(_HOUSE_IMPORT.search(code)),
        starred=[],
        computed=any(call == "(" for *_, call in aliases),
    )
    for module, names in _IMPORT.findall(code):
        if names.startswith("*"):
            source.starred.append(module.rpartition(".")[2])
        source.borrowed.update({alias or real: real for real, alias in re.findall(r"(\w+)(?:\s+as\s+(\w+))?", names)})
    return source
