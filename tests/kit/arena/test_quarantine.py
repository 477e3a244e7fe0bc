import os
import re
import signal

import pytest

from tests.kit.sources import zipped
from upcard_kit.arena.faults import EntryNeeded, PackageError
from upcard_kit.arena.limits import MB
from upcard_kit.arena.packaging.packages import Upload, build
from upcard_kit.arena.quarantine import TooCostly, allow, quarantined


def test_a_reader_returns_and_raises_from_another_process():
    assert quarantined(os.getppid) == os.getpid()
    with pytest.raises(ValueError, match="invalid literal"):
        quarantined(int, "ten")


def test_a_reader_is_stopped_at_its_time_even_inside_one_call():
    with pytest.raises(TooCostly, match="seconds"):
        quarantined(re.findall, "(a+)+b", "a" * 27, seconds=0.3)


def test_more_time_is_added_to_a_cap_and_starts_none():
    allow(1000)
    assert signal.getitimer(signal.ITIMER_PROF)[0] == 0
    signal.setitimer(signal.ITIMER_PROF, 1000)
    allow(1000)
    assert signal.setitimer(signal.ITIMER_PROF, 0)[0] > 1900


def test_a_reader_is_stopped_at_its_memory():
    with pytest.raises(TooCostly, match="more than 64 MB"):
        quarantined(bytearray, 100 * MB, memory_mb=64)


def test_an_upload_that_is_small_but_costly_is_refused():
    wide = "\N{PLAYING CARD BLACK JOKER}".encode() + b" " * (100 * MB)  # As text, four bytes for each space.
    with pytest.raises(PackageError, match=r"Reading bot\.zip takes more than 400 MB"):
        build(Upload("bot.zip", zipped({"bot.py": wide})))


def test_a_source_of_very_many_classes_is_refused():
    with pytest.raises(PackageError, match="more than 1,000 classes"):
        build(Upload("Bot.java", b"class a;" * 400_000))


def test_a_long_chain_of_classes_is_followed_within_the_cap():
    links = [f"abstract class C{n + 1} extends C{n} {{}}" for n in range(20_000)]
    files = {f"F{n}.java": "".join(links[n : n + 1000]) for n in range(0, len(links), 1000)}
    files["Ends.java"] = "interface C0 extends GinRummyPlayer {} class A extends C20000 {} class B extends C9 {}"
    with pytest.raises(EntryNeeded) as asked:
        build(Upload("a.zip", zipped(files)))
    assert asked.value.choices == ["A", "B"]
