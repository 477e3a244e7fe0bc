"""The review against truths that it did not make: `python -m benchmarks.review [BOT BOT ...]`.

It plants blunders in the shark's games. Given bots, it asks whether 20 games of each rank them as thousands do.
They are named as for `upcard gauntlet`. What is played is kept in build/review, and not played again.
"""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from statistics import correlation, fmean, median

import numpy as np

from upcard_kit import Game, Hand, Move, View
from upcard_kit.gin.cards import cards_in
from upcard_kit.gin.melds import best_discards, least_deadwood
from upcard_kit.gin.moves import DRAW
from upcard_kit.house import next_move
from upcard_kit.review.decisions import CLOSE, MISTAKE, judge

FOLDER = Path("build/review")
TERMS = ["--rules=eaai", "--seed=docs"]
GAMES_A_PAIR, GAMES_REVIEWED = 160, 20


def blunders(hand: Hand, view: View) -> Iterator[tuple[str, Move]]:
    """Moves that are bad by the count of deadwood alone."""
    held = view.hand_mask
    if hand.phase == "draw" and view.top_discard:
        after = best_discards(held | view.top_discard.bit, view.top_discard.bit)[0]
        if after == 0 or after <= least_deadwood(held) - 20:
            yield "Leaving a card that gives gin, or saves 20 points", DRAW
    elif hand.phase == "discard":
        least, best = best_discards(held, view.taken.bit if view.taken else 0)
        worst = max((card for card in view.hand if card is not view.taken), key=lambda c: least_deadwood(held ^ c.bit))
        if least == 0:
            yield "Playing on with gin in hand", Move("discard", cards_in(best)[0])
        elif least_deadwood(held ^ worst.bit) >= least + 20:
            yield "Breaking a meld, for 20 more points", Move("discard", worst)


def plant(games: int = 20) -> None:
    costs = defaultdict(list)
    for number in range(games):
        game = Game("eaai", f"planted {number}")
        while not game.over:
            hand = game.deal() if game.hand.over else game.hand
            view, own = game.view(hand.to_move), next_move("shark", hand, game.points)
            for kind, move in [*blunders(hand, view), ("The shark's own moves", own)] if hand.phase != "stock" else ():
                costs[kind].append(judge(view, move).cost)
            game.play(own)
    print("| Moves | How many | Median cost | Inaccurate | Called mistakes |\n|---|---|---|---|---|")
    for kind, each in sorted(costs.items()):
        shares = (f"{fmean(cost >= least for cost in each):.0%}" for least in (CLOSE, MISTAKE))
        print(f"| {kind} | {len(each):,} | {median(each):.1%} | {' | '.join(shares)} |")


def upcard(*arguments: str | Path) -> str:
    command = [sys.executable, "-m", "upcard_kit", *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def kept(*names: str) -> Path:
    FOLDER.mkdir(parents=True, exist_ok=True)
    return FOLDER / f"{sha256(repr(names).encode()).hexdigest()[:16]}.json"


def ratings(bots: list[str]) -> dict[str, float]:
    if not (result := kept(*bots)).exists():
        length = f"--games={GAMES_A_PAIR}", f"--block={GAMES_A_PAIR}"
        result.write_text(upcard("gauntlet", *bots, *TERMS, *length, "--duplicate-deals", "--json"))
    return {row["bot"]: row["rating"]["value"] for row in json.loads(result.read_text())["ranking"]}


def loss_a_hand(bot: str) -> float:
    if not (match := kept(bot)).exists():
        upcard("duel", bot, "house:shark", *TERMS, f"--games={GAMES_REVIEWED}", "--save", match)
    return json.loads(upcard("review", match, "--json"))["players"][0]["loss_a_hand"]


def rank(bots: list[str]) -> None:
    rated = ratings(bots)
    losses = [loss_a_hand(bot) for bot in rated]
    print("| Bot | Rating | Loss a hand |\n|---|---|---|")
    for (bot, rating), loss in zip(rated.items(), losses, strict=True):
        print(f"| {bot} | {rating:.0f} | {loss:.1%} |")
    print(
        f"\nSpearman's rank correlation: {correlation(range(len(losses)), np.argsort(np.argsort(losses)).tolist()):.2f}"
    )


if __name__ == "__main__":
    plant()
    if sys.argv[1:]:
        rank(sys.argv[1:])
