"""The first code in a bot's process: it applies the sandbox, then runs the bot.

It runs as a script in a bare interpreter, once for every leg of a block, so it imports as little as it can.
Its plan arrives on standard input. It writes "+" to the report pipe when it starts the bot, and anything else
there is the platform's fault; the bot never holds that pipe, so it cannot forge a report.
"""

import ctypes
import gc
import marshal
import os
import resource
import sys
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 22, 38
SECCOMP_MODE_FILTER = 2
LANDLOCK_RESTRICT_SELF = 446
CAPABILITY_VERSION_3 = 0x20080522
SIGKILL = 9

libc = ctypes.CDLL(None, use_errno=True)


class FilterProgram(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


class PackageFinder:
    """An import finder for the packages that a bot may use.

    Putting their folder on `sys.path` would not do: the bot would have to be able to list every installed package.
    """

    def __init__(self, places: dict[str, str]) -> None:
        self.places = places

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if path is not None:
            return None
        if (folder := self.places.get(name)) is None:
            files = [self.places[name + end] for end in (*EXTENSION_SUFFIXES, ".py") if name + end in self.places]
            return spec_from_file_location(name, files[0]) if files else None
        if os.access(f"{folder}/__init__.py", os.F_OK):
            return spec_from_file_location(name, f"{folder}/__init__.py")
        namespace = ModuleSpec(name, None, is_package=True)
        namespace.submodule_search_locations = [folder]
        return namespace

    def find_distributions(self, context: "Any") -> "list[Any]":
        """Serve `importlib.metadata`, with which many packages look up their own version."""
        from importlib.metadata import Distribution

        wanted = (context.name or "").lower().replace("-", "_").replace(".", "_")
        return [
            Distribution.at(place)
            for name, place in self.places.items()
            if name.endswith(".dist-info") and wanted in ("", name.partition("-")[0].lower().replace(".", "_"))
        ]


def call(name: str, *arguments: object) -> None:
    words = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    if libc[name](*words) == -1:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def read_exactly(count: int) -> bytes:
    data = b""
    while len(data) < count:
        data += os.read(0, count - len(data)) or sys.exit(1)
    return data


def die_with(parent: int) -> None:
    if sys.platform == "linux":
        call("prctl", PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0)
    if os.getppid() != parent:
        sys.exit(1)


def raise_walls(walls: "dict[str, Any]") -> None:
    for kind, limit in walls["rlimits"]:
        hard_limit = resource.getrlimit(kind)[1]
        lowest = limit if hard_limit == resource.RLIM_INFINITY else min(limit, hard_limit)
        resource.setrlimit(kind, (lowest, lowest))
    call("capset", (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)())
    call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call("syscall", LANDLOCK_RESTRICT_SELF, walls["ruleset"], 0)
    os.close(walls["ruleset"])
    placeholder, pid = (number.to_bytes(4, sys.byteorder) for number in (walls["own_pid"], os.getpid()))
    instructions = walls["filter"].replace(placeholder, pid)
    program = FilterProgram(len(instructions) // 8, instructions)
    call("prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.byref(program), 0, 0)


def execute(argv: list[str], walls: "dict[str, Any] | None", environment: dict[str, str]) -> None:
    if walls is None:
        os.execve(argv[0], argv, environment | dict(os.environ))
    words = [os.fsencode(word) for word in argv]
    variables = [f"{name}={value}".encode() for name, value in environment.items()]
    arrays = [(ctypes.c_char_p * (len(strings) + 1))(*strings) for strings in (words, variables)]
    call("syscall", walls["execve"], words[0], *arrays, walls["password"])


def load(module: str, packages: dict[str, str], environment: dict[str, str], walled: bool) -> "Any":
    """Import the runner before the sandbox is applied, while bytecode can still be cached."""
    if walled:
        sys.meta_path.append(PackageFinder(packages))
    else:  # The author's own packages are in reach, but the kit must be the referee's.
        sys.meta_path.insert(0, PackageFinder({"upcard_kit": packages["upcard_kit"]}))
    gc.disable()
    imported = import_module(module)
    gc.freeze()
    gc.enable()
    sys.dont_write_bytecode = True
    sys.path.insert(0, os.getcwd())  # noqa: PTH109
    if walled:
        os.environ.clear()
    for name in environment.keys() - os.environ.keys():
        os.putenv(name, environment[name])
    return imported


def main(report: int) -> None:
    try:
        os.set_inheritable(report, False)
        plan = marshal.loads(read_exactly(int.from_bytes(read_exactly(4))))
        die_with(plan["parent"])
        argv, walls, packages = plan["argv"], plan["walls"], plan["packages"]
        module: Any = None if packages is None else load(argv[0], packages, plan["environment"], walls is not None)
        if walls is not None:
            raise_walls(walls)
        os.write(report, b"+")
        if module is None:
            execute(argv, walls, plan["environment"])
    except Exception as error:
        os.write(report, f"{type(error).__name__}: {error}".encode())
        os._exit(1)
    os.close(report)
    sys.argv = argv[1:]
    sys.exit(module.main(*argv[1:]))


if __name__ == "__main__":
    main(int(sys.argv[1]))
