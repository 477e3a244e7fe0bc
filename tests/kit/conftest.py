from itertools import count

import pytest

from upcard_kit.arena.installer import install
from upcard_kit.arena.packaging.packages import Upload, pack
from upcard_kit.arena.players import Contestant
from upcard_kit.gin.seeds import Seed


@pytest.fixture(autouse=True)
def repeatable_fresh_seeds(monkeypatch):
    """Trials and environments choose their own seeds. Make those differ within a test, but not between runs."""
    numbers = count()
    monkeypatch.setattr(Seed, "fresh", lambda: Seed.from_text(f"fresh {next(numbers)}"))


@pytest.fixture
def contestant(tmp_path):
    """Make a sandboxed contestant of an upload."""
    folders = (tmp_path / f"bot-{number}" for number in count())

    def make(content, name="bot.py", *, sandboxed=True, **options):
        package = pack(Upload(name, content.encode() if isinstance(content, str) else content), **options)
        return Contestant(install(package.data, next(folders), sandboxed=sandboxed), sandboxed)

    return make
