"""Play thousands of hands in step, and collect training examples for each network."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from tuning.learner import Array
from tuning.orca import positions
from tuning.orca.positions import CARD, OFFERED, SLOTS, STOCK, TAKEN, UNSEEN
from upcard_kit.gin.cards import DECK
from upcard_kit.gin.hand import DEAD_STOCK
from upcard_kit.gin.moves import LOG_DRAW, LOG_PASS, LOG_TAKE
from upcard_kit.gin.rules import PRESETS, Rules
from upcard_kit.house.networks import Network
from upcard_kit.house.orca import history
from upcard_kit.house.orca.beliefs import DRAWS, HOLDS, MELDS, SHEDS_HELD, WANTS, beliefs, believe, threats, with_feeds
from upcard_kit.house.orca.options import KNOCK, PLAY_ON
from upcard_kit.house.orca.stakes import LOST, stakes

ORCA, HASTY, SIMPLE, PATIENT, TIMELY = range(5)
"""Its opponents: itself, itself knocking at once, and plain play with three habits of knocking. Not the shark."""
STYLES = [0.8, 0.08, 0.04, 0.03, 0.05]
CONTENDING = 0.15
"""The chance that an option is studied falls by a factor of e for each step of this size behind the judge's best."""
READ = 0.12
"""The share of turns that teach the readers."""
TRACE = 0.55
MOST_TURNS = 40
BITS = 1 << np.arange(52)


class TermsPool:
    """A pool of rules, scores and upcards to play under."""

    def __init__(self, rng: np.random.Generator, size: int = 9000) -> None:
        plain = PRESETS["eaai"]
        usual = [plain] * 10 + [Rules(), PRESETS["oklahoma"], *PRESETS.values()]
        usual += [plain._replace(gin_bonus=0, undercut_bonus=0), Rules(gin_bonus=0, undercut_bonus=0)]
        rows = []
        for rules in usual * 5 + [self._unusual(rng) for _ in range(12)]:
            for _ in range(size // (len(usual) * 5 + 12)):
                upcard, scores = DECK[rng.integers(52)], (rng.integers(-35, 100, 2).clip(0) * rules.target // 100)
                doubled, (a, b) = rules.doubles(upcard), scores.tolist()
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
    def _unusual(rng: np.random.Generator) -> Rules:
        gin, undercut, limit = rng.integers(0, 55), rng.integers(0, 45), rng.choice([3, 5, 7, 10, 10, 15, 25])
        target = rng.choice([50, 100, 250, 500])
        return Rules(knock_limit=int(limit), gin_bonus=int(gin), undercut_bonus=int(undercut), target=int(target))


@dataclass
class Networks:
    glance: Network
    reader: Network
    judge: Network
    critic: Network


class Round:
    """A batch of hands played in step. Seat 0 moves first, and every array has a row for each hand."""

    def __init__(
        self, networks: Networks, terms: TermsPool, size: int, rng: np.random.Generator, explore: float
    ) -> None:
        self.networks, self.terms, self.rng, self.explore = networks, terms, rng, explore
        self.term = rng.integers(len(terms.upcard), size=size)
        every, keys = np.arange(size), rng.random((size, 52))
        self.top = terms.upcard[self.term]
        keys[every, self.top] = -1
        self.deck = keys.argsort(axis=1)
        self.held = np.stack([BITS[self.deck[:, 1:11]].sum(1), BITS[self.deck[:, 11:21]].sum(1)], axis=1)
        self.stock, self.next = BITS[self.deck[:, 21:]].sum(1), np.full(size, 21)
        self.exposed = np.zeros((size, 2), int)
        self.logs, self.length = np.zeros((size, 2 * MOST_TURNS + 2), int), np.zeros(size, int)
        self.style = np.zeros((size, 2), int)
        self.style[every, rng.integers(2, size=size)] = rng.choice(len(STYLES), size, p=STYLES)
        self.passes = np.where(terms.offer[self.term], 0, -1)
        """How many have passed the opening offer, or -1 once play is under way."""
        self.over, self.result = np.zeros(size, bool), np.zeros((size, 2), "f4")
        self.sheds = np.full((DRAWS - SHEDS_HELD, size, 52), 0.2, "f4")
        """What the last player to move believed that the other would discard."""
        self.awaiting: list[tuple[Array, Array]] = []
        """For each turn, the hands that teach the readers, and their truths, which the next turn completes."""
        self.lessons: dict[str, list[Array]] = defaultdict(list)
        self.steps: list[tuple] = []

    def play(self) -> dict[str, Array]:
        for turn in range(MOST_TURNS):
            if len(games := np.flatnonzero(~self.over)):
                self._turn(games, turn)
        self._look_back()
        self.lessons["truths"] = [truth.transpose(1, 2, 0) for _, truth in self.awaiting]
        return {name: np.concatenate(parts) for name, parts in self.lessons.items()}

    def _turn(self, games: Array, turn: int) -> None:
        seat, terms, term = turn % 2, self.terms, self.term[games]
        hands, theirs = self.held[games, seat], self.held[games, 1 - seat]
        marks = np.zeros((history.MARKS, len(games), 52), "f4")
        dealers = np.full(len(games), seat == 1)
        unseen, exposed, signs = positions.read_logs(
            self.logs[games], self.length[games], self.deck[games, 0], dealers, hands, marks
        )
        summary, limit = terms.summary[term, seat], terms.limit[term]
        signs = np.column_stack([signs, limit.clip(0, 25) / 10, summary[:, 9] - summary[:, 1]]).astype("f4")
        believed, truth = self._believe(marks, signs), positions.truths(theirs)
        true = beliefs(np.concatenate([truth, believed[SHEDS_HELD:DRAWS]]), marks)
        true_of_me = with_feeds(np.concatenate([positions.truths(hands), self.sheds[:, games], true[DRAWS:]]))
        self.sheds[:, games] = believed[SHEDS_HELD:DRAWS]
        self._teach_readers(games, marks, signs, truth, self.style[games, seat] == ORCA)

        styles = np.eye(len(STYLES), dtype="f4")[self.style[games, 1 - seat], 1:]
        shared = np.column_stack([signs, threats(believed), summary])
        passes = self.passes[games]
        offered = np.where(passes == seat, 1 + seat, 0) * (turn < 2)
        columns = [hands, theirs, unseen, self.stock[games], exposed, self.exposed[games, 1 - seat], self.top[games]]
        decisions = np.column_stack(
            [*columns, np.ones_like(games), limit, terms.big_gin[term], offered, np.arange(len(games))]
        )
        views = [np.ascontiguousarray(each.transpose(1, 0, 2)) for each in (believed, true, true_of_me)]
        knowledge = (views, (shared, np.column_stack([styles, shared])))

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

    def _believe(self, marks: Array, signs: Array) -> Array:
        """A few positions at a time, so that their clues stay in the processor's cache."""
        glance, reader = self.networks.glance, self.networks.reader
        parts = (slice(at, at + 40) for at in range(0, len(signs), 40))
        return np.concatenate([believe(glance, reader, marks[:, at], signs[at]) for at in parts], axis=1)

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
        heat = np.where(taught & (self.rng.random(len(games)) < self.explore), 0.12, 0)
        chosen = (grid + heat[:, None] * self.rng.gumbel(size=grid.shape)).argmax(1)
        rows, knocked = row_at[every, chosen // 2], chosen % 2 == KNOCK

        contends = worth.max(1) > grid[every, best][owner] + CONTENDING * np.log(self.rng.random(len(owner)))
        studied = taught & (np.bincount(owner, contends * (1 + may_knock)) > 1)
        learnt, best_rows = studied[owner] & contends, row_at[every, best // 2]
        wanted = learnt.copy()
        wanted[rows[taught]] = wanted[best_rows[taught]] = True
        criticised = positions.lay_open(options[wanted], judged[wanted], decisions, tuple(true), shared[1], *worths)
        labels[wanted, PLAY_ON] = self.networks.critic(criticised)[:, 0] * ~dead[wanted]
        ended = knocked | dead[rows]
        step = (games, labels[best_rows, best % 2], chosen == best, ended)
        self.steps.append((seat, *(each[taught] for each in step), criticised[np.cumsum(wanted)[rows[taught]] - 1]))
        labels[dead, PLAY_ON] = np.nan
        self.lessons["judged"].append(judged[learnt])
        self.lessons["labels"].append(labels[learnt])
        self.lessons["options"].append(np.bincount(owner[learnt], minlength=len(games))[studied])
        moved = chosen >= 2
        self._discard(games[moved], seat, decisions[moved], discard[rows[moved]], knocked[moved], knocks[rows[moved]])
        self.over[games[ended]] = True
        return ~moved

    def _in_style(self, worth: Array, style: Array, options: Array, decisions: Array, of_me: Array, turn: int) -> None:
        _, _, discard, deadwood = options.T
        plain = -deadwood + self.rng.random(len(worth)) / 2
        melds = of_me[decisions[:, positions.PLACE], WANTS, decisions[:, CARD]] > 0
        plain = np.where(discard < 0, np.where(melds, -200, 200), plain)
        knocks = (style == SIMPLE) | ((style == TIMELY) & (deadwood <= 13 - turn))
        worth[:, PLAY_ON] = np.where(style >= SIMPLE, plain, worth[:, PLAY_ON])
        worth[:, KNOCK] = np.where(style >= SIMPLE, np.where(knocks, plain + 0.5, -300), worth[:, KNOCK])
        worth[style == HASTY, KNOCK] += 10

    def _discard(self, games: Array, seat: int, decisions: Array, cards: Array, knocked: Array, worth: Array) -> None:
        got, took = decisions[:, CARD], decisions[:, TAKEN] > 0
        self._log(games[took], LOG_TAKE + got[took])
        self._log(games, cards)
        if len(self.awaiting) > 1:
            read, truth = self.awaiting[-2]
            seen = np.isin(games, read) & ~knocked
            hands, drawn = self.held[games, seat] | BITS[got], BITS[got] * ~took
            positions.note_shedding(truth, np.searchsorted(read, games[seen]), hands[seen], drawn[seen], cards[seen])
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

    def _teach_readers(self, games: Array, marks: Array, signs: Array, truth: Array, taught: Array) -> None:
        some = taught & (self.rng.random(len(taught)) < READ)
        hidden, known = marks[history.UNSEEN, some] > 0, marks[history.KNOWN, some] > 0
        wanted = np.full((DRAWS, some.sum(), 52), np.nan, "f4")
        wanted[:SHEDS_HELD] = truth[:, some]
        wanted[WANTS:, wanted[HOLDS] > 0] = wanted[HOLDS, ~hidden] = wanted[MELDS, ~(hidden | known)] = np.nan
        self.lessons["marks"].append(marks[:, some].transpose(1, 0, 2))
        self.lessons["signs"].append(signs[some])
        self.awaiting.append((games[some], wanted))

    def _look_back(self) -> None:
        """The critic's targets, by temporal differences. A move made only to explore cuts the trace."""
        onward = self.result.copy()
        for seat, games, expected, followed, ended, rows in reversed(self.steps):
            self.lessons["criticised"].append(rows[~ended])
            self.lessons["returns"].append(onward[games[~ended], seat, None])
            onward[games, seat] = np.where(followed, (1 - TRACE) * expected + TRACE * onward[games, seat], expected)
