"""Taking a version that keeps faulting off a ladder, and telling its author."""

from collections.abc import Mapping
from functools import partial

from django.db import transaction
from django.db.models import Q

from bots.mail import tell_author
from bots.models import Entrant, Fault, Version
from league.models import Event

AFTER_MATCHES = 3


def bench(event: Event, field: Mapping[int, Version]) -> list[int]:
    """Bench each version that has faulted in every one of its last few matches, and return their players."""
    faults, suspects = Fault.objects.filter(duel__event=event).order_by(), set[int]()
    for seat, side in enumerate(("duel__home", "duel__away")):
        own = faults.filter(seat=seat, **{f"{side}__in": field.values()})
        suspects.update(own.values_list(side, flat=True).distinct())
    benched = [
        player for player, version in field.items() if version.pk in suspects and _keeps_faulting(event, version)
    ]
    for player in benched:
        with transaction.atomic():
            event.league.lock()
            if Entrant.objects.filter(player=player).exclude(benched=field[player]).update(benched=field[player]):
                transaction.on_commit(partial(_tell_author, event, field[player]))
    return benched


def _keeps_faulting(event: Event, version: Version) -> bool:
    own = event.duels.counted().filter(Q(home=version) | Q(away=version), match__over=True)
    last = own.order_by("-pk")[:AFTER_MATCHES]
    return sum(duel.faults.filter(seat=int(duel.away_id == version.pk)).exists() for duel in last) == AFTER_MATCHES


def _tell_author(event: Event, version: Version) -> None:
    text = (
        f"{version} faulted in each of its last {AFTER_MATCHES} matches, so {event.league} no longer plays "
        "it. The reasons are on its page. A new version goes back on the ladder."
    )
    tell_author(version, f"{version} has been benched", text)
