"""Which of a contest's entries play nearly alike, or like a house bot. Workers take the fingerprints."""

from collections import defaultdict
from typing import NamedTuple

from django.db import transaction

from bots.competitions import entering
from bots.models import HOUSE, Fingerprint, Sponsor, Version
from league.models import League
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
    """What is known so far. Any fingerprint that is missing is asked for."""
    entries = [version for version in entries if version.runtime != HOUSE]
    if not entries:
        return Likenesses([], 0, [], [])
    house = Version.objects.filter(bot__in=entering.house_bots(), runtime=HOUSE).select_related("bot")
    versions = {version.pk: version for version in [*house, *entries]}
    taken = league.fingerprints.filter(version__in=versions, rules=league.rules.to_dict()).defer("turns")
    if len(taken) < len(versions):
        _ask_for(league, list(versions))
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
def _ask_for(league: League, versions: list[int]) -> None:
    """All of a league's are taken on the same hands, so they share one seed and one set of rules."""
    league.lock()
    rules = league.rules.to_dict()
    league.fingerprints.exclude(rules=rules).delete()
    seed = league.fingerprints.values_list("seed", flat=True).first() or Seed.fresh().text
    terms = {"league": league, "rules": rules, "seed": seed, "account_id": Sponsor.of(league)}
    Fingerprint.objects.bulk_create([Fingerprint(version_id=pk, **terms) for pk in versions], ignore_conflicts=True)
