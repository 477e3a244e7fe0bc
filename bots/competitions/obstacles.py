"""Why a version does not play in a league that its bot is in."""

from collections.abc import Iterable, Iterator

from django.db.models import QuerySet

from bots.competitions import entering
from bots.models import Contest, Entrant, Pick, Version
from league.models import Event


def obstacles(version: Version, entrants: Iterable[Entrant], events: QuerySet[Event]) -> Iterator[str]:
    """In sentences for its author. Only these `events` are spoken of, since one may be hidden."""
    if version.bot.house or version.bot.retired or version.status == Version.Status.FAILED:
        return
    for entrant in entrants:
        league = entrant.player.league
        contest, deadline = Contest.of(league), entering.deadline_for(league, version.bot.owner)
        if deadline and deadline < version.uploaded_at:
            yield f"The deadline of {league} was {contest.local(deadline)}. This is too late to count there."
        elif not contest.allows(version.runtime):
            yield f"{league} does not take {version.language}, so this version does not count there."
        else:
            fixed = Pick.objects.filter(player=entrant.player, event__in=events, event__finished=False)
            fixed = fixed.filter(version__number__lt=version.number, event__run__follows_uploads=False)
            for pick in fixed.select_related("event", "version"):
                if pick.event.has_rounds:
                    yield f"{pick.event} of {league} began with v{pick.version.number}, and plays that to its end."
