"""The container of a backup and of a league's file: a zip with a manifest, and JSON Lines for each table.

A table's first line names its columns, and each further line is a list of one row's values.
"""

import base64
import json
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

from django.core.exceptions import FieldDoesNotExist, ValidationError
from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import Field, Model, QuerySet

from core.fields import nearest, skip_checks

MAX_LINE = 200 * 2**20
_BATCH_ROWS, _BATCH_BYTES = 2000, 8 * 2**20

Row = dict[str, Any]


class BadArchive(ValidationError):
    pass


@contextmanager
def snapshot() -> Iterator[None]:
    """Read every table as it was at one moment, while others go on writing."""
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        # Django's own transaction would take SQLite's write lock.
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def write(
    file: IO[bytes], manifest: Mapping[str, object], tables: Iterable[tuple[QuerySet[Any], Mapping[str, Any]]]
) -> None:
    """Write an archive. Each table comes with expressions that replace some of its columns."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        archive.writestr("manifest.json", json.dumps(manifest))
        for rows, instead in tables:
            columns = [field.attname for field in rows.model._meta.concrete_fields]
            values = rows.order_by("pk").values_list(*(instead.get(column, column) for column in columns))
            with archive.open(f"{rows.model._meta.label_lower}.jsonl", "w", force_zip64=True) as table:
                table.write(_line(columns))
                for row in values.iterator(1 if "data" in columns else _BATCH_ROWS):  # A file may be large.
                    table.write(_line(row))


def _line(values: Iterable[object]) -> bytes:
    return json.dumps(list(values), default=_as_text, separators=(",", ":")).encode() + b"\n"


def _as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


class Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        with archive.open("manifest.json") as file:
            self.manifest: dict[str, Any] = json.loads(file.read(2**20))
        self._strict = connection.vendor != "sqlite"
        self.place = ""
        """The table and row being read, for an error to name."""
        self.changes: list[str] = []
        """Each value that this database could not hold as it was."""

    def batches(self, model: type[Model], convert: Callable[[Row], None] | None = None) -> Iterator[list[Row]]:
        self.place = label = model._meta.label_lower
        with self._archive.open(f"{label}.jsonl") as table:
            lines = iter(lambda: table.readline(MAX_LINE), b"")
            fields = {field.attname: field for field in model._meta.concrete_fields}
            columns = json.loads(next(lines, b""))
            batch, size = [], 0
            for number, line in enumerate(lines, start=2):
                self.place = f"{label}, line {number}"
                row = dict(zip(columns, json.loads(line), strict=True))
                self.place = place(model, row[model._meta.pk.attname])
                if convert:
                    convert(row)
                batch.append(
                    {key: None if value is None else self._value(fields[key], value) for key, value in row.items()}
                )
                size += len(line)
                if len(batch) == _BATCH_ROWS or size > _BATCH_BYTES:
                    self.place = label
                    yield batch
                    batch, size = [], 0
            self.place = label
            yield batch
        self.place = ""

    def _value(self, field: "Field[Any, Any]", written: object) -> Any:
        value = field.to_python(written)
        if self._strict:
            value, fault = nearest(field, value)
            if fault:
                self.changes.append(f"{self.place}: {field.name} {fault}, and became {value!r:.60}.")
        return value

    def insert(self, model: type[Model], rows: list[Model], ids: list[object]) -> None:
        """Store a batch. `ids` are the file's own, by which a row that the database refuses is named."""
        if not self._strict:
            for row in rows:
                skip_checks(row)
        try:
            with transaction.atomic():
                model._base_manager.bulk_create(rows)
        except (IntegrityError, DataError):
            for row, pk in zip(rows, ids, strict=True):
                self.place = place(model, pk)
                model._base_manager.bulk_create([row])


def place(model: type[Model], pk: object) -> str:
    return f"{model._meta.label_lower}, row {pk}"


@contextmanager
def reading(file: IO[bytes], kind: str, newest: int, most_bytes: int | None = None) -> Iterator[Reader]:
    """Open an archive. Any fault in it, even one found inside the `with` block, is raised as `BadArchive`."""
    reader = None
    try:
        with zipfile.ZipFile(file) as archive:
            if most_bytes and sum(member.file_size for member in archive.infolist()) > most_bytes:
                raise BadArchive(f"The file unpacks to more than {most_bytes // 2**30} GB, which is the most.")
            reader = Reader(archive)
            if (found := reader.manifest["upcard"]) != kind:
                raise BadArchive(f"This is an Upcard {str(found)[:20]} file, not a {kind} file.")
            if reader.manifest["format"] not in range(1, newest + 1):
                raise BadArchive("This file was written by a later Upcard. Upgrade this one to read it.")
            yield reader
    except BadArchive:
        raise
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError, FieldDoesNotExist),
        *(LookupError, TypeError, ValueError, ArithmeticError, ValidationError, IntegrityError, DataError),
    ) as error:
        where = f"{reader.place}: " if reader and reader.place else ""
        cause = " ".join(str(error).split())[:200]
        raise BadArchive(f"This is not a whole Upcard {kind} file ({where}{cause}). Nothing was loaded.") from error
