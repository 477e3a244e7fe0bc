"""Whether a league's file is of a league that this site has already."""

import re
from typing import IO

from accounts.folding import folded
from league.models import League, Player
from sheets import archives, league_files


def twin_of(file: IO[bytes]) -> League | None:
    """A league here that has the file's name or address, and most of its players. The file is left at its start."""
    with archives.reading(file, "league", league_files.FORMAT, league_files.MAX_UNPACKED) as archive:
        [said] = next(archive.batches(League))
        names = {folded(row["name"]) for row in next(archive.batches(Player))}
        name, address = folded(said["name"]), re.compile(rf"{re.escape(said['slug'])}(-\d+)?")
    file.seek(0)
    for league in League.objects.order_by("-pk"):
        if folded(league.name) == name or address.fullmatch(league.slug):
            shared = names.intersection(map(folded, league.players.values_list("name", flat=True)))
            if 2 * len(shared) >= len(names):
                return league
    return None


def warning(twin: League) -> str:
    return (
        f"This site already has {twin}, with the same players, at {twin.get_absolute_url()}. "
        "Loading the file would make a second league beside it, and would not bring that one up to date."
    )
