"""Run one of the kit's commands in the test's own process, which spares the start of Python."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

from upcard_kit import cli


class Done(NamedTuple):
    status: int
    out: str
    err: str


def kit_command(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with patch.object(sys, "argv", ["upcard", *map(str, arguments)]), redirect_stdout(out), redirect_stderr(err):
        try:
            status = cli.main()
        except SystemExit as refusal:
            status = refusal.code
    return Done(status, out.getvalue(), err.getvalue())
