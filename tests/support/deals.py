import random
from itertools import count

from upcard_kit.gin.seeds import Seed


def fix_deals(monkeypatch, label):
    """Make the seeds of this test's matches, and its random pairings, the same on every run."""
    numbers = count()
    monkeypatch.setattr(Seed, "fresh", lambda: Seed.from_text(f"{label} {next(numbers)}"))
    monkeypatch.setattr(random, "sample", random.Random(label).sample)
