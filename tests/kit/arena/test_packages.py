import io
import stat
import zipfile
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.kit.sources import source, zipped
from upcard_kit.arena.faults import PackageError
from upcard_kit.arena.limits import MB
from upcard_kit.arena.packaging.packages import Upload, build, pack, read_path, unpack

BOT = source()


def names(package):
    return zipfile.ZipFile(io.BytesIO(package.data)).namelist()


def link():
    member = zipfile.ZipInfo("link")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


def test_a_zip_from_a_mac_is_the_same_package_as_a_plain_one_and_as_the_folder(tmp_path):
    plain = {"mine.py": BOT, "lib/tables.py": "x = 1"}
    wrapped = {"My Bot/": "", "__MACOSX/My Bot/._mine.py": "junk", "My Bot/.DS_Store": "junk"}
    wrapped |= {f"My Bot/{name}": text for name, text in plain.items()}
    package = build(Upload("a.zip", zipped(plain)))
    assert (package.runtime, package.entry) == ("python", "mine.py")
    assert build(Upload("b.zip", zipped(wrapped))) == package
    assert build(read_path(unpack(package.data, tmp_path / "bot").folder)) == package


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_source_saved_on_windows_is_the_same_package(encoding):
    text = f"# Zoë's\n{BOT}"
    assert build(Upload("bot.py", text.encode(encoding))) == build(Upload("bot.py", text.encode()))


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (lambda: {"../bot.py": BOT}, "leads outside"),
        (lambda: {"/tmp/bot.py": BOT}, "leads outside"),
        (lambda: {"a\\..\\..\\bot.py": BOT}, "leads outside"),
        (lambda: {"bot.py": BOT, link(): "elsewhere"}, "is a link"),
        (lambda: [("bot.py", BOT), ("./bot.py", BOT)], "bot.py twice"),
        (lambda: {"bot.py": BOT, "a": "", "a/b": ""}, "as a file and as a folder"),
        (lambda: {f"{number}.txt": "" for number in range(2001)}, "more than 2,000 files"),
        (lambda: {f"{number}/{'a/' * 100}x": "" for number in range(20)}, "more than 2,000 folders"),
        (lambda: {"bot.py": BOT, "zeros": bytes(201 * MB)}, "unpacks to 201 MB"),
        (lambda: {"notes.txt": "hello"}, "There is no bot here"),
        (lambda: {"bot.c": "int main() {}"}, "static Linux executable"),
        (lambda: {"bot.jar": "version https://git-lfs.github.com/spec/v1"}, "Git LFS pointer"),
    ],
)
def test_a_bad_zip_is_refused_with_its_cause(files, cause):
    with pytest.raises(PackageError, match=cause):
        build(Upload("bot.zip", zipped(files())))


@pytest.mark.parametrize(
    ("data", "cause"), [(b"", "is empty"), (b"PK\x03\x04 cut", "Is it whole"), (None, "more than 50 MB")]
)
def test_a_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(PackageError, match=cause):
        build(Upload("bot.zip", bytes(50 * MB + 1) if data is None else data))


def test_a_damaged_zip_is_refused_or_stays_inside_its_folder():
    whole = zipped({zipfile.ZipInfo("a/bot.py"): BOT, zipfile.ZipInfo("a/B.class"): b"\xca\xfe" * 20})
    outcomes = Counter()

    @settings(max_examples=400, derandomize=True, deadline=None, database=None)
    @given(st.lists(st.tuples(st.integers(0, 700), st.integers(0, 255)), min_size=1, max_size=6))
    def upload(damage):
        data = bytearray(whole)
        for place, byte in damage:
            data[place % len(data)] = byte
        try:
            package = pack(Upload("a.zip", bytes(data)))
        except PackageError:
            outcomes["refused"] += 1
        else:
            outcomes["packed"] += 1
            assert not any(name.startswith("/") or ".." in name.split("/") for name in names(package))

    upload()
    assert outcomes["refused"] >= 10
    assert outcomes["packed"] >= 10
