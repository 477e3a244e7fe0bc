"""A teacher's two downloads: a row for each student, and every student's source."""

import io
import zipfile
from collections.abc import Iterator
from typing import IO

from django.utils.text import slugify

from bots.competitions.entering import Lineup
from bots.models import Bot, BotFile, Duel, Entrant, Fault, Run, Student, Version
from league.models import Event
from league.spreadsheets import Cell
from league.standings import tables


class Grades:
    def __init__(self, event: Event) -> None:
        self.event = event
        run = Run.objects.filter(event=event).first()
        self.yardsticks: list[Bot] = list(run.yardsticks.all()) if run else []
        if event.system.pairs_itself:
            self._ranks: dict[int, int | None] = dict(event.rungs.values_list("player", "rank"))
        else:
            self._ranks = {row.player.pk: row.rank for row in tables.event_table(event)}
        self._duels = list(event.duels.counted().select_related("home__bot", "away__bot").order_by("pk"))
        self._played = {version.bot_id: version for duel in self._duels for version in duel.versions}
        self._handed_in = Lineup(event.league).versions
        self._entrants = list(Entrant.objects.filter(player__league=event.league).select_related("bot"))

    def of(self, student: Student) -> list[tuple[int | None, Version]]:
        """The rank and version of each of their bots, the best first."""
        own = [entrant for entrant in self._entrants if student.user_id and entrant.bot.owner_id == student.user_id]
        found = [
            (self._ranks.get(entrant.player_id), version)
            for entrant in own
            if (version := self._played.get(entrant.bot_id) or self._handed_in.get(entrant.player_id))
        ]
        return sorted(found, key=lambda each: (each[0] is None, each[0]))

    @property
    def headings(self) -> list[str]:
        rates = [f"{part} v {bot}" for bot in self.yardsticks for part in ("Win rate", "95% low", "95% high")]
        return ["Student", "Reference", "Account", "Bot", "Version", "SHA-256", "Uploaded", "Rank", *rates, "Faults"]

    def rows(self) -> Iterator[list[Cell]]:
        faults = list(
            Fault.objects.filter(duel__event=self.event).values_list("duel__home__bot", "duel__away__bot", "seat")
        )
        for student in self.event.league.students.select_related("user"):
            row: list[Cell] = [student.name, student.reference, student.user.username if student.user else ""]
            for rank, version in self.of(student)[:1]:
                uploaded = version.uploaded_at.isoformat(timespec="seconds")
                row += [version.bot.name, version.number, version.sha256, uploaded, rank]
                for yardstick in self.yardsticks:
                    row += self._win_rate(version.bot, yardstick)
                row.append(sum((home, away)[seat] == version.bot_id for home, away, seat in faults))
            yield row + [None] * (len(self.headings) - len(row))

    def _win_rate(self, bot: Bot, yardstick: Bot) -> list[Cell]:
        for duel in self._duels:
            if duel.kind == Duel.Kind.YARDSTICK and (duel.home.bot, duel.away.bot) == (bot, yardstick) and duel.sums:
                return [round(share, 4) for share in duel.tally.win_rate]
        return [None] * 3

    def write_sources(self, file: IO[bytes]) -> None:
        """A folder for each student who joined by a code, and so was told that organisers get their source."""
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            left_out = []
            for student in self.event.league.students.all():
                versions = [version for _, version in self.of(student) if version.file_id]
                if not (student.hands_in and versions):
                    left_out.append(f"{student}: {'did not join by a code' if versions else 'no valid bot'}\n")
                    continue
                for version in versions:
                    folder = f"{slugify(student.name)}-{student.pk}/{slugify(str(version))}-{version.pk}"
                    with zipfile.ZipFile(io.BytesIO(BotFile.objects.get(versions=version).data)) as package:
                        for name in package.namelist():
                            archive.writestr(f"{folder}/{name}", package.read(name))
            archive.writestr("left-out.txt", "".join(left_out) or "Nobody.\n")
