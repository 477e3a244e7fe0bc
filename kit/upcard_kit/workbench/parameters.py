"""What can follow a bot's path: an entry and parameters, as in "bots.zip:new.py,depth=3"."""

import json
import re
from contextlib import closing
from pathlib import Path

from upcard_kit.arena.faults import BotFault
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.programs import Program
from upcard_kit.bot import BotError, with_parameters
from upcard_kit.gin.rules import Rules
from upcard_kit.house import house_bot
from upcard_kit.workbench import command_lines


def split_entry(name: str) -> tuple[Path, str]:
    """Split "bots.zip:new.py" into a path and the entry that plays, which is "" if none is named."""
    path, _, entry = (name, "", "") if Path(name).exists() or ":" not in name else name.rpartition(":")
    return Path(path), entry


def split_parameters(name: str) -> tuple[str, dict[str, object]]:
    """Split "bot.py,depth=3" into a name and parameters. A value is read as JSON if possible, or else as text."""
    # In a command line, a comma that a space or a single quote follows belongs to an argument.
    comma = r",(?=[A-Za-z]\w*=[^\s']*$)" if name.startswith(command_lines.PREFIX) else r",(?=[A-Za-z]\w*=)"
    bot, *settings = [name] if Path(name[:250]).exists() else re.split(comma, name)
    parameters: dict[str, object] = {}
    for key, _, text in (setting.partition("=") for setting in settings):
        try:
            parameters[key] = json.loads(text.lower() if text in ("True", "False") else text)
        except (ValueError, RecursionError):
            parameters[key] = text
    return bot, parameters


def check_parameters(bot: Contestant, rules: Rules, limits: Limits) -> None:
    """Raise `BotError` if the bot refuses its parameters. A program is started and greeted to find out."""
    if not bot.parameters:
        return
    if isinstance(bot.source, str | type):
        with_parameters(house_bot(bot.source) if isinstance(bot.source, str) else bot.source, bot.parameters)
    elif isinstance(bot.source, Program) and bot.source.runtime == "eaai":
        raise BotError("An entry to the EAAI challenge has no parameters.")
    else:
        with closing(bot.start(rules, limits, bool)) as player:
            try:
                player.start_game(0)
            except BotFault as fault:
                raise BotError(fault.reason.rpartition("BotError: ")[2]) from None
