"""The versions in an event whose second legs beat their first beyond chance, for its organiser to look into."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Sum

from bots.models import Version
from league.models import Event
from upcard_kit.arena.peeking import beyond_chance


class Suspect(NamedTuple):
    version: Version
    first_only: int
    second_only: int


def in_event(event: Event) -> list[Suspect]:
    """Voided matches count: voiding one does not change what was played in it."""
    first, second = Counter[int](), Counter[int]()
    duels = event.duels.filter(independent_deals=False).values_list("home", "away")
    for home, away, early, late in duels.annotate(Sum("won_first_only"), Sum("won_second_only")):
        first.update({home: early, away: late})
        second.update({home: late, away: early})
    flagged = [version for version in second if beyond_chance(first[version], second[version])]
    versions = Version.objects.filter(pk__in=flagged, bot__house=False).select_related("bot")
    return [Suspect(version, first[version.pk], second[version.pk]) for version in versions]
