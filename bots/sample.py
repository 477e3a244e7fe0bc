"""A league of the house bots that anyone can enter: a ladder, and a round robin that starts at once."""

from django.db import transaction

from bots.competitions import entries, tournaments
from league import leagues
from league.models import Event, League


@transaction.atomic
def create() -> League:
    slug = leagues.free_slug("sample-bot-league")  # The manual's commands name it.
    league = leagues.create_league("Sample Bot Contest", slug=slug, kind=League.Kind.BOTS, preset="eaai", sample=True)
    for bot in entries.house_bots().exclude(name="orca"):  # It would double the time that the sample keeps a core busy.
        entries.enter(bot, league)
    tournaments.launch(league, "Ladder", format=Event.Format.LADDER)
    tournaments.launch(league, "Round robin", format=Event.Format.DOUBLE_ROUND_ROBIN, late_entries=True)
    return league
