"""Uploads for the benchmark of many tables. This runs inside an installation, by `Rig.run`."""

from accounts.models import User
from bots.competitions import tournaments
from league import leagues
from league.models import League
from tests.bots.leagues import ready


def league_of(name: str, code: str, bots: int) -> str:
    league = leagues.create_league(name, kind=League.Kind.BOTS)
    for number in range(bots):
        ready(User.objects.get(), f"{name} {number}", code, league)
    return league.slug


def launch(slug: str) -> int:
    return tournaments.launch(League.objects.get(slug=slug), "Cup", format="round_robin", length_count=100).pk
