"""Finding out what the first release's versions play, and telling authors where that may be the wrong code."""

import logging
import time

from bots.mail import tell_author
from bots.models import Version
from upcard_kit.arena.faults import PackageError
from upcard_kit.arena.packaging.second_look import SecondLook, look_again

logger = logging.getLogger(__name__)

SECONDS_A_SWEEP = 2
MOST_NAMED = 5


def look_at_some() -> None:
    """Newest first, and a few in each sweep."""
    unseen = Version.objects.filter(plays="", file__isnull=False)
    until = time.monotonic() + SECONDS_A_SWEEP
    while time.monotonic() < until and (version := unseen.select_related("bot__owner").order_by("pk").last()):
        assert version.file
        try:
            found = look_again(bytes(version.file.data), version.entry)
        except (PackageError, RuntimeError) as error:
            logger.warning("version.not_read", extra={"version": version.pk, "error": str(error)})
            found = SecondLook(version.entry, [])
        version.plays, version.passed_over = found.plays, " or ".join(found.passed_over[:MOST_NAMED])
        first = unseen.filter(pk=version.pk).update(plays=version.plays, passed_over=version.passed_over)
        if first and version.passed_over and not _has_been_told(version):
            tell_author(version, f"{version} may be playing the wrong code", version.doubt)


def _has_been_told(version: Version) -> bool:
    return version.bot.versions.exclude(pk=version.pk).exclude(passed_over="").exists()
