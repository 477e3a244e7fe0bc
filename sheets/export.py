"""Standings, matches and hands as rows. The last two import back to the same standings."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from django.db.models import IntegerField, Q, Sum
from django.db.models.functions import Coalesce, Greatest

from core.spreadsheets import Cell
from games import summaries
from games.lengths import LengthKind
from games.models import Game, Hand, Match
from league.models import Entry, Event, Fixture, Round
from league.models.fixtures import FixtureQuerySet
from league.ranking import TableRow
from sheets.event_labels import event_labels
from sheets.reader import setup
from sheets.reader.records import Ending
from upcard_kit.gin.scoring import score_hand

STANDINGS = [
    "Rank",
    "Name",
    "Points",
    "Played",
    "Won",
    "Drawn",
    "Lost",
    "Byes",
    "Points for",
    "Points against",
    "Tiebreak",
]
_PLACE = ["Season", "Event", "Round", "Match", "Date", "Game"]
_END = ["Score 1", "Score 2", "Ending", "Upcard setup"]
MATCHES = [*_PLACE, "Player 1", "Player 2", "Winner", *_END]
HANDS = [
    *(*_PLACE, "Hand", "Player 1", "Player 2", "Dealer", "Knocker", "Knocker deadwood", "Defender deadwood"),
    *("Upcard", "Result", "Winner", "Points", *_END),
]
_ROWS_AT_ONCE = 10_000
_ROWS_AN_EVENT, _ROWS_A_FIXTURE = 100, 3  # What each costs to read, as so many rows.

Row = dict[str, Cell]
GameRows = Callable[[Match, Game, list[Hand], list[str]], Iterator[Row]]


def standings(table: Iterable[TableRow]) -> Iterator[list[Cell]]:
    for row in table:
        yield [
            row.rank,
            row.player.name,
            row.points,
            row.record.played,
            *row.record,
            " · ".join(filter(None, [row.part, row.note])),
        ]


def matches(events: Iterable[Event]) -> Iterator[list[Cell]]:
    """A row for each game."""
    return _sheet(events, MATCHES, _final_scores)


def hands(events: Iterable[Event]) -> Iterator[list[Cell]]:
    return _sheet(events, HANDS, _hand_by_hand)


def row_count(events: Collection[int], *, by_hand: bool) -> int:
    """About how many rows the matches, or the hands, of these events make."""
    counted = "match__hand_count" if by_hand else "match__game_count"
    rows = Sum(Greatest(Coalesce(counted, 0), 1, output_field=IntegerField()), default=0)
    return int(Fixture.objects.filter(event__in=events).aggregate(rows=rows)["rows"])


def is_larger(events: Collection[int], most: int, *, by_hand: bool) -> bool:
    """Whether exporting these events costs more than writing so many rows. This is quick for a league of any size."""
    if (cost := _ROWS_AN_EVENT * len(events)) > most:
        return True
    cost += _ROWS_A_FIXTURE * Fixture.objects.filter(event__in=events).order_by()[:most].count()
    return cost > most or cost + row_count(events, by_hand=by_hand) > most


def hands_of(event: Event, label: str, fixtures: FixtureQuerySet) -> Iterator[list[Cell]]:
    """The hands of only these fixtures of an event."""
    return _cells(_EventRows(event, _hand_by_hand, fixtures), label, HANDS)


def _sheet(events: Iterable[Event], headings: list[str], of_game: GameRows) -> Iterator[list[Cell]]:
    labels = event_labels(events)
    for event in sorted(labels, key=lambda event: (not event.season.closed, event.season_id, event.pk)):
        yield from _cells(_EventRows(event, of_game), labels[event], headings)


def _cells(rows: "_EventRows", label: str, headings: list[str]) -> Iterator[list[Cell]]:
    for row in rows:
        row |= {"Season": rows.event.season.name, "Event": label}
        yield [row.get(heading) for heading in headings]


class _EventRows:
    """Each setting is written once, on the first row that it bears on."""

    def __init__(self, event: Event, of_game: GameRows, only: FixtureQuerySet | None = None) -> None:
        self.event, self.of_game = event, of_game
        self.fixtures = event.fixtures.all() if only is None else only
        entries = event.entries.select_related("player__partner_0", "player__partner_1").order_by("pk")
        if only is not None:
            entries = entries.filter(Q(player__in=only.values("home")) | Q(player__in=only.values("away")))
        self.entries = {entry.player_id: entry for entry in entries}
        self.unseen, self.divisions = dict(self.entries), event.season.placed()
        self.play: dict[str, Any] | None = None
        self.settings = {
            "league": {name: getattr(event.league, name) for name in setup.LEAGUE_SETTINGS},
            "season": {name: getattr(event.season, name) for name in setup.SEASON_SETTINGS},
            "event": {name: getattr(event, name) for name in setup.EVENT_SETTINGS},
        }
        if event.season.closed:
            self.settings["season"] |= {"closed": True, "tiebreaks": event.season.tiebreaks}

    def __iter__(self) -> Iterator[Row]:
        for batch in self._batches():
            games, played = defaultdict(list), defaultdict(list)
            stored = Game.objects.filter(match__in=[fixture.match_id for fixture in batch if fixture.match_id])
            for game in stored:
                games[game.match_id].append(game)
            needed = stored if self.of_game is _hand_by_hand else stored.filter(match__length_kind=LengthKind.HOLLYWOOD)
            for hand in Hand.objects.filter(game__in=needed).defer("moves"):
                played[hand.game_id].append(hand)
            for fixture in batch:
                yield from self._fixture(fixture, games[fixture.match_id or 0], played)
        for entry in list(self.unseen.values()):
            yield {
                "Player 1": entry.player.name,
                "Ending": Ending.ENTERED.value,
                "Upcard setup": self._setup([entry], {}),
            }

    def _batches(self) -> Iterator[list[Fixture]]:
        batch, rows = [], 0
        for fixture in self.fixtures.select_related("match", "round").order_by("pk").iterator():
            batch.append(fixture)
            rows += 20 + (fixture.match.hand_count if fixture.match else 0)
            if rows > _ROWS_AT_ONCE:
                yield batch
                batch, rows = [], 0
        yield batch

    def _fixture(self, fixture: Fixture, games: list[Game], played: dict[int, list[Hand]]) -> Iterator[Row]:
        match, entries = fixture.match, [self.entries[pk] for pk in (fixture.home_id, fixture.away_id) if pk]
        names = [entry.player.name for entry in entries]
        scheduled = fixture.round is not None and fixture.round.status == Round.Status.SCHEDULED
        said: dict[str, Any] = {"table": fixture.table, "scheduled": scheduled, "ending": match and match.ending}
        said |= {"double_forfeit": fixture.double_forfeit, "absent": fixture.absent}
        said |= {"ended_on": fixture.ended_on, "ended_number": fixture.ended_number}
        parts: dict[str, Any] = {"match": {name: value for name, value in said.items() if value}}
        place: Row = {"Round": fixture.round.number if fixture.round else None, "Player 1": names[0]}
        if match is None:
            rows: list[Row] = [{"Ending": Ending.BYE.value}]
        else:
            place |= {"Match": match.pk, "Date": match.played_on, "Player 2": names[1]}
            if (
                play := setup.describe_play(match.rules, match.length_kind, match.length_count, match.partnership)
            ) != self.play:
                parts["play"], self.play = play, self.play or play
            counted = [game for game in games if not match.over or match.ending or game.number <= match.game_count]
            rows = []
            for game in counted:
                own = list(self.of_game(match, game, played[game.pk], names))
                if not own and any(later.over or later.hand_count for later in counted[game.number :]):
                    own = [{"Ending": Ending.UNFINISHED.value}]  # A correction has emptied it. It keeps its place.
                rows += ({"Game": game.number, **row} for row in own)
            if match.void or not rows:
                rows.append({"Ending": (Ending.VOID if match.void else Ending.UNFINISHED).value})
        rows[0]["Upcard setup"] = self._setup(entries, parts)
        return (place | row for row in rows)

    def _setup(self, entries: list[Entry], parts: dict[str, Any]) -> str:
        newcomers = [self.unseen.pop(entry.player_id, None) for entry in entries]
        if any(entry and any(self._player(entry).values()) for entry in newcomers):
            parts["players"] = [self._player(entry) for entry in entries]
        parts, self.settings = self.settings | parts, {}
        return setup.write_setup({name: part for name, part in parts.items() if part})

    def _player(self, entry: Entry) -> dict[str, Any]:
        said = {"seed": entry.seed, "withdrawn": entry.withdrawn, "guest": entry.player.guest}
        rare = {
            "was_guest": entry.guest,
            "drops": entry.drops or None,
            "starting_place": entry.starting_place,
            "placed_on": entry.placed_on,
            "partners": [partner.name for partner in entry.player.partners] or None,
            "section": entry.section,
            "division": self.divisions.get(entry.player_id),
        }
        return said | {name: value for name, value in rare.items() if value is not None}


def _ending(game: Game, names: list[str]) -> Row:
    # Whoever forfeits the last game of a Hollywood sheet may still win the other two.
    winner = game.winner if game.forfeited_by is None else 1 - game.forfeited_by
    row: Row = {"Winner": None if winner is None else names[winner]}
    return row | {"Ending": game.ending if game.ending in (Game.Ending.TIME, Game.Ending.FORFEIT) else None}


def _final_scores(match: Match, game: Game, hands: list[Hand], names: list[str]) -> Iterator[Row]:
    if hands and match.length.in_columns(game.number, game):
        columns = summaries.score(match, game, [hand.facts for hand in hands]).columns
        for number, (_, score) in enumerate(columns, start=1):
            winner = None if score.winner is None else names[score.winner]
            row: Row = {"Game": number, "Score 1": score.totals[0], "Score 2": score.totals[1], "Winner": winner}
            yield row if score.over else row | {"Ending": Ending.UNFINISHED.value}
        return
    scores: Row = {"Score 1": game.points_0, "Score 2": game.points_1}
    if game.over:
        yield scores | _ending(game, names)
    elif game.hand_count:
        yield scores | {"Ending": Ending.UNFINISHED.value}


def _hand_by_hand(match: Match, game: Game, hands: list[Hand], names: list[str]) -> Iterator[Row]:
    if game.ending == Game.Ending.TOTALS:
        yield from _final_scores(match, game, hands, names)
        return

    def name(seat: int | None) -> str | None:
        return None if seat is None else names[seat]

    for hand in (hand for hand in hands if hand.number <= game.hand_count):
        score = score_hand(hand.facts, match.rules)
        yield {
            "Hand": f"{hand.number}{hand.get_table_display()}" if match.partnership else hand.number,
            "Dealer": name(game.first_dealer) if hand.number == 1 else None,
            "Knocker": name(hand.knocker),
            "Knocker deadwood": hand.knocker_deadwood,
            "Defender deadwood": hand.defender_deadwood,
            "Upcard": hand.upcard,
            "Result": "big gin" if hand.big_gin else score.outcome.value,
            "Winner": name(score.winner),
            "Points": None if score.winner is None else score.points,
        }
    if game.ending:
        yield _ending(game, names)
