"""A league's tables from its facts alone, as docs/seasons.md tells them. It reads no stored total."""

from collections import Counter, defaultdict
from decimal import Decimal
from math import inf
from typing import NamedTuple

from games.models import Game, Hand
from league.draw import sections
from league.models import Entry, Event, Fixture, League, Round
from tests.league.machine import scoresheets

TALLIES = ("won", "drawn", "lost", "byes", "points_for", "points_against")


class Row(NamedTuple):
    rank: int | None
    points: Decimal
    tallies: tuple[int, ...]


class Books:
    """A league's rows at one moment. A fixture also has its `games`, and the `result` that they add up to."""

    def __init__(self, pk):
        self.league = League.objects.get(pk=pk)
        self.players = self.league.players.order_by().in_bulk()
        self.seasons = self.league.seasons.in_bulk()
        self.events = Event.objects.filter(season__league=pk).in_bulk()
        self.rounds = Round.objects.filter(event__in=self.events).in_bulk()
        self.entries = list(Entry.objects.filter(event__in=self.events))
        self.fixtures = Fixture.objects.filter(event__in=self.events).select_related("match").in_bulk()
        self.matches = {fixture.match_id: fixture.match for fixture in self.fixtures.values() if fixture.match}
        for event in self.events.values():
            event.season = self.seasons[event.season_id]
        hands, games = defaultdict(list), defaultdict(list)
        for hand in Hand.objects.order_by("number"):
            hands[hand.game_id].append(hand)
        for game in Game.objects.order_by("number"):
            game.played = hands[game.pk]
            games[game.match_id].append(game)
        for fixture in self.fixtures.values():
            fixture.round, fixture.games = self.rounds.get(fixture.round_id), games[fixture.match_id]
            fixture.result = fixture.match and scoresheets.result(fixture.match, fixture.games)

    def fixtures_of(self, *events):
        ids = {event.pk for event in events}
        return [fixture for fixture in self.fixtures.values() if fixture.event_id in ids]

    def entries_of(self, event):
        return [entry for entry in self.entries if entry.event_id == event.pk]

    def events_of(self, season):
        return [event for event in self.events.values() if event.season_id == season.pk]


def seats(fixture):
    return [player for player in (fixture.home_id, fixture.away_id) if player]


def is_void(fixture):
    return bool(fixture.match) and fixture.match.ending == "void"


def is_released(fixture):
    return fixture.round is None or fixture.round.status != "scheduled"


def in_play(fixture):
    return bool(fixture.match) and is_released(fixture) and not fixture.result and not is_void(fixture)


def tally(fixtures, section):
    """For each player who has anything to show, a count of each of TALLIES."""
    counts = defaultdict(Counter)
    played = {(each.round_id, section.get(player)) for each in fixtures if each.result for player in seats(each)}
    for fixture in filter(is_released, fixtures):
        for seat, player in enumerate(seats(fixture)):
            if fixture.result:
                winner, points = fixture.result
                counts[player]["drawn" if winner is None else "won" if winner == seat else "lost"] += 1
                counts[player].update(points_for=points[seat], points_against=points[1 - seat])
            elif fixture.double_forfeit:
                counts[player]["lost"] += 1
            elif not (fixture.match or fixture.absent) and (fixture.round_id, section.get(player)) in played:
                counts[player]["byes"] += 1
    return dict(counts)


def event_tally(books, event):
    """The tally of those whom the event ranks. With drawn partners, each has whatever their pairs have."""
    section = {entry.player_id: entry.section for entry in books.entries_of(event) if event.sections > 1}
    counts = tally(books.fixtures_of(event), section)
    if event.partners != "drawn":
        return counts
    own = defaultdict(Counter)
    for side, count in counts.items():
        for person in partners(books, side) or [side]:
            own[person].update(count)
    return dict(own)


def partners(books, player):
    return [pk for pk in (books.players[player].partner_0_id, books.players[player].partner_1_id) if pk]


def earned(event, count, net):
    if net:
        return Decimal(count["points_for"] - count["points_against"])
    return event.win_points * count["won"] + event.draw_points * count["drawn"] + event.bye_points * count["byes"]


def event_table(books, event, places=None):
    """Each player's `Row`, by id. `places` are as in `ranked`, for those who are drawn against each other."""
    fixtures, places = books.fixtures_of(event), places if places is None else by_person(books, event, places)
    here = [*(entry.player_id for entry in books.entries_of(event) if not entry.withdrawn), *(places or ())]
    here = [player for player in here if bool(partners(books, player)) == (event.partners == "fixed")]
    counts = {player: Counter() for player in here} | event_tally(books, event)
    points = {player: earned(event, count, event.net_points) for player, count in counts.items()}
    parts = by_person(books, event, sections.by_player(event))
    parts = {player: parts.get(player, event.sections) for player in points}
    return ranked(points, counts, event.tiebreaks, fixtures, parts=parts, places=places)


def by_person(books, event, values):
    """With drawn partners, each stands where their pair does: the one that is here, or else their latest."""
    if event.partners != "drawn":
        return values
    entries = sorted(books.entries_of(event), key=lambda entry: (not entry.withdrawn, entry.pk))
    pair_of = {person: entry.player_id for entry in entries for person in partners(books, entry.player_id)}
    return {person: values[pair] for person, pair in pair_of.items() if pair in values}


def season_table(books, season, guests, tiebreaks):
    events = [event for event in books.events_of(season) if event.counts_for_season and not event.hidden]
    events = [event for event in events if event.format_spec.in_season_table and event.state != "cancelled"]
    counts, nights = defaultdict(Counter), defaultdict(list)
    for event in events:
        for player, count in event_tally(books, event).items():
            counts[player].update(count)
            counting = count - Counter(byes=count["byes"]) if season.method == "average" else count
            nights[player].append(earned(event, counting, season.net_points))
    kept = season.best_events if season.method == "best" else None
    points = {player: sum(sorted(own, reverse=True)[:kept]) for player, own in nights.items()}
    unranked = set(guests)
    if season.method == "average":
        for player, count in counts.items():
            played = count["won"] + count["drawn"] + count["lost"]
            points[player] = round(points[player] / (played or 1), 3)
            if played < season.minimum_matches:
                unranked.add(player)
    placed = dict(season.placements.values_list("player", "division"))
    parts = {player: min(placed.get(player, season.divisions), season.divisions) for player in points}
    return ranked(points, counts, tiebreaks, books.fixtures_of(*events), unranked, parts=parts)


def ranked(points, counts, tiebreaks, fixtures, unranked=(), *, parts, places=None):
    """Each of the `parts` is ranked by itself. `places`, of which the least is first, stand in for points."""
    met = defaultdict(list)  # Each opponent, with 2 for a win, 1 for a draw and 0 for a loss.
    for fixture in fixtures:
        for seat, player in enumerate(seats(fixture) if fixture.result else ()):
            winner = fixture.result.winner
            met[player].append((seats(fixture)[1 - seat], 1 if winner is None else 2 * (winner == seat)))

    def head_to_head(player, level):
        all_met = all(level <= {each, *(other for other, _ in met[each])} for each in level)
        return all_met and sum(halves - 1 for other, halves in met[player] if other in level)

    measures = {
        "points": lambda player, _: points[player] if places is None else [-n for n in places.get(player, [inf])],
        "head_to_head": head_to_head,
        "buchholz": lambda player, _: sum(points.get(other, 0) for other, _ in met[player]),
        "sonneborn_berger": lambda player, _: sum(points.get(other, 0) * halves for other, halves in met[player]),
        "point_difference": lambda player, _: counts[player]["points_for"] - counts[player]["points_against"],
        "points_for": lambda player, _: counts[player]["points_for"],
    }

    def above(player, level):
        """How many of these come before the player. Those whom a tiebreak leaves level start again from the first."""
        for name in ["points", *tiebreaks]:
            figures = {each: measures[name](each, level) for each in level}
            if (same := {each for each in level if figures[each] == figures[player]}) != level:
                return sum(figure > figures[player] for figure in figures.values()) + above(player, same)
        return 0

    field = points.keys() - unranked
    return {
        player: Row(
            1 + above(player, {each for each in field if parts[each] == parts[player]}) if player in field else None,
            points[player],
            tuple(counts[player][name] for name in TALLIES),
        )
        for player in points
    }
