"""A teacher's contest and its settings. `roster` has its students."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts import invitations
from accounts.models import User
from bots.models import Contest
from league import leagues
from league.models import League
from league.validators import save_checked

SETTINGS = (
    *("admission", "deadline"),
    *("cpu_seconds", "memory_mb", "runtimes", "bots_per_author", "block_games", "house_networks"),
)


@transaction.atomic
def create(name: str, organiser: User, *, preset: str, public: bool, **settings: Any) -> League:
    league = leagues.create_league(name, organiser=organiser, kind=League.Kind.BOTS, preset=preset, public=public)
    change(league, **{"house_networks": False, **settings})
    return league


@transaction.atomic
def change(league: League, *, time_zone: str = "", **changes: Any) -> Contest:
    league.lock()
    if time_zone:
        save_checked(league, {"time_zone": time_zone}, ["time_zone"])
    if changes.get("block_games", 2) % 2:
        raise ValidationError("A block is an even number of games, because each deal is played twice.")
    save_checked(contest := Contest.of(league), changes, SETTINGS)
    return contest


@transaction.atomic
def appoint_assistant(league: League, user: User) -> None:
    league.lock()
    if league.students.filter(user=user).exists():
        raise ValidationError(f"{user} is a student here, and an assistant sees everyone's work.")
    change(league).assistants.add(user)


def dismiss_assistant(league: League, user: User) -> None:
    user.assisted_contests.remove(*Contest.objects.filter(league=league))


def renew_code(league: League) -> None:
    """Replace the code that the class shares. Those who have joined by the old one stay."""
    Contest.objects.filter(league=league).update(code=invitations.new_code())
