"""Gather lines into games and games into matches, scoring them with the one scorer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise

from sheets.reader.exceptions import ANOTHER_GAME, Problem, Question, listed
from sheets.reader.records import Ending, SheetGame, SheetLine, SheetMatch
from sheets.reader.setup import HOLLYWOOD
from upcard_kit.gin.hollywood import score_hollywood
from upcard_kit.gin.partnership import net
from upcard_kit.gin.scoring import MAX_HAND_POINTS, HandFacts, score_game

MAX_HANDS_IN_GAME = 1_000
_NO_GAME = (Ending.BYE, Ending.ENTERED, Ending.UNFINISHED, Ending.VOID)


@dataclass
class Assembler:
    overnight: str = ""  # The user's answer about games that run from one date into another.
    one_pad: bool = False  # Hand numbers that go on after a game's end are then a mistake, not a new game.
    exported: bool = False  # Upcard wrote the sheet, so it has accepted these scores before.
    errors: list[Problem | Question] = field(default_factory=list)
    doubts: list[Problem | Question] = field(default_factory=list)  # These can follow from one bad row.

    def matches(self, lines: Sequence[SheetLine]) -> list[SheetMatch]:
        games = [game for run in _runs(lines) for game in self._games(run)]
        self._check_two_players(games)
        matches: dict[object, SheetMatch] = {}
        # A correction can reopen a game that others follow. It stays, empty, so that they keep their numbers.
        reopened: dict[object, list[SheetGame]] = {}
        gameless = (line for line in lines if _is_gameless(line))
        starts = [*((game.first, game) for game in games), *((line, None) for line in gameless)]
        for line, game in sorted(starts, key=lambda start: start[0].row):
            grouped = (line.place.match or line.place.round) and (self.exported or not (game and game.columns))
            key = (line.place, line.date, frozenset(line.players)) if grouped else line.row
            match = matches.setdefault(key, SheetMatch(line))
            match.void |= Ending.VOID in (line.ending, game and game.ending)
            if game:
                match.games += reopened.pop(key, [])
                match.games.append(game if line.players == match.first.players else _turned(game))
            elif self.exported and line.game and line.ending is Ending.UNFINISHED:
                reopened.setdefault(key, []).append(SheetGame(line, [], (0, 0), None, over=False))
        return list(matches.values())

    def _games(self, run: list[SheetLine]) -> Iterator[SheetGame]:
        """Yield the games in a run of lines that have the same players and label."""
        if run[0].totals:
            yield self._final(run[0], run[0].totals)
            return
        if run[0].play.partners:
            yield self._deals(run)
            return
        numbers = [line.hand for line in run]
        if None not in numbers and len(set(numbers)) == len(run):
            run.sort(key=lambda line: line.hand or 0)
        start = 0
        while start < len(run):
            game, end = self._next_game(run, start)
            yield game
            start = end
            while start < len(run) and not self._may_follow(run[end - 1], run[start]):
                if run[start].facts != HandFacts():  # A pad's lines are often numbered beyond its last hand.
                    self.errors.append(self._after_the_end(game, run[end - 1], run[start]))
                start += 1

    def _next_game(self, run: list[SheetLine], start: int) -> tuple[SheetGame, int]:
        first, play = run[start], run[start].play
        hands: list[HandFacts] = []
        end = start

        def coming() -> Iterator[HandFacts]:
            """The scorer stops asking when the game is over, which leaves `end` just after its last line."""
            nonlocal end
            while end < len(run) and (end == start or self._continues(run[end - 1], run[end])):
                line = run[end]
                end += 1
                if line.facts is not None:
                    hands.append(line.facts if line.players == first.players else swapped(line.facts))
                    yield hands[-1]

        in_columns = play.kind == HOLLYWOOD and not (self.exported and first.game != "1")
        scorer = score_hollywood if in_columns else partial(score_game, hand_limit=play.hand_limit)
        score = scorer(coming(), play.rules)
        last, loser = run[end - 1], None
        if last.ending in (Ending.TIME, Ending.FORFEIT) and not score.over:
            forfeit = last.ending is Ending.FORFEIT
            loser = 1 - first.players.index(last.players[last.winner or 0]) if forfeit else None
            score = scorer(hands, play.rules, stopped=True, forfeited_by=loser)
            ending: Ending | None = last.ending
        else:
            ending = Ending.VOID if last.ending is Ending.VOID else None
        if len(hands) > MAX_HANDS_IN_GAME:
            self.errors.append(Problem(f"a game can have at most {MAX_HANDS_IN_GAME:,} hands.", first.row))
        columns = [SheetGame(first, [], each.totals, each.winner, each.over) for _, each in score.columns]
        game = SheetGame(first, hands, score.totals, score.winner, score.over, ending)
        game.forfeited_by, game.columns = loser, columns
        return game, end

    def _deals(self, run: list[SheetLine]) -> SheetGame:
        """Score the one game of a match with partners."""
        first, play = run[0], run[0].play
        tables: tuple[list[HandFacts], list[HandFacts]] = ([], [])
        for line in sorted(run, key=lambda line: line.hand or 0):
            if line.facts is not None:
                hands = tables[line.table]
                hands.append(line.facts if line.players == first.players else swapped(line.facts))
                if line.hand != len(hands) or len(hands) > MAX_HANDS_IN_GAME:
                    cause = f"table {'AB'[line.table]} needs one row for each deal, and deal {len(hands)} comes next."
                    self.errors.append(Problem(cause, line.row))
                    break
        nets = [net(deal, play.rules) for deal in zip(*tables, strict=False)]
        if any((deal.points or 0) > MAX_HAND_POINTS for deal in nets):
            self.errors.append(Problem(f"a deal nets at most {MAX_HAND_POINTS:,} points.", first.row))
            nets = []
        end = next((line for line in run if line.ending in (Ending.TIME, Ending.FORFEIT)), None)
        forfeit = end and end.ending is Ending.FORFEIT
        loser = 1 - first.players.index(end.players[end.winner or 0]) if end and forfeit else None
        score = score_game(nets, play.rules, hand_limit=play.hand_limit, stopped=bool(end), forfeited_by=loser)
        game = SheetGame(first, tables[0], score.totals, score.winner, score.over, end.ending if end else None)
        game.forfeited_by, game.beside = loser, tables[1]
        return game

    def _continues(self, previous: SheetLine, line: SheetLine) -> bool:
        """Whether a line belongs to the unfinished game before it."""
        if previous.ending in (Ending.TIME, Ending.FORFEIT):
            return False
        if line.hand is not None and line.hand == previous.hand and line.game and line.date == previous.date:
            self.errors.append(Problem(f"hand {line.hand:g} is already in row {previous.row}.", line.row))
        elif line.hand == 1 and (previous.hand or 0) > 1:
            return False
        if line.date == previous.date or not previous.date or (line.game and line.row == previous.row + 1):
            return True
        if not self.overnight:
            text = (
                f"The game between {listed(line.players)} is unfinished in row {previous.row}, and they play "
                f"again on another date in row {line.row}. Is that the same game?"
            )
            choices = {"continue": "they carried on", "new": "each date starts a new game"}
            self.doubts.append(Question("overnight", text, choices))
        return self.overnight == "continue"

    def _may_follow(self, last: SheetLine, line: SheetLine) -> bool:
        """Whether a line can begin a new game, after the one that ended with `last`."""
        if line.date != last.date or line.hand == 1:
            return True
        if self.one_pad and (line.hand is not None or line.facts == HandFacts()):
            return False
        return not line.game

    def _after_the_end(self, game: SheetGame, last: SheetLine, line: SheetLine) -> Problem:
        return Problem(
            f"the game between {listed(game.first.players)} ended {game.totals[0]}–{game.totals[1]} in row "
            f"{last.row}, so this hand cannot be part of it. Give it a new game number or hand number 1, "
            f"or set rules with a target other than {line.play.rules.target}.",
            line.row,
        )

    def _final(self, line: SheetLine, totals: tuple[int, int]) -> SheetGame:
        rules = line.play.rules
        leader = None if totals[0] == totals[1] else totals.index(max(totals))
        # Only boxes can carry the loser past the target, or past the winner.
        if not (self.exported or rules.box_bonus):
            if min(totals) >= rules.target:
                cause = (
                    f"both players have {rules.target} or more, but under these rules the game ends when one "
                    "does. Set the rules that it was played by, unless it is from another rummy game."
                )
                self.errors.append(Problem(cause, line.row))
            elif line.winner not in (None, leader) and any(totals):
                cause = f"the winner is {line.players[line.winner or 0]}, who does not have the higher score."
                self.errors.append(Problem(cause, line.row))
        winner = leader if line.winner is None else line.winner
        return SheetGame(line, [], totals, winner, True, line.ending, bare=True)

    def _check_two_players(self, games: list[SheetGame]) -> None:
        """Report a third name under one game's number, which splits it into unfinished games."""
        seen: dict[object, list[SheetGame]] = {}
        for game in games:
            if game.first.game and not game.bare:
                for player in game.first.players:
                    seen.setdefault((game.first.date, game.first.place, game.first.game, player), []).append(game)
        for together in seen.values():
            for one, other in pairwise(together):
                if not (one.over and other.over) and set(one.first.players) != set(other.first.players):
                    cause = (
                        f"game {one.first.game} is between {listed(other.first.players)} here, but between "
                        f"{listed(one.first.players)} in row {one.first.row}. Gin Rummy is for two players. "
                        f"{ANOTHER_GAME}, unless a name is misspelt."
                    )
                    self.doubts.append(Problem(cause, other.first.row))


def _is_gameless(line: SheetLine) -> bool:
    if line.ending is Ending.UNFINISHED:
        return line.facts is None  # Scores so far do not make a result.
    return line.ending in _NO_GAME and line.facts is None and line.totals is None


def _runs(lines: Sequence[SheetLine]) -> list[list[SheetLine]]:
    """Group lines by players and label. A line with no label takes the players' last, as in merged cells."""
    runs: list[list[SheetLine]] = []
    labelled: dict[object, list[SheetLine]] = {}
    latest: dict[object, list[SheetLine]] = {}
    for line in lines:
        if _is_gameless(line):
            continue
        if line.totals:
            runs.append([line])
            continue
        table = (line.place, frozenset(line.players))
        run = labelled.get((table, line.game)) if line.game else latest.get(table)
        if run is None and table in latest and len(latest[table]) == 1 and not latest[table][0].game:
            run = latest[table]
        if run is None:
            runs.append(run := [])
        run.append(line)
        latest[table] = labelled[table, line.game] = run
    return runs


def _other(seat: int | None) -> int | None:
    return None if seat is None else 1 - seat


def swapped(facts: HandFacts) -> HandFacts:
    return facts._replace(knocker=_other(facts.knocker), winner=_other(facts.winner))


def _turned(game: SheetGame) -> SheetGame:
    first = replace(game.first, players=game.first.players[::-1], dealer=_other(game.first.dealer))
    hands, totals = [swapped(facts) for facts in game.hands], (game.totals[1], game.totals[0])
    game = replace(game, forfeited_by=_other(game.forfeited_by), columns=list(map(_turned, game.columns)))
    return replace(
        game,
        first=first,
        hands=hands,
        beside=list(map(swapped, game.beside)),
        totals=totals,
        winner=_other(game.winner),
    )
