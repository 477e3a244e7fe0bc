"""Write rows of hands or decisions as CSV, NPZ or Parquet, a batch at a time, so that memory does not grow."""

import csv
import gzip
import io
import json
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from upcard_kit import policy
from upcard_kit.version import VERSION
from upcard_kit.workbench.data import Decision, HandRow

BATCH_ROWS = 2048
ABOUT = json.dumps({"upcard_export": 1, "observation_version": policy.OBSERVATION_VERSION, "kit_version": VERSION})
_FORMULA = re.compile(r"'*\s*[-=+@]")

Columns = dict[str, type]
"""Each column's name, and `int` or `str`."""
Matrices = dict[str, NDArray[Any]]
Write = Callable[[dict[str, list[Any]], Matrices], None]
"""Takes a batch's columns, and any that have many numbers in each row. The last batch may be empty."""


class Table:
    """Gathers rows into batches."""

    def __init__(self, columns: Columns, write: Write, *, encoded: bool) -> None:
        self.count = 0
        self._columns, self._write, self._encoded = columns, write, encoded
        self._rows: list[Any] = []

    def add(self, rows: Sequence[HandRow | Decision]) -> None:
        self._rows += rows
        self.count += len(rows)
        if len(self._rows) >= BATCH_ROWS:
            self.flush()

    def flush(self) -> None:
        rows, self._rows = self._rows, []
        cells = {name: [_cell(getattr(row, name)) for row in rows] for name in self._columns}
        self._write(cells, _matrices(rows) if self._encoded else {})


@contextmanager
def table(path: Path, kind: type[HandRow | Decision], *, hidden: bool = False) -> Iterator[Table]:
    """Yield a table to add rows to. The file appears, or replaces an earlier one, only when it is whole."""
    left_out = {"view"} if hidden else {"view", "opponent_hand", "stock"}
    hints = {name: hint for name, hint in get_type_hints(kind).items() if name not in left_out}
    columns: Columns = {name: int if hint in (int, int | None) else str for name, hint in hints.items()}
    with tempfile.TemporaryDirectory(prefix=".upcard-", dir=path.parent) as scratch:
        with WRITERS[path.suffix.lower()](unfinished := Path(scratch, path.name), columns) as write:
            yield (rows := Table(columns, write, encoded=kind is Decision))
            rows.flush()
        unfinished.replace(path)


def _cell(value: object) -> int | str | None:
    if value is None or type(value) is int or type(value) is str:
        return value
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)


def _matrices(rows: list[Decision]) -> Matrices:
    none = np.zeros((0, policy.OBSERVATION_SIZE), np.float32), np.zeros((0, len(policy.ACTIONS)), np.int8)
    observations, masks = policy.encode_batch([row.view for row in rows]) if rows else none
    return {"observation": observations, "mask": masks}


@contextmanager
def _csv(path: Path, columns: Columns) -> Iterator[Write]:
    def write(cells: dict[str, list[Any]], matrices: Matrices) -> None:
        if not file.tell():
            numbered = [f"{name}_{at}" for name, matrix in matrices.items() for at in range(matrix.shape[1])]
            file.write(",".join([*columns, *numbered]) + "\r\n")
        for row, *numbers in zip(zip(*cells.values(), strict=True), *map(_as_text, matrices.values()), strict=True):
            # An apostrophe keeps a spreadsheet from running a bot's name as a formula.
            safe = [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
            csv.writer(line := io.StringIO()).writerow(safe)
            file.write(",".join([line.getvalue().removesuffix("\r\n"), *numbers]) + "\r\n")

    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        yield write


def _as_text(matrix: NDArray[Any]) -> Iterator[str]:
    """Each row's numbers with commas between. The cards' zeros and ones, which are nearly all, are spelt in bulk."""
    flags = min(matrix.shape[1], 52 * len(policy.PLANES))
    digits = np.full((len(matrix), 2 * flags - 1), ord(","), np.uint8)
    digits[:, ::2] = matrix[:, :flags] + ord("0")
    for row, rest in zip(digits, matrix[:, flags:], strict=True):
        yield ",".join([row.tobytes().decode(), *map(str, rest)])


@contextmanager
def _npz(path: Path, columns: Columns) -> Iterator[Write]:
    """An array's header must give its length and its longest text, so each column waits in a file of its own."""
    batches: dict[str, list[tuple[tuple[int, ...], np.dtype[Any]]]] = {}

    def write(cells: dict[str, list[Any]], matrices: Matrices) -> None:
        arrays = {name: _array(cells[name], kind) for name, kind in columns.items()}
        for name, array in (arrays | matrices).items():
            batches.setdefault(name, []).append((array.shape, array.dtype))
            with gzip.open(path.with_name(name), "ab", compresslevel=1) as waiting:
                waiting.write(array.tobytes())

    yield write
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.comment = ABOUT.encode()
        for name, written in batches.items():
            widest = max((dtype for _, dtype in written), key=lambda dtype: dtype.itemsize)
            whole = (sum(shape[0] for shape, _ in written), *written[0][0][1:])
            with ExitStack() as stack:
                waiting = stack.enter_context(gzip.open(path.with_name(name)))
                member = stack.enter_context(archive.open(f"{name}.npy", "w", force_zip64=True))
                npy.write_array_header_1_0(member, {"descr": widest.str, "fortran_order": False, "shape": whole})
                for shape, dtype in written:
                    batch = np.frombuffer(waiting.read(int(np.prod(shape)) * dtype.itemsize), dtype)
                    member.write(batch.astype(widest, copy=False).tobytes())


def _array(cells: list[Any], kind: type) -> NDArray[Any]:
    if kind is int:
        return np.array([-1 if cell is None else cell for cell in cells], np.int32)
    return np.array([cell or "" for cell in cells], str)


@contextmanager
def _parquet(path: Path, columns: Columns) -> Iterator[Write]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    writer = None

    def write(cells: dict[str, list[Any]], matrices: Matrices) -> None:
        nonlocal writer
        arrays = {name: pa.array(cells[name], pa.int32() if columns[name] is int else pa.string()) for name in columns}
        arrays |= {name: pa.FixedSizeListArray.from_arrays(m.ravel(), m.shape[1]) for name, m in matrices.items()}
        batch = pa.table(arrays, metadata={"upcard": ABOUT})
        writer = writer or stack.enter_context(ParquetWriter(path, batch.schema))
        writer.write_table(batch)

    with ExitStack() as stack:
        yield write


WRITERS: dict[str, Callable[[Path, Columns], AbstractContextManager[Write]]] = {
    ".csv": _csv,
    ".npz": _npz,
    ".parquet": _parquet,
}
