"""What stored bots may take up: in an author's quota, and on a worker's disk."""

import os
from importlib import import_module

import pytest
from django.apps import apps
from django.core.exceptions import ValidationError

from bots import versions
from bots.jobs import package_cache
from bots.models import BotFile
from tests.kit.sources import source, zipped
from upcard_kit.arena import copies
from upcard_kit.arena.limits import MB
from upcard_kit.arena.packaging.packages import Upload

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def own_cache(settings, tmp_path):
    settings.UPCARD_DATA = tmp_path


def hollow(user, name):
    """A few kilobytes that unpack to 2 MB."""
    return versions.submit_bot(user, name, Upload("a.zip", zipped({"bot.py": source(), name: bytes(2 * MB)})))


def test_the_quota_counts_unpacked_bytes_of_old_files_too(member, monkeypatch):
    monkeypatch.setattr(versions, "MAX_STORED", 3 * MB)
    size = hollow(member, "a").file.size
    BotFile.objects.update(size=0)
    import_module("bots.migrations.0007_measure_stored_files").measure(apps, None)
    assert BotFile.objects.get().size == size == 2 * MB + len(source())
    with pytest.raises(ValidationError, match=r"Unpacked, this takes 2\.0 MB, and your bots' files would pass 3 MB"):
        hollow(member, "b")


def test_the_least_recently_played_bot_makes_room_and_comes_back_when_wanted(member, settings):
    settings.UPCARD_SHELF_MB = 5
    versions = {name: hollow(member, name) for name in "abc"}

    def cached(names):
        for name in names:
            for (
                folder
            ) in package_cache.folder().iterdir():  # Files' clocks are too coarse to order these by themselves.
                os.utime(folder, (0, folder.stat().st_mtime - 1))
            package_cache.contestant(versions[name], bool)
        return {path.name for path in package_cache.folder().glob("*/?")}

    assert cached("abac") == {"a", "c"}
    assert cached("b") == {"b", "c"}


def test_a_killed_workers_scratch_is_removed_and_a_live_ones_is_not():
    (left := package_cache.folder() / f"{copies.SCRATCH}left").mkdir()
    with copies.scratch_in(package_cache.folder()) as in_use:
        for folder in (left, in_use):
            os.utime(folder, (0, 0))
        package_cache.tidy()
        assert list(package_cache.folder().iterdir()) == [in_use]
