"""A match as JSON Lines, and the check that it was dealt from its seed and scored by its rules.

Format 1 is a heading, then for each game its hands and a last line with its score. `upcard judge` reads
every line. In a hand's `seat` and `winner`, 0 moved first; everywhere else seats 0 and 1 are the two bots.
In any format, the heading may have `kit_version` and `bot_hashes`, which nothing needs in order to read it.
Format 2 adds `deals` to the heading. Only a match of independent deals needs it, so others stay in format 1.
Format 3 is a card table's. Its heading may have `hollywood` or `hand_limit`, and its last game may be `cut_short`.
Format 4 is for a table at which an organiser stepped in. Its heading may have `void` and `later_seeds`, and a game may
be `stated`, or `stopped` before the rules would stop it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from upcard_kit.arena.referee import GameRecord
from upcard_kit.gin import judging, notation, packing
from upcard_kit.gin.game import Game
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed
from upcard_kit.version import VERSION

FORMATS = (1, 2, 3, 4)
HEADING = "upcard_match"

JsonLine = dict[str, Any]


class Mismatch(ValueError):
    """The file is not what its seed and rules would have produced."""


class Reseeding(NamedTuple):
    """From this hand on, another seed deals."""

    game: int
    hand: int
    seed: Seed


@dataclass(frozen=True)
class Dealer:
    """Deals a match's games as they were dealt."""

    rules: Rules
    seed: Seed
    hollywood: bool = False
    hand_limit: int | None = None
    later: Sequence[Reseeding] = ()

    def begin(self, number: int) -> Game:
        seeds = [self.seed, *(each.seed for each in self.later if each.game < number)]
        return Game(self.rules, seeds[-1], number, None, self.hollywood, self.hand_limit)

    def deal(self, game: Game) -> Hand:
        """The game's next hand, or its first."""
        if game.hands:
            game.deal()
        for each in self.later:
            if (each.game, each.hand) == (game.number, len(game.hands) + 1):
                game.redeal(each.seed)
        return game.hand


class TableGame(NamedTuple):
    game: Game
    hands: Sequence[bytes]
    """Packed."""
    forfeited_by: int | None = None
    stated: tuple[int | None, tuple[int, int]] | None = None
    """The winner and the totals, if an organiser entered them."""


def heading(
    names: Sequence[str], rules: Rules, seed: Seed, games: int, hashes: Sequence[str] = ("", ""), kit: str = VERSION
) -> JsonLine:
    """A hash is that of a bot's upload. It is empty for a person, and for a house bot, which is part of the kit."""
    return {
        **({HEADING: 2, "deals": "independent"} if seed.independent else {HEADING: 1}),
        "bots": list(names),
        "bot_hashes": [each or None for each in hashes],
        "kit_version": kit or None,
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
    names: Sequence[str],
    dealer: Dealer,
    games: Sequence[TableGame],
    *,
    void: bool = False,
    hashes: Sequence[str] = ("", ""),
) -> Iterator[JsonLine]:
    """Yield the match file of a card table."""
    terms: JsonLine = {HEADING: 3, "hollywood": dealer.hollywood, "hand_limit": dealer.hand_limit}
    if void or dealer.later or any(each.stated or each.game.stopped for each in games):
        later = [
            {"game": game, "hand": hand, "seed": seed.text, "seed_hash": seed.commitment}
            for game, hand, seed in dealer.later
        ]
        terms |= {HEADING: 4, "void": void, "later_seeds": later}
    yield heading(names, dealer.rules, dealer.seed, len(games), hashes) | terms
    for game, hands, quitter, stated in games:
        yield from _hand_lines(game.number, hands, game.rules)
        forfeited_by = None if game.over else quitter
        score = game.score_if(forfeited_by)
        winner, totals = stated or (score.winner, score.totals)
        yield {
            "game": game.number,
            "hands": [notation.write_facts(facts) for facts in game.hands],
            **({"scoring": "hollywood"} if game.hollywood else {}),
            **({"hand_limit": game.hand_limit} if game.hand_limit else {}),
            **({"stated": True} if stated else {}),
            "stopped": game.stopped,
            "forfeited_by": forfeited_by,
            "cut_short": not (score.over or stated),
            "totals": list(totals),
            "winner": winner,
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
        raise notation.NotationError("This match file is not in format 1, 2, 3 or 4. Upgrade Upcard to read it.")
    return Rules.from_dict(line.get("rules", {}))


def stated_length(heading: Mapping[str, Any]) -> tuple[bool, int | None]:
    """Whether its games are Hollywood sheets, and how many hands they last if that is fixed."""
    if heading[HEADING] < 3:
        return False, None
    if (limit := heading.get("hand_limit")) is not None and (type(limit) is not int or limit < 1):
        raise Mismatch("The heading's hand_limit is not a number of hands.")
    return heading.get("hollywood") is True, limit


def _checked_seed(line: Mapping[str, Any], independent: bool) -> Seed:
    seed = replace(Seed.from_text(str(line.get("seed"))), independent=independent)
    if seed.commitment != str(line.get("seed_hash")).strip().lower():
        raise Mismatch(f"The seed's hash is {seed.commitment}, which is not the one published.")
    return seed


def _later_seeds(heading: Mapping[str, Any], independent: bool) -> Iterator[Reseeding]:
    listed = heading.get("later_seeds", []) if heading[HEADING] >= 4 else []
    for each in listed if isinstance(listed, list) else [None]:
        if not isinstance(each, Mapping) or type(each.get("game")) is not int or type(each.get("hand")) is not int:
            raise Mismatch("Each of the heading's later_seeds needs a game and a hand.")
        yield Reseeding(each["game"], each["hand"], _checked_seed(each, independent))


@dataclass
class Audit:
    """Verifies a match file. Call `begin` with the heading, `check` with each further line, then `finish`."""

    dealer: Dealer
    most_games: int
    format: int = 1
    void: bool = False
    cut_short: bool = False
    """The last game was left unfinished, as when an organiser voids a match."""
    games: int = 0
    hands: int = 0
    wins: list[int] = field(default_factory=lambda: [0, 0])
    """By seat. A Hollywood sheet has three games to win."""
    on_trust: list[int] = field(default_factory=list)
    """The games that were forfeited, or that an organiser stopped or gave final scores."""
    _game: Game | None = None
    """The game whose hands are being read."""

    @classmethod
    def begin(cls, line: Any, published: str | None = None) -> "Audit":
        if (rules := stated_rules(line)) is None:
            raise Mismatch("This is not a match file: its first line is not a heading.")
        if (deals := line.get("deals", "duplicate")) not in ("duplicate", "independent"):
            raise Mismatch("The heading's deals are neither “duplicate” nor “independent”.")
        seed = _checked_seed(line, deals == "independent")
        later = list(_later_seeds(line, seed.independent))
        hashes = [seed.commitment, *(each.seed.commitment for each in later)]
        if published and published.strip().lower() not in hashes:
            raise Mismatch(f"The seed's hash is {seed.commitment}, which is not the one published.")
        if type(line.get("games")) is not int:
            raise Mismatch("The heading does not say how many games there were.")
        dealer = Dealer(rules, seed, *stated_length(line), later)
        return cls(dealer, line["games"], line[HEADING], void=line.get("void") is True)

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

    def _check_hand(self, line: Mapping[str, Any]) -> None:
        game = self._game = self._game or self.dealer.begin(self.games + 1)
        where = f"Game {game.number}, hand {len(game.hands) + 1}"
        if game.over:
            raise Mismatch(f"{where} comes after the end of the game.")
        dealt, hand = self.dealer.deal(game), judging.play_through(line, game.rules)
        if line.get("dealer") != dealt.dealer or hand.deal != dealt.deal:
            raise Mismatch(f"{where} is not the deal that the seed gives.")
        score = hand.score
        if (line.get("outcome"), line.get("winner"), line.get("points")) != score[:3]:
            raise Mismatch(f"{where} replays to {score.outcome} for {score.points}, which is not what it says.")
        for fields in line["moves"]:
            game.play(notation.read_move(fields))

    def _check_game(self, line: Mapping[str, Any]) -> None:
        game = self._game or self.dealer.begin(self.games + 1)
        answer = judging.judge(line, game.rules)
        listed = [notation.read_facts(fields)._replace(upcard=None) for fields in line["hands"]]
        if listed != [facts._replace(upcard=None) for facts in game.hands]:
            raise Mismatch(f"The hands listed for game {game.number} are not those that were played.")
        if self.format >= 3:
            winners = self._check_ending_at_table(game, line)
        else:
            if line.get("forfeited_by") is None and not game.over:
                raise _unfinished(game)
            _check_score(game, line, answer["totals"], answer["winner"])
            winners = [answer["winner"]]
        for seat in (0, 1):
            self.wins[seat] += winners.count(seat)
        self.games += 1
        self.hands += len(game.hands)
        self._game = None

    def _check_ending_at_table(self, game: Game, line: Mapping[str, Any]) -> list[int | None]:
        """Return the winner of the game, or of each on a Hollywood sheet."""
        played_out = game.over
        if self.format >= 4 and line.get("stated") is True and not played_out:
            self.on_trust.append(game.number)
            return [line.get("winner")]
        if self.format >= 4 and line.get("stopped") is True:
            game.stop()
        score = game.score_if(line.get("forfeited_by"))
        self.cut_short = line.get("cut_short") is True and game.number == self.most_games and not score.over
        if not (score.over or self.cut_short):
            raise _unfinished(game)
        _check_score(game, line, list(score.totals), score.winner)
        if score.over and not played_out:
            self.on_trust.append(game.number)
        return [each.score.winner for each in score.columns] or [score.winner]


def _unfinished(game: Game) -> Mismatch:
    return Mismatch(f"Game {game.number} stops before either player has reached the target.")


def _check_score(game: Game, line: Mapping[str, Any], totals: object, winner: object) -> None:
    if (totals, winner) != (line.get("totals"), line.get("winner")):
        raise Mismatch(f"Game {game.number} adds up to {totals}, which is not what it says.")
