"""Convert a league file of an older format to today's tables.

Migrations cannot do this, because the file is loaded beside other leagues, into tables that are already migrated.
A column that the file lacks takes its field's default, and a table that it lacks stays empty. Only what needs more
than that has a step here.
"""

from collections.abc import Callable

from django.db.models import Q

from backups.archives import Row
from games.models import Match
from league import seasons, states
from league.draw import byes
from league.models import Event, League

FORMAT_1_TABLES = {
    *("league.league", "league.season", "league.player", "league.event", "league.entry", "league.round"),
    *("games.match", "games.game", "games.hand", "league.fixture"),
    *("bots.bot", "bots.version", "bots.entrant", "bots.duel", "bots.fault", "bots.rung"),
    *("games.historicalmatch", "games.historicalgame", "games.historicalhand", "league.historicalfixture"),
}
# The format in which each later table first appeared.
ADDED_IN = {
    "league.kepthands": 3,
    "cardroom.interruption": 4,
    "league.signup": 4,
    "league.payment": 4,
    "league.challenge": 4,
}


def has_table(format: int, table: str) -> bool:
    return table in FORMAT_1_TABLES if format == 1 else format >= ADDED_IN.get(table, 2)


def _close_past_seasons(league: League) -> None:
    league.seasons.exclude(pk=league.current_season().pk).update(closed=True, tiebreaks=league.tiebreaks)
    for season in league.seasons.filter(closed=True):
        seasons.record_guests(season)


def _mark_refereed(league: League) -> None:
    Match.objects.filter(fixture__event__season__league=league).update(refereed=league.of_bots)


def _keep_knockouts_tables(league: League) -> None:
    knockouts = Event.objects.filter(season__league=league).whose_format(lambda format: format.has_bracket)
    knockouts.finished().update(ranked_by_points=True)


def _keep_byes(league: League) -> None:
    own = Event.objects.filter(season__league=league)
    own.filter(Q(state=Event.State.FINISHED) | Q(season__closed=True)).update(lenient_byes=True)
    for event in own.filter(lenient_byes=False):
        byes.lapse(event, list(event.entries.filter(withdrawn=True).values_list("player", flat=True)))


def _mark_seasons_playoffs(league: League) -> None:
    brackets = Event.objects.filter(season__league=league).whose_format(lambda format: format.has_bracket)
    brackets.filter(fed_by=None, counts_for_season=False, entries__seed=1).update(fed_by_season=True)


def _keep_brackets_places(league: League) -> None:
    brackets = Event.objects.filter(season__league=league).whose_format(lambda format: format.has_bracket)
    brackets.filter(Q(state=Event.State.FINISHED) | Q(season__closed=True)).update(ranked_by_last_seat=True)


def _postpone_events(league: League) -> None:
    for event in Event.objects.filter(season__league=league, state=Event.State.UNDER_WAY):
        states.postpone(event)


def _name_state(event: Row) -> None:
    if "finished" in event:
        event["state"] = Event.State.FINISHED if event.pop("finished") else Event.State.UNDER_WAY


def _drop_passed_over(version: Row) -> None:
    version.pop("passed_over", None)  # It was always empty in a file.


# By table, for a file of any older format. Each changes a row in place: JSON values, with the file's own ids.
ROW_STEPS: dict[str, Callable[[Row], None]] = {"bots.version": _drop_passed_over, "league.event": _name_state}

# Each with the last format that needs it. In order, once every row is stored, and before standings are worked out.
LEAGUE_STEPS: list[tuple[int, Callable[[League], None]]] = [
    (1, _close_past_seasons),
    (1, _mark_refereed),
    (1, _keep_knockouts_tables),
    (3, _keep_byes),
    (3, _mark_seasons_playoffs),
    (3, _keep_brackets_places),
    (3, _postpone_events),
]
