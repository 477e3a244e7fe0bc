"""A runtime that cannot play its starter is our fault, so no bot is given to it."""

import functools
import os
import shutil
from contextlib import suppress

import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command

from bots import versions
from bots.jobs import capabilities
from jobs import presence
from jobs.models import Worker
from tests.support.jobs import run_next_job
from upcard_kit.arena import allowed_packages, selftest
from upcard_kit.arena.packaging.packages import Upload
from upcard_kit.starters import starter

pytestmark = [pytest.mark.django_db, pytest.mark.needs("sandbox", "node")]


def test_a_broken_runtime_is_not_offered_until_it_is_mended(member, tmp_path, monkeypatch, capsys):
    real, node = shutil.which("node"), tmp_path / "bin/node"
    node.parent.mkdir()
    node.write_text("#!/bin/sh\necho 12")  # It gives a version, and no more.
    node.chmod(0o755)
    monkeypatch.setenv("PATH", os.fspath(node.parent))
    monkeypatch.setattr(capabilities, "_proofs", functools.cache(selftest.SelfTests))
    upload = Upload("bot.js", starter("javascript"))
    waiting = versions.submit_bot(member, "early", upload)

    presence.report("matches", 1)
    assert (Worker.objects.get().runtimes, run_next_job()) == (["python", "executable"], None)
    with pytest.raises(ValidationError, match="No worker of this site has JavaScript"):
        versions.submit_bot(member, "late", upload)
    with suppress(SystemExit):
        call_command("doctor")
    said = capsys.readouterr().out
    assert f"{presence.name()} does not offer JavaScript (Node). Its starter bot cannot" in said
    assert "FAIL  runtime    JavaScript (Node) is not offered. Its starter bot cannot" in said
    assert "ok    runtime    Python: its starter played a game." in said

    node.unlink()
    node.symlink_to(real)
    run_next_job()
    waiting.refresh_from_db()
    assert waiting.ready


def test_a_package_that_a_bot_cannot_import_is_not_offered(tmp_path, monkeypatch, capsys):
    for name, module, code in (("fine-things", "fine", ""), ("sickly", "sickly", "import a_missing_library")):
        (about := tmp_path / f"{name.replace('-', '_')}-1.dist-info").mkdir()
        (about / "METADATA").write_text(f"Name: {name}\nVersion: 1")
        (about / "RECORD").write_text(f"{module}.py,,")
        (tmp_path / f"{module}.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv(allowed_packages.SETTING, "fine-things,sickly,absent")
    monkeypatch.setenv("PATH", os.fspath(tmp_path))  # No other runtime to prove.
    presence.report("matches", 1)
    assert versions.offered_packages().keys() & {"numpy", "fine-things", "sickly", "absent"} == {
        "numpy",
        "fine-things",
    }
    with suppress(SystemExit):
        call_command("doctor")
    said = capsys.readouterr().out
    assert f"{presence.name()} does not offer sickly. A bot that imports it cannot play." in said
    assert "No module named 'a_missing_library'" in said
    assert "FAIL  package    absent is not offered. UPCARD_BOT_PACKAGES names it, but it is not installed" in said
