"""Checks against cheating: entries that play nearly alike, and second legs that beat the first beyond chance."""

from collections import Counter, defaultdict
from typing import NamedTuple

from django.db import transaction
from django.db.models import Sum

from bots.competitions.entries import house_bots
from bots.models import HOUSE, Fingerprint, Sponsor, Version
from league.models import Event, League
from upcard_kit.arena.cheat_test import beyond_chance
from upcard_kit.gin.seeds import Seed


class Likenesses(NamedTuple):
    alike: list[tuple[Version, list[tuple[Version, float]]]]
    """Each entry that is flagged, with those that it plays like and the share of turns, house bots first."""
    waiting: int
    untold: list[Version]
    """Entries that played too few turns to be judged."""
    stuck: list[Version]
    """Those whose fingerprint keeps failing on our side."""


def among(league: League, entries: list[Version]) -> Likenesses:
    """Report which entries are so far known to play alike, and queue any fingerprint that is missing."""
    entries = [version for version in entries if version.runtime != HOUSE]
    if not entries:
        return Likenesses([], 0, [], [])
    house = Version.objects.filter(bot__in=house_bots(), runtime=HOUSE).select_related("bot")
    versions = {version.pk: version for version in [*house, *entries]}
    taken = league.fingerprints.filter(version__in=versions, rules=league.rules.to_dict()).defer("turns")
    if len(taken) < len(versions):
        _queue_fingerprints(league, list(versions))
        taken = taken.all()
    stuck = set(league.fingerprints.stuck().values_list("version", flat=True))
    matches = defaultdict(list)
    for each in taken:
        for other, share in each.alike:
            pair = versions[each.version_id], versions.get(other)
            if pair[1] and (pair[0].bot.owner_id != pair[1].bot.owner_id):
                matches[each.version_id].append((pair[1], share))
                matches[other].append((pair[0], share))
    untold = {each.version_id for each in taken if each.done and not each.telling}
    return Likenesses(
        [
            (version, sorted(matches[version.pk], key=lambda match: (not match[0].bot.house, -match[1])))
            for version in entries
            if version.pk in matches
        ],
        sum(not each.done and each.version_id not in stuck for each in taken),
        [version for version in entries if version.pk in untold],
        [version for version in versions.values() if version.pk in stuck],
    )


@transaction.atomic
def _queue_fingerprints(league: League, versions: list[int]) -> None:
    """A league's fingerprints are all taken on the same hands, so they share one seed and one set of rules."""
    league.lock()
    rules = league.rules.to_dict()
    league.fingerprints.exclude(rules=rules).delete()
    seed = league.fingerprints.values_list("seed", flat=True).first() or Seed.fresh().text
    terms = {"league": league, "rules": rules, "seed": seed, "account_id": Sponsor.of(league)}
    Fingerprint.objects.bulk_create([Fingerprint(version_id=pk, **terms) for pk in versions], ignore_conflicts=True)


class Suspect(NamedTuple):
    version: Version
    first_only: int
    second_only: int


def in_event(event: Event) -> list[Suspect]:
    """The versions whose second legs beat their first beyond chance. Voided matches count too."""
    first, second = Counter[int](), Counter[int]()
    duels = event.duels.filter(independent_deals=False).values_list("home", "away")
    for home, away, early, late in duels.annotate(Sum("won_first_only"), Sum("won_second_only")):
        first.update({home: early, away: late})
        second.update({home: late, away: early})
    flagged = [version for version in second if beyond_chance(first[version], second[version])]
    versions = Version.objects.filter(pk__in=flagged, bot__house=False).select_related("bot")
    return [Suspect(version, first[version.pk], second[version.pk]) for version in versions]
