from typing import Any

from django.core.management.base import BaseCommand
from django.db import transaction

from games import deriving
from games.models import Match
from league.models import Event, League
from league.standings import ratings, settling


class Command(BaseCommand):
    help = "Work out every stored total, table and rating again from the recorded hands."

    def handle(self, *args: Any, **options: Any) -> None:
        for league in League.objects.all():
            for event in Event.objects.filter(season__league=league).select_related("season"):
                for match in event.fixtures.exclude(match=None).values_list("match", flat=True):
                    # A short lock for each match lets people go on scoring meanwhile.
                    with transaction.atomic():
                        league.lock()
                        for present in Match.objects.filter(pk=match):
                            deriving.rebuild(present)
                with transaction.atomic():
                    league.lock()
                    settling.settle(event)
            if league.has_ratings:
                ratings.refresh(league)
        for match_outside in Match.objects.filter(fixture=None, over=True):
            deriving.rebuild(match_outside)
        self.stdout.write(f"Rebuilt {Match.objects.count():,} matches.")
