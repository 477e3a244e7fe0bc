"""Thousands of hands played in step, and the lessons that they leave for each network."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from tuning.learning import Array
from tuning.orca import positions
from tuning.orca.positions import CARD, OFFERED, SLOTS, STOCK, TAKEN, UNSEEN
from upcard_kit.gin.cards import DECK
from upcard_kit.gin.hand import DEAD_STOCK
from upcard_kit.gin.moves import LOG_DRAW, LOG_PASS, LOG_TAKE
from upcard_kit.gin.rules import PRESETS, Rules
from upcard_kit.house.orca import reading
from upcard_kit.house.orca.networks import Network
from upcard_kit.house.orca.options import KNOCK, PLAY_ON
from upcard_kit.house.orca.stakes import LOST, stakes

ORCA, HASTY, SIMPLE, PATIENT, TIMELY = range(5)
"""Its opponents: itself, itself knocking at once, and plain play with three habits of knocking. Not the shark."""
STYLES = [0.7, 0.12, 0.06, 0.05, 0.07]
STUDIED = 0.4
"""The share of decisions whose every option the critic labels."""
TRACE = 0.55
MOST_TURNS = 40
BITS = 1 << np.arange(52)


class Terms:
    """A pool of rules, scores and upcards to play under."""

    def __init__(self, luck: np.random.Generator, size: int = 6000) -> None:
        plain = PRESETS["eaai"]
        usual = [plain] * 6 + [Rules(), PRESETS["oklahoma"], *PRESETS.values()]
        usual += [plain._replace(gin_bonus=0, undercut_bonus=0), Rules(gin_bonus=0, undercut_bonus=0)]
        rows = []
        for rules in usual * 5 + [self._unusual(luck) for _ in range(12)]:
            for _ in range(size // (len(usual) * 5 + 12)):
                upcard, scores = DECK[luck.integers(52)], (luck.integers(-35, 100, 2).clip(0) * rules.target // 100)
                doubled, (a, b) = rules.spade_doubles and upcard.suit == "S", scores.tolist()
                both = [stakes(rules, mine, doubled) for mine in ((a, b), (b, a))]
                facts = (
                    upcard.index,
                    rules.limit_for(upcard),
                    rules.big_gin_bonus is not None,
                    rules.opening == "offer",
                )
                rows.append((*facts, [each.worth for each in both], [each.summary for each in both]))
        self.upcard, self.limit, self.big_gin, self.offer, self.worth, summary = map(np.array, zip(*rows, strict=True))
        self.worth, self.summary = self.worth.astype(float), summary.astype("f4")

    @staticmethod
    def _unusual(luck: np.random.Generator) -> Rules:
        gin, undercut, limit = luck.integers(0, 55), luck.integers(0, 45), luck.choice([3, 5, 7, 10, 10, 15, 25])
        target = luck.choice([50, 100, 250, 500])
        return Rules(knock_limit=int(limit), gin_bonus=int(gin), undercut_bonus=int(undercut), target=int(target))


@dataclass
class Networks:
    reader: Network
    judge: Network
    critic: Network


class Round:
    """Seat 0 moves first. Every array has a row for each hand."""

    def __init__(self, networks: Networks, terms: Terms, size: int, luck: np.random.Generator, explore: float) -> None:
        self.networks, self.terms, self.luck, self.explore = networks, terms, luck, explore
        self.term = luck.integers(len(terms.upcard), size=size)
        every, keys = np.arange(size), luck.random((size, 52))
        self.top = terms.upcard[self.term]
        keys[every, self.top] = -1
        self.deck = keys.argsort(axis=1)
        self.held = np.stack([BITS[self.deck[:, 1:11]].sum(1), BITS[self.deck[:, 11:21]].sum(1)], axis=1)
        self.stock, self.next = BITS[self.deck[:, 21:]].sum(1), np.full(size, 21)
        self.exposed = np.zeros((size, 2), int)
        self.logs, self.length = np.zeros((size, 2 * MOST_TURNS + 2), int), np.zeros(size, int)
        self.style = np.zeros((size, 2), int)
        self.style[every, luck.integers(2, size=size)] = luck.choice(len(STYLES), size, p=STYLES)
        self.passes = np.where(terms.offer[self.term], 0, -1)
        """How many have passed the opening offer, or -1 once play is under way."""
        self.over, self.result = np.zeros(size, bool), np.zeros((size, 2), "f4")
        self.lessons: dict[str, list[Array]] = defaultdict(list)
        self.steps: list[tuple] = []

    def play(self) -> dict[str, Array]:
        for turn in range(MOST_TURNS):
            if len(games := np.flatnonzero(~self.over)):
                self._turn(games, turn)
        self._look_back()
        return {name: np.concatenate(parts) for name, parts in self.lessons.items()}

    def _turn(self, games: Array, turn: int) -> None:
        seat, terms, term = turn % 2, self.terms, self.term[games]
        hands, theirs = self.held[games, seat], self.held[games, 1 - seat]
        marks = np.zeros((len(games), 52, reading.MARKS), "f4")
        dealers = np.full(len(games), seat == 1)
        unseen, exposed, signs = positions.read_logs(
            self.logs[games], self.length[games], self.deck[games, 0], dealers, hands, marks
        )
        summary, limit = terms.summary[term, seat], terms.limit[term]
        signs = np.column_stack([signs, limit.clip(0, 25) / 10, summary[:, 9] - summary[:, 1]]).astype("f4")
        clues, truth = reading.clues(marks, signs), positions.truths(theirs)
        believed = reading.beliefs(1 / (1 + np.exp(-self.networks.reader(clues).clip(-20, 20))), marks)
        true = reading.beliefs(truth, marks)
        true_of_me = true.copy()
        true_of_me[:, : reading.DRAWS] = positions.truths(hands).transpose(0, 2, 1)
        true_of_me[:, reading.SPARES] = true_of_me[:, reading.HOLDS] - true_of_me[:, reading.MELDS]
        self._teach_reader(clues, truth, marks, self.style[games, seat] == ORCA)

        styles = np.eye(len(STYLES), dtype="f4")[self.style[games, 1 - seat], 1:]
        shared = (np.column_stack([signs, reading.threats(believed), summary]), np.column_stack([styles, summary]))
        passes = self.passes[games]
        offered = np.where(passes == seat, 1 + seat, 0) * (turn < 2)
        columns = [hands, theirs, unseen, self.stock[games], exposed, self.exposed[games, 1 - seat], self.top[games]]
        decisions = np.column_stack(
            [*columns, np.ones_like(games), limit, terms.big_gin[term], offered, np.arange(len(games))]
        )
        knowledge = ((believed, true, true_of_me), shared)

        declined = np.ones(len(games), bool)
        declined[passes < 2] = self._decide(games, turn, decisions, knowledge, passes < 2)
        self.passes[games] = np.where(declined & (offered > 0), passes + 1, -1)
        self._log(games[declined], np.where(offered[declined], LOG_PASS, LOG_DRAW))
        if (drawing := declined & (offered == 0)).any():
            cards = self.deck[games[drawing], self.next[games[drawing]]]
            self.next[games[drawing]] += 1
            self.stock[games[drawing]] ^= BITS[cards]
            decisions[drawing, CARD], decisions[:, TAKEN], decisions[:, OFFERED] = cards, 0, 0
            decisions[drawing, UNSEEN] ^= BITS[cards]
            decisions[:, STOCK] = self.stock[games]
            self._decide(games, turn, decisions, knowledge, drawing)

    def _decide(self, games: Array, turn: int, decisions: Array, knowledge: tuple, which: Array) -> Array:
        """Make each choice, and say where the face-up card was declined."""
        games, decisions, seat = games[which], decisions[which], turn % 2
        (believed, *true), shared = knowledge[0], [each[which] for each in knowledge[1]]
        style, every = self.style[games, seat], np.arange(len(games))
        taught, worths = style == ORCA, (self.terms.worth.reshape(-1, 2, 4, 100), 2 * self.term[games] + seat)
        options, judged, knocks = positions.lay_out(decisions, believed, shared[0], *worths)
        owner, slot, discard, deadwood = options.T
        may_knock = (discard >= 0) & (deadwood <= decisions[owner, positions.LIMIT])
        dead = (discard >= 0) & (52 - self.next[games[owner]] <= DEAD_STOCK)

        worth, labels = self.networks.judge(judged), np.full((len(options), 2), np.nan, "f4")
        labels[may_knock, KNOCK] = knocks[may_knock]
        worth[dead, PLAY_ON] = 0
        self._in_style(worth, style[owner], options, decisions[owner], true[1], turn)
        worth[:, KNOCK] = np.where(may_knock, worth[:, KNOCK] + 500 * (deadwood == 0), -np.inf)
        grid, row_at = np.full((len(games), SLOTS, 2), -np.inf, "f4"), np.zeros((len(games), SLOTS), int)
        grid[owner, slot], row_at[owner, slot] = worth, np.arange(len(options))
        grid = grid.reshape(len(games), -1)
        best = grid.argmax(1)
        heat = np.where(taught & (self.luck.random(len(games)) < self.explore), 0.12, 0)
        chosen = (grid + heat[:, None] * self.luck.gumbel(size=grid.shape)).argmax(1)
        rows, knocked = row_at[every, chosen // 2], chosen % 2 == KNOCK

        studied = taught & (self.luck.random(len(games)) < STUDIED)
        wanted, best_rows = studied[owner], row_at[every, best // 2]
        wanted[rows[taught]] = wanted[best_rows[taught]] = True
        criticised = positions.lay_open(options[wanted], decisions, tuple(true), shared[1], *worths)
        labels[wanted, PLAY_ON] = self.networks.critic(criticised)[:, 0] * ~dead[wanted]
        ended = knocked | dead[rows]
        step = (games, labels[best_rows, best % 2], chosen == best, ended)
        self.steps.append((seat, *(each[taught] for each in step), criticised[np.cumsum(wanted)[rows[taught]] - 1]))
        labels[dead, PLAY_ON] = np.nan
        self.lessons["judged"].append(judged[studied[owner]])
        self.lessons["labels"].append(labels[studied[owner]])
        self.lessons["options"].append(np.bincount(owner, minlength=len(games))[studied])
        moved = chosen >= 2
        self._discard(games[moved], seat, decisions[moved], discard[rows[moved]], knocked[moved], knocks[rows[moved]])
        self.over[games[ended]] = True
        return ~moved

    def _in_style(self, worth: Array, style: Array, options: Array, decisions: Array, of_me: Array, turn: int) -> None:
        _, _, discard, deadwood = options.T
        plain = -deadwood + self.luck.random(len(worth)) / 2
        melds = of_me[decisions[:, positions.PLACE], reading.WANTS, decisions[:, CARD]] > 0
        plain = np.where(discard < 0, np.where(melds, -200, 200), plain)
        knocks = (style == SIMPLE) | ((style == TIMELY) & (deadwood <= 13 - turn))
        worth[:, PLAY_ON] = np.where(style >= SIMPLE, plain, worth[:, PLAY_ON])
        worth[:, KNOCK] = np.where(style >= SIMPLE, np.where(knocks, plain + 0.5, -300), worth[:, KNOCK])
        worth[style == HASTY, KNOCK] += 10

    def _discard(self, games: Array, seat: int, decisions: Array, cards: Array, knocked: Array, worth: Array) -> None:
        got, took = decisions[:, CARD], decisions[:, TAKEN] > 0
        self._log(games[took], LOG_TAKE + got[took])
        self._log(games, cards)
        self.held[games, seat] ^= BITS[got] ^ BITS[cards]
        self.exposed[games, seat] = (self.exposed[games, seat] | BITS[got] * took) & ~BITS[cards]
        self.top[games] = cards
        for game, mine in zip(games[knocked].tolist(), worth[knocked].tolist(), strict=True):
            knocker, defender = self.held[game, seat], self.held[game, 1 - seat]
            theirs = positions.showdown(knocker, defender, self.terms.worth[self.term[game], 1 - seat], LOST, False)
            self.result[game, [seat, 1 - seat]] = mine, theirs

    def _log(self, games: Array, codes: Array) -> None:
        self.logs[games, self.length[games]] = codes
        self.length[games] += 1

    def _teach_reader(self, clues: Array, truth: Array, marks: Array, taught: Array) -> None:
        some = taught & (self.luck.random(len(taught)) < 0.06)
        wanted, hidden, known = truth[some], marks[some, :, reading.UNSEEN] > 0, marks[some, :, reading.KNOWN] > 0
        wanted[wanted[:, :, reading.HOLDS] > 0, reading.WANTS :] = np.nan
        wanted[~hidden, reading.HOLDS] = wanted[~(hidden | known), reading.MELDS] = np.nan
        self.lessons["clues"].append(clues.reshape(len(taught), 52, -1)[some].reshape(-1, clues.shape[1]))
        self.lessons["truths"].append(wanted.reshape(-1, reading.DRAWS))

    def _look_back(self) -> None:
        """The critic's targets, by temporal differences. A move made only to explore cuts the trace."""
        onward = self.result.copy()
        for seat, games, expected, followed, ended, rows in reversed(self.steps):
            self.lessons["criticised"].append(rows[~ended])
            self.lessons["returns"].append(onward[games[~ended], seat, None])
            onward[games, seat] = np.where(followed, (1 - TRACE) * expected + TRACE * onward[games, seat], expected)
