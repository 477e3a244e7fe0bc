"""The command lines that start a JVM."""

import json
import shutil
from pathlib import Path

from upcard_kit.arena.limits import Limits
from upcard_kit.arena.programs import Command, Program

CLASSES = "upcard-classes.jar"
PLAN = "upcard-plan.json"
"""The two files that the compiler writes to the bot's folder."""


def jdk() -> Path | None:
    compiler = shutil.which("javac")
    return Path(compiler).resolve().parents[1] if compiler else None


def jvm(limits: Limits, *arguments: str, readable: tuple[Path, ...] = (), directory: str = ".") -> Command:
    home = jdk()
    assert home is not None
    options = [
        f"-Xmx{limits.memory_mb // 2}m",
        "-Xms16m",
        "-XX:+UseSerialGC",
        "-XX:ActiveProcessorCount=1",
        "-XX:-UsePerfData",
        "-XX:+DisplayVMOutputToStderr",
        "-Xlog:disable",
        "-Dfile.encoding=UTF-8",
        "-Djava.awt.headless=true",
    ]
    # Debian keeps the JDK's configuration in /etc, behind links.
    settings = [*Path("/etc").glob("java-*"), Path("/etc/java")]
    return Command(
        [str(home / "bin/java"), *options, *arguments],
        [home, *settings, *readable],
        environment={"LC_ALL": "C.UTF-8"},
        directory=directory,
    )


def command(program: Program, limits: Limits) -> Command:
    if program.runtime == "java" and program.entry.endswith(".jar"):
        return jvm(limits, "-jar", f"./{program.entry}")
    plan = json.loads((program.folder / PLAN).read_text())
    class_path = ":".join(str(program.folder / path) for path in [CLASSES, *plan["class_path"]])
    return jvm(limits, "-cp", class_path, *plan["main"], directory=plan["directory"])
