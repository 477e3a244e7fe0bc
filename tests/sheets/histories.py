"""Made-up club histories, written with slips that are mended later, and an organiser who imports them truthfully."""

import datetime
from dataclasses import dataclass, replace
from random import Random

from games.models import Hand
from league.models import Entry, Event, Fixture, Round
from league.standings import tables
from tests.sheets.importing import preview, take

NAMES = ["Ann", "Bob", "Cyd", "Dee", "Eve", "John", "Kit"]
FIRST_NIGHT = datetime.date(2026, 9, 1)
HEADINGS = {
    "finals": "Player 1,Player 2,Score 1,Score 2",
    "results": "Player 1,Player 2,Winner",
    "hands": "Player 1,Player 2,Winner,Points",
}


@dataclass(frozen=True)
class Game:
    week: int
    date: datetime.date
    round: int
    players: tuple[str, ...]  # One alone has a bye.
    scores: tuple[int, int]


@dataclass
class Row:
    true: Game | None  # None for a row that should not be there.
    written: Game | None  # None while it is forgotten.


class History:
    def __init__(self, seed):
        dice = self.dice = Random(seed)
        self.dated = dice.random() < 0.5
        self.layout = dice.choice(["finals", "finals", "results", "hands"])
        self.places = dice.choice(["", "", "Round", "Event,Round"])
        self.order = dice.choice(["as played", "newest first", "shuffled"])
        self.slips = dice.choice([0, 0.15, 0.3, 0.6])
        self.weeks = []
        restarts = (self.dated or "Event" in self.places) and dice.random() < 0.5
        club, number = NAMES[: dice.randint(2, 7)], 0
        for week in range(dice.randint(1, 4)):
            self.weeks.append(rows := [])
            number = 0 if restarts else number
            for _ in range(dice.randint(1, 2)):
                number += 1
                seated = dice.sample(club, len(club))
                for at in range(0, len(seated), 2):
                    date = FIRST_NIGHT + datetime.timedelta(weeks=week)
                    game = self._played(Game(week, date, number, tuple(seated[at : at + 2]), self._scores()))
                    rows.append(self._written(game, may_be_forgotten=bool(rows)))
            if dice.random() < self.slips:
                rows.append(Row(None, replace(rows[0].true, players=("Xan", "Yul"), scores=self._scores())))

    def _scores(self):
        return (self.dice.randint(100, 130), self.dice.randint(1, 99))[:: self.dice.choice([1, -1])]

    def _played(self, game):
        """Now and then two people end on the very score that they had before."""
        earlier = [row.true for rows in self.weeks for row in rows if row.true and row.true.players == game.players]
        return replace(game, scores=earlier[0].scores) if earlier and self.dice.random() < 0.3 else game

    def _written(self, game, may_be_forgotten):
        dice, written = self.dice, game
        while dice.random() < self.slips:
            seat = dice.randrange(len(game.players))
            names = [name + "x" * (at == seat) for at, name in enumerate(written.players)]
            slips = [
                replace(written, scores=self._scores()),
                replace(written, scores=written.scores[::-1]),
                replace(
                    written, scores=tuple(score if score >= 100 else dice.randint(1, 99) for score in written.scores)
                ),
                replace(written, players=tuple(names)),
                replace(written, date=game.date + datetime.timedelta(days=dice.choice([-7, 1, 7, 30]))),
            ]
            written = dice.choice(slips)
        return Row(game, None if may_be_forgotten and dice.random() < self.slips / 4 else written)

    def mend(self, weeks, share):
        for row in (row for week in weeks for row in self.weeks[week]):
            if self.dice.random() < share:
                row.written = row.true

    def games(self, weeks):
        return [row.written for week in weeks for row in self.weeks[week] if row.written]

    def sheet(self, weeks):
        games = self.games(weeks)
        if self.order == "newest first":
            games.reverse()
        elif self.order == "shuffled":
            self.dice.shuffle(games)
        headings = ",".join(filter(None, ["Date" * self.dated, self.places, HEADINGS[self.layout]]))
        return "|".join([headings, *(line for game in games for line in self.lines(game))])

    def lines(self, game):
        before = [game.date] * self.dated + [f"Week {game.week + 1}"] * ("Event" in self.places)
        before += [game.round] * bool(self.places)
        if len(game.players) == 1:
            cells = [[game.players[0], "Bye", "", ""][: HEADINGS[self.layout].count(",") + 1]]
        else:
            (low, loser), (high, winner) = sorted(zip(game.scores, game.players, strict=True))
            results = {
                "finals": [game.scores],
                "results": [[winner]],
                "hands": [[loser, low], [winner, 50], [winner, high - 50]],
            }
            cells = [[*game.players, *result] for result in results[self.layout]]
        return [",".join(map(str, [*before, *each])) for each in cells]

    def imports(self):
        """Yield the weeks that each import covers. Weekly sheets may be gathered into one, which then grows."""
        dice, sheets = self.dice, []
        gathered = dice.choice([0, len(self.weeks), dice.randrange(len(self.weeks))])
        arrivals = list(range(len(self.weeks)))
        if dice.random() < 0.3:
            dice.shuffle(arrivals)
        for count, week in enumerate(arrivals):
            sheets = [*sheets, [week]] if count < gathered else [sorted(arrivals[: count + 1])]
            self.mend(sheets[-1], dice.choice([0, 0.5]))
            yield sheets[-1]
            if dice.random() < 0.4:
                self.mend(again := dice.choice(sheets), 0.5)
                yield again
        for weeks in sheets if dice.random() < 0.6 else [sorted(arrivals)]:
            self.mend(weeks, 1)
            yield weeks


class Organiser:
    """Knows which earlier imports held the same weeks, and says so when asked or when the preview has it wrong."""

    def __init__(self, league, history):
        self.league, self.history = league, history
        self.last_import, self.last_games = {}, {}
        self.asked = self.spoke_up = self.imports = 0

    def take(self, weeks):
        self.imports += 1
        text = self.history.sheet(weeks)
        copies = {self.last_import[week] for week in weeks if week in self.last_import}
        truth = {"copy_of": ",".join(map(str, copies)) or "none", "changed": "replace"}
        answers = {"sides": "one"}
        while True:
            comparison = preview(self.league, text, **answers).comparison
            asked = [question.option for question in comparison.questions if question.option not in answers]
            if "copy_of" not in asked and set(comparison.copies) != copies:
                self._check_excuse(weeks, copies, set(comparison.copies))
                self.spoke_up += 1
                answers["copy_of"] = truth["copy_of"]
            elif asked:
                self.asked += 1
                answers |= {option: truth[option] for option in asked}
            else:
                break
        if take(self.league, text, **answers).summary:
            self.last_import |= dict.fromkeys(weeks, self.league.sheet_imports.latest("pk").pk)
        self.last_games |= {week: self._said([week]) for week in weeks}

    def _said(self, weeks):
        games = (game for game in self.history.games(weeks) if len(game.players) == 2)
        return {frozenset(self.history.lines(game) + self.history.lines(_swapped(game))) for game in games}

    def _check_excuse(self, weeks, true, assumed):
        """Unasked, a copy may be missed only if it has no game of its own left, and assumed only if it shares one."""

        def held(imports):
            return {game for week, pk in self.last_import.items() if pk in imports for game in self.last_games[week]}

        said = self._said(weeks)
        for pk in true - assumed:
            assert not held([pk]) & said - held(assumed)
        for pk in assumed - true:
            assert held([pk]) & said


def _swapped(game):
    return replace(game, players=game.players[::-1], scores=game.scores[::-1])


def contents(league, *, events):
    """All that a league holds, without ids. With `events`, also the events and rounds that hold it."""
    fixtures = []
    hands = Hand.objects.filter(game__match__fixture__event__season__league=league)
    hands = list(hands.select_related("game"))
    for fixture in Fixture.objects.filter(event__season__league=league).for_display():
        said = [fixture.event.name, fixture.round and fixture.round.number] if events else []
        if match := fixture.match:
            names = [player.name for player in fixture.players]
            said += [sorted(zip(names, match.points, strict=True)), str(fixture.winner), match.played_on]
            said += [hand.facts for hand in hands if hand.game.match_id == match.pk]
        fixtures.append(str([*said, "" if match else fixture.home.name]))
    table = tables.season_table(league.current_season())
    found = {
        "fixtures": sorted(fixtures),
        "members": sorted(league.players.values_list("name", flat=True)),
        "table": sorted((row.player.name, row.points, *row.record) for row in table),
    }
    if events:
        own = Event.objects.filter(season__league=league)
        found["events"] = sorted(own.values_list("name", "date", "hidden", "state"))
        found["rounds"] = sorted(Round.objects.filter(event__in=own).values_list("event__name", "number", "status"))
        found["entries"] = sorted(Entry.objects.filter(event__in=own).values_list("event__name", "player__name"))
    return found
