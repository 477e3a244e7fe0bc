"""What static/js/pad.js posts, for tests, drills and benchmarks that have no browser."""

from urllib.parse import urlencode

from upcard_kit.gin.notation import write_facts

JSON = {"Accept": "application/json"}


def unsent(key, facts, *, seen=0, after="", age=0):
    """One hand of the outbox."""
    return urlencode({**write_facts(facts), "key": key, "age": age, "seen": seen, "position": "", "after": after})


def delivery(*hands, placements=None, asked=""):
    """The form that delivers unsent hands. `placements`, by key, answer the question about the state `asked`."""
    answers = {f"place-{key}": str(placement) for key, placement in (placements or {}).items()}
    return {"hand": list(hands), **answers, "asked": asked}
