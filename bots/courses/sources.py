"""The sources that a class handed in, as one zip with a folder for each student."""

import io
import json
import unicodedata
import zipfile
from collections.abc import Callable, Mapping, Sequence
from typing import IO, NamedTuple

from django.db.models import Sum

from bots.courses.marksheets import Marksheet
from bots.models import Assignment, BotFile, Student, Version

PROVISIONAL = "Some students' deadlines have not passed, so their sources may still change."


class Work(NamedTuple):
    student: Student
    bots: Mapping[Version, str]
    """Each version, with the name for its folder."""
    handed_in: bool
    """Whether its author joined by a code, and so was told that organisers get their source."""

    @property
    def why_left_out(self) -> str:
        if not self.bots:
            return "no valid bot"
        if not self.handed_in:
            return "did not join by a code"
        return "" if any(version.file_id for version in self.bots) else "retired the bot, and its files are gone"


class Sources(NamedTuple):
    works: Sequence[Work]
    warnings: Mapping[str, str]
    """Each becomes a text file of that name."""

    @property
    def size(self) -> int:
        """Of all the bots, in bytes."""
        files = {version.file_id or 0 for work in self.works for version in work.bots}
        return int(BotFile.objects.filter(pk__in=files).aggregate(size=Sum("size", default=0))["size"])

    def write(self, file: IO[bytes], report: Callable[[int, int], None]) -> None:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            left_out = []
            for done, work in enumerate(self.works):
                report(done, len(self.works))
                if reason := work.why_left_out:
                    left_out.append(f"{work.student}: {reason}\n")
                    continue
                theirs = folder_name(work.student.name, work.student.pk)
                for version, name in work.bots.items():
                    if version.file_id:
                        _add(archive, f"{theirs}/{folder_name(name, version.pk)}", version)
            archive.writestr("left-out.txt", "".join(left_out) or "Nobody.\n")
            for name, warning in self.warnings.items():
                archive.writestr(f"{name}.txt", f"{warning}\n")


def _add(archive: zipfile.ZipFile, folder: str, version: Version) -> None:
    with zipfile.ZipFile(io.BytesIO(BotFile.objects.get(versions=version).data)) as package:
        for name in package.namelist():
            archive.writestr(f"{folder}/{name}", package.read(name))
    if version.parameters:
        archive.writestr(f"{folder} parameters.json", json.dumps(version.parameters))


def folder_name(name: str, pk: int) -> str:
    """A name in its own script, without what a file system might refuse, and with an id to keep namesakes apart."""
    letters = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in name[:50].lower())
    return "-".join([*(letters.split() or ["unnamed"]), str(pk)])


def of_assignment(assignment: Assignment) -> Sources:
    """The version that was graded for each student, or before their deadline the one that counts so far."""
    rows = Marksheet(assignment).rows
    handed_in = {
        row.version
        for row in rows
        if row.version and row.student.hands_in and (row.grade or row.student.user_id == row.version.bot.owner_id)
    }
    works = [
        Work(row.student, {row.version: str(row.version)} if row.version else {}, row.version in handed_in)
        for row in rows
    ]
    return Sources(works, {} if all(row.grade for row in rows) else {"provisional": PROVISIONAL})
