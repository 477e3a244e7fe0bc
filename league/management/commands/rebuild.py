from typing import Any

from django.core.management.base import BaseCommand
from django.db import transaction

from games import summaries
from games.models import Match
from league import signals
from league.draw import rounds
from league.models import Event, League
from league.standings import ratings


class Command(BaseCommand):
    help = "Work out every stored total, table and rating again from the recorded hands."

    def handle(self, *args: Any, **options: Any) -> None:
        for league in League.objects.all():
            for event in Event.objects.filter(season__league=league).select_related("season"):
                for match in event.fixtures.exclude(match=None).values_list("match", flat=True):
                    # A short lock for each match lets people go on scoring meanwhile.
                    with transaction.atomic():
                        league.lock()
                        _rebuild(match)
                with transaction.atomic():
                    league.lock()
                    rounds.update_standings(event)
            if league.has_ratings:
                ratings.refresh(league)
        for match in Match.objects.filter(fixture=None).values_list("pk", flat=True):
            with transaction.atomic():
                _rebuild(match)
        self.stdout.write(f"Rebuilt {Match.objects.count():,} matches.")


def _rebuild(pk: int) -> None:
    present = Match.objects.filter(pk=pk)
    present.lock()
    for match in present:
        summaries.rebuild(match)
        signals.match_rebuilt.send(Match, match=match)
