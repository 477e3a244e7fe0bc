"""Whether a review of a few games ranks bots as thousands of games do: `python -m benchmarks.review BOT BOT ...`.

The bots are named as for `upcard gauntlet`. What is played is kept in build/review, and not played again.
"""

import json
import subprocess
import sys
from hashlib import sha256
from pathlib import Path
from statistics import correlation

import numpy as np

FOLDER = Path("build/review")
TERMS = ["--rules=eaai", "--seed=docs"]
GAMES_A_PAIR, GAMES_REVIEWED = 160, 20


def upcard(*arguments: str | Path) -> str:
    command = [sys.executable, "-m", "upcard_kit", *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def kept(*names: str) -> Path:
    FOLDER.mkdir(parents=True, exist_ok=True)
    return FOLDER / f"{sha256(repr(names).encode()).hexdigest()[:16]}.json"


def ratings(bots: list[str]) -> dict[str, float]:
    if not (result := kept(*bots)).exists():
        result.write_text(
            upcard("gauntlet", *bots, *TERMS, f"--games={GAMES_A_PAIR}", f"--block={GAMES_A_PAIR}", "--json")
        )
    return {row["bot"]: row["rating"]["value"] for row in json.loads(result.read_text())["ranking"]}


def loss_a_hand(bot: str) -> float:
    if not (match := kept(bot)).exists():
        upcard("duel", bot, "house:shark", *TERMS, f"--games={GAMES_REVIEWED}", "--save", match)
    return json.loads(upcard("review", match, "--json"))["players"][0]["loss_a_hand"]


def main(bots: list[str]) -> None:
    rated = ratings(bots)
    losses = [loss_a_hand(bot) for bot in rated]
    print("| Bot | Rating | Loss a hand |\n|---|---|---|")
    for (bot, rating), loss in zip(rated.items(), losses, strict=True):
        print(f"| {bot} | {rating:.0f} | {loss:.1%} |")
    print(
        f"\nSpearman's rank correlation: {correlation(range(len(losses)), np.argsort(np.argsort(losses)).tolist()):.2f}"
    )


if __name__ == "__main__":
    main(sys.argv[1:])
