"""The league's settings and its seasons."""

from functools import partial

from league import leagues, seasons
from league.models import Season
from tests.league.machine.club import NotNow
from tests.league.machine.registry import Write, step
from tests.league.machine.steps.events import any_length, any_scoring

HOUSE_RULES = [{}, {"target": 50}, {"game_bonus": 100, "box_bonus": 25}, {"gin_bonus": 20, "undercut_bonus": 10}]


@step()
def edit_league(club):
    changes = club.one_of([any_scoring(club), any_length(club), {"house_rules": club.one_of(HOUSE_RULES)}])
    return Write(partial(leagues.change_league, club.league(), **changes), idempotent=True)


@step(0.7)
def edit_season(club):
    settings = {"method": club.one_of(Season.Method.values), "best_events": 1, "minimum_matches": 2}
    season = club.one_of(club.league().seasons.filter(events__isnull=False))
    return Write(partial(leagues.change_season, season, **settings), idempotent=True)


@step(0.7)
def roll_over(club):
    league = club.league()
    if not club.matches().decided().filter(event__season=league.current_season()).exists():
        raise NotNow
    name = league.current_season().name if club.chance(0.1) else leagues.next_season_name(league)
    return Write(partial(leagues.roll_over, league, name, by=club.organiser), moves_season=True)


@step(0.3)
def reopen_season(club):
    season = club.usually(club.league().seasons.all(), closed=True)
    call = partial(seasons.make_current, season, by=club.organiser)
    return Write(call, amends_seasons=[season], moves_season=True, idempotent=True)
