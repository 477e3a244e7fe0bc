"""A match as JSON Lines, and the check that it was dealt from its seed and scored by its rules.

Format 1 is a heading, then for each game its hands and a last line with its score. `upcard judge` reads
every line. In a hand's line seat 0 moved first; everywhere else seats 0 and 1 are the two bots.
Format 2 adds `deals` to the heading. Only a match of independent deals needs it, so others stay in format 1.
Format 3 is a card table's. Its heading may have `hollywood` or `hand_limit`, and its last game may be `cut_short`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from upcard_kit.arena.referee import GameRecord
from upcard_kit.gin import judging, notation, packing
from upcard_kit.gin.game import Game
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed

FORMATS = (1, 2, 3)
HEADING = "upcard_match"

JsonLine = dict[str, Any]


class Mismatch(ValueError):
    """The file is not what its seed and rules would have produced."""


def heading(names: Sequence[str], rules: Rules, seed: Seed, games: int) -> JsonLine:
    return {
        **({HEADING: 2, "deals": "independent"} if seed.independent else {HEADING: 1}),
        "bots": list(names),
        "games": games,
        "rules": rules.to_dict(),
        "seed": seed.text,
        "seed_hash": seed.commitment,
    }


def game_lines(game: GameRecord, rules: Rules) -> Iterator[JsonLine]:
    yield from _hand_lines(game.number, game.moves, rules)
    score = game.score(rules)
    yield {
        "game": game.number,
        "hands": [notation.write_facts(facts) for facts in game.hands],
        "stopped": game.stopped,
        "forfeited_by": game.forfeit.seat if game.forfeit else None,
        "totals": list(score.totals),
        "winner": score.winner,
    }


def table_lines(
    names: Sequence[str], games: Sequence[tuple[Game, Sequence[bytes]]], quitter: int | None
) -> Iterator[JsonLine]:
    """Yield the match file of a card table's games and packed hands. A `quitter` forfeits an unfinished game."""
    first = games[0][0]
    terms = {HEADING: 3, "hollywood": first.hollywood, "hand_limit": first.hand_limit}
    yield heading(names, first.rules, first.seed, len(games)) | terms
    for game, hands in games:
        yield from _hand_lines(game.number, hands, game.rules)
        forfeited_by = None if game.over else quitter
        score = game.score_if(forfeited_by)
        yield {
            "game": game.number,
            "hands": [notation.write_facts(facts) for facts in game.hands],
            **({"scoring": "hollywood"} if game.hollywood else {}),
            **({"hand_limit": game.hand_limit} if game.hand_limit else {}),
            "stopped": game.stopped,
            "forfeited_by": forfeited_by,
            "cut_short": not score.over,
            "totals": list(score.totals),
            "winner": score.winner,
        }


def _hand_lines(game: int, hands: Sequence[bytes], rules: Rules) -> Iterator[JsonLine]:
    for number, moves in enumerate(hands, start=1):
        yield {"game": game, "hand": number, **hand_line(packing.replay(moves, rules))}


def hand_line(hand: Hand) -> JsonLine:
    score = hand.score
    winner = None if score.winner is None else int(score.winner == hand.dealer)
    result = {"outcome": score.outcome.value, "winner": winner, "points": score.points}
    return {"dealer": hand.dealer, **notation.write_hand(hand), **result}


def stated_rules(line: object) -> Rules | None:
    """The rules of the match, if this line is its heading."""
    if not isinstance(line, Mapping) or HEADING not in line:
        return None
    if line[HEADING] not in FORMATS:
        raise notation.NotationError("This match file is not in format 1, 2 or 3. Upgrade Upcard to read it.")
    return Rules.from_dict(line.get("rules", {}))


def stated_length(heading: Mapping[str, Any]) -> tuple[bool, int | None]:
    """Whether its games are Hollywood sheets, and how many hands they last if that is fixed."""
    if heading[HEADING] < 3:
        return False, None
    if (limit := heading.get("hand_limit")) is not None and (type(limit) is not int or limit < 1):
        raise Mismatch("The heading's hand_limit is not a number of hands.")
    return heading.get("hollywood") is True, limit


@dataclass
class Audit:
    """Verifies a match file. Call `begin` with the heading, `check` with each further line, then `finish`."""

    rules: Rules
    seed: Seed
    most_games: int
    hollywood: bool = False
    hand_limit: int | None = None
    at_table: bool = False
    cut_short: bool = False
    """The last game was left unfinished, as when an organiser ends a match."""
    games: int = 0
    hands: int = 0
    wins: list[int] = field(default_factory=lambda: [0, 0])
    _game: Game | None = None
    """The game whose hands are being read."""

    @classmethod
    def begin(cls, line: Any, published: str | None = None) -> "Audit":
        if (rules := stated_rules(line)) is None:
            raise Mismatch("This is not a match file: its first line is not a heading.")
        if (deals := line.get("deals", "duplicate")) not in ("duplicate", "independent"):
            raise Mismatch("The heading's deals are neither “duplicate” nor “independent”.")
        seed = replace(Seed.from_text(str(line.get("seed"))), independent=deals == "independent")
        for expected in (line.get("seed_hash"), *filter(None, [published])):
            if seed.commitment != str(expected).strip().lower():
                raise Mismatch(f"The seed's hash is {seed.commitment}, which is not the one published.")
        if type(line.get("games")) is not int:
            raise Mismatch("The heading does not say how many games there were.")
        return cls(rules, seed, line["games"], *stated_length(line), at_table=line[HEADING] >= 3)

    def check(self, line: Any) -> None:
        if not isinstance(line, Mapping) or line.get("game") != self.games + 1:
            raise Mismatch(f"Game {self.games + 1} should come next.")
        if "moves" in line:
            self._check_hand(line)
        else:
            self._check_game(line)

    def finish(self) -> None:
        if self._game or self.games != self.most_games:
            raise Mismatch(f"The heading promises {self.most_games:,} games, but there are {self.games:,}.")

    def _next_game(self) -> Game:
        return Game(self.rules, self.seed, self.games + 1, None, self.hollywood, self.hand_limit)

    def _check_hand(self, line: Mapping[str, Any]) -> None:
        game = self._game = self._game or self._next_game()
        where = f"Game {game.number}, hand {len(game.hands) + 1}"
        if game.over:
            raise Mismatch(f"{where} comes after the end of the game.")
        dealt, hand = game.deal() if game.hands else game.hand, judging.play_through(line, self.rules)
        if line.get("dealer") != dealt.dealer or hand.deal != dealt.deal:
            raise Mismatch(f"{where} is not the deal that the seed gives.")
        score = hand.score
        if (line.get("outcome"), line.get("winner"), line.get("points")) != score[:3]:
            raise Mismatch(f"{where} replays to {score.outcome} for {score.points}, which is not what it says.")
        for fields in line["moves"]:
            game.play(notation.read_move(fields))

    def _check_game(self, line: Mapping[str, Any]) -> None:
        game = self._game or self._next_game()
        answer = judging.judge(line, self.rules)
        if self.at_table:
            score = game.score_if(line.get("forfeited_by"))
            answer = {"totals": list(score.totals), "winner": score.winner}
            self.cut_short = line.get("cut_short") is True and game.number == self.most_games and not score.over
        listed = [notation.read_facts(fields)._replace(upcard=None) for fields in line["hands"]]
        if listed != [facts._replace(upcard=None) for facts in game.hands]:
            raise Mismatch(f"The hands listed for game {game.number} are not those that were played.")
        if line.get("forfeited_by") is None and not game.over and not self.cut_short:
            raise Mismatch(f"Game {game.number} stops before either player has reached the target.")
        if (answer["totals"], answer["winner"]) != (line.get("totals"), line.get("winner")):
            raise Mismatch(f"Game {self.games + 1} adds up to {answer['totals']}, which is not what it says.")
        if answer["winner"] is not None:
            self.wins[answer["winner"]] += 1
        self.games += 1
        self.hands += len(game.hands)
        self._game = None
