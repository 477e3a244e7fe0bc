"""Find the league that a management command's argument names."""

from django.core.management import CommandError
from django.utils.text import get_text_list

from core.text import folded, tidy
from league.models import League


def find_league(name: str) -> League | None:
    """The league with this name in any letter case, or else with this address."""
    leagues = list(League.objects.all())
    named = [league for league in leagues if folded(league.name) == folded(tidy(name))]
    addressed = next((league for league in leagues if league.slug == name), None)
    if len(named) > 1 and not addressed:
        slugs = get_text_list([league.slug for league in named], "or")
        raise CommandError(f"Several leagues are called “{name}”. Give the address of one: {slugs}.")
    return named[0] if len(named) == 1 else addressed


def require_league(name: str) -> League:
    if league := find_league(name):
        return league
    known = get_text_list([f"“{league.name}”" for league in League.objects.all()[:20]], "and")
    raise CommandError(f"There is no league “{name[:80]}”. There are {known or 'none yet'}.")
