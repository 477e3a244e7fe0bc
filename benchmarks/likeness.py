"""How well copies are told from independent bots: `python -m benchmarks.likeness [BOT...] [OPTIONS]`.

Any bots that are named, such as public EAAI entries, join the manual's examples as independent ones. The options
are those of `upcard gauntlet`.
"""

import re
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from itertools import combinations
from pathlib import Path
from typing import Any

from benchmarks.rows import Row
from upcard_kit import Bot, Card, View, deadwood
from upcard_kit.arena import fingerprints, likeness
from upcard_kit.arena.players import Contestant
from upcard_kit.commands import matches
from upcard_kit.house import house_bot
from upcard_kit.starters.python.bot import MyBot

DOCS = Path(__file__).parents[1] / "docs"
When = Callable[[Bot, View], bool]


class Careful(MyBot):
    """Stands for a student's own work: it keeps cards whose melds are still live, and throws what was thrown."""

    def discard(self, view: View) -> Card:
        unseen, thrown = view.unseen, {card.rank for card in view.opponent_discarded}

        def cost(card: Card) -> float:
            kept = [other for other in view.hand if other != card]
            now = deadwood(kept)
            hopes = sum(max(0, now - deadwood([*kept, other])) for other in unseen)
            return now - 4 * hopes / len(unseen) - 2 * (card.rank in thrown)

        return min((card for card in view.hand if card != view.taken), key=cost)


def changed(original: type[Bot], *, takes: When, discards: When) -> type[Bot]:
    """A copy that makes the other draw whenever `takes` says so, and another discard whenever `discards` does."""

    class Copy(original):  # type: ignore[valid-type, misc]
        def take_discard(self, view: View) -> bool:
            return bool(super().take_discard(view) != takes(self, view))

        def discard(self, view: View) -> Any:
            card = super().discard(view)
            self.changed = discards(self, view)
            others = [other for other in view.hand if other not in (card, view.taken)]
            return self.random.choice(others) if self.changed else card

        def knock(self, view: View) -> bool:
            return self.changed or bool(super().knock(view))

    return Copy


def copies(original: type[Bot]) -> dict[str, type[Bot]]:
    def never(bot: Bot, view: View) -> bool:
        return False

    def at_first(bot: Bot, view: View) -> bool:
        return view.turn <= 2

    def at_times(bot: Bot, view: View) -> bool:
        return bot.random.random() < 0.1

    return {
        "its first draw reversed": changed(original, takes=at_first, discards=never),
        "its first discard at random": changed(original, takes=never, discards=at_first),
        "a tenth of its moves changed": changed(original, takes=at_times, discards=at_times),
    }


def examples() -> dict[str, type[Bot]]:
    """The last bot in each of the manual's Python examples."""
    found = {}
    for page in ("bots", "training", "workbench"):
        for code in re.findall(r"```python\n(.*?)```", (DOCS / f"{page}.md").read_text(), re.DOTALL):
            if names := re.findall(r"^class (\w+)\(", code, re.MULTILINE):
                exec(code, scope := {"__name__": page})  # type: ignore[var-annotated]
                found[f"{names[-1]} in {page}.md"] = scope[names[-1]]
    return found


def measure(arguments: Sequence[str] = ()) -> Iterator[Row]:
    parser = ArgumentParser()
    parser.add_argument("bots", nargs="*")
    matches.add_arguments(parser)
    options = parser.parse_args(["--rules=eaai", "--seed=docs", *arguments])
    with matches.field_of(options.bots, options) as field, redirect_stdout(None):  # Some examples print.
        kinds = {**examples(), "the starter": MyBot, "Careful": Careful}
        bots = {name: Contestant(kind) for name, kind in kinds.items()} | {"shark": Contestant("shark")}
        bots |= {Path(name).name: bot for name, bot in zip(options.bots, field.contestants, strict=True)}

        def record(bot: Contestant) -> fingerprints.Recording:
            return fingerprints.record(bot, field.rules, field.seed, field.limits)

        recordings = {name: record(bot) for name, bot in bots.items()}
        rows = list(_independent(recordings))
        for name in likeness.TRAINED_HOUSE:
            for change, copy in copies(house_bot(name)).items():
                rows.append(_row(f"{name}, {change}", likeness.house_agreement(name, record(Contestant(copy)))))
        for name in ("Careful", "Wary in bots.md"):
            for change, copy in copies(kinds[name]).items():
                found = likeness.agreement(recordings[name].fingerprint, record(Contestant(copy)).fingerprint)
                rows.append(_row(f"{name}, {change}", found))
    yield from rows


def _independent(recordings: dict[str, fingerprints.Recording]) -> Iterator[Row]:
    prints = {name: recording.fingerprint for name, recording in recordings.items()}
    found = {f"{a} and {b}": likeness.agreement(prints[a], prints[b]) for a, b in combinations(prints, 2)}
    flagged = [(a, b) for a, b in combinations(prints, 2) if likeness.between(prints[a], prints[b])]
    for name, recording in recordings.items():
        for house in likeness.TRAINED_HOUSE:
            if house != name and not recording.plain:
                found[f"{name} and house:{house}"] = likeness.house_agreement(house, recording)
        flagged += [(name, house) for house in likeness.with_house(recording) if house != name]
    yield Row(f"Pairs flagged among {len(prints)} bots and the house", f"{len(flagged)} {flagged or ''}")
    telling = [pair for pair in found if found[pair].compared >= 20]
    for pair in sorted(telling, key=lambda pair: -found[pair].share)[:5]:
        yield _row(pair, found[pair])


def _row(name: str, found: likeness.Agreement) -> Row:
    return Row(name, f"{found.share:.0%} of {found.compared}, {'flagged' if found.alike else 'not flagged'}")


if __name__ == "__main__":
    print(*measure(sys.argv[1:]), sep="\n")
