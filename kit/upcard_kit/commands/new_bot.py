"""Write a starter bot to make your own."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from shlex import quote

from upcard_kit.commands.arguments import CommandError
from upcard_kit.starters import STARTERS, starter


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the file to write, with or without its ending")
    parser.add_argument("--language", type=str.lower, choices=STARTERS, help="default: python")


def run(options: Namespace) -> int:
    path = Path(options.name)
    by_ending = {Path(name).suffix: language for language, name in STARTERS.items()}
    language = options.language or by_ending.get(path.suffix, "python")
    if not path.name or path.name == "..":
        raise CommandError("Give the bot a name, as in `upcard new_bot mine`.")
    if path.suffix != (ending := Path(STARTERS[language]).suffix):
        path = path.with_name(path.name + ending)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(starter(language))
    except FileExistsError:
        raise CommandError(f"{path} is already there. Choose another name.") from None
    except OSError as error:
        raise CommandError(f"{path} cannot be written: {error.strerror}.") from None
    print(f"Wrote {path}. See how it does:\n  upcard duel {quote(str(path))} house:simple")
    return 0
