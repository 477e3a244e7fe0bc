"""Taking a version that keeps faulting off a ladder, and telling its author."""

import logging
from collections.abc import Mapping
from functools import partial

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import Q

from bots.models import Entrant, Fault, Version
from league.models import Event

logger = logging.getLogger(__name__)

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
    """Their pages say so too, so a mail that cannot be sent is only logged."""
    if settings.UPCARD_SENDS_MAIL and (author := version.bot.owner) and author.email:
        text = (
            f"{version} faulted in each of its last {AFTER_MATCHES} matches, so {event.league} no longer plays "
            f"it. The reasons are on its page. A new version goes back on the ladder.\n\n"
            f"{settings.UPCARD_URL}{version.bot.get_absolute_url()}\n"
        )
        try:
            send_mail(f"{version} has been benched", text, None, [author.email])
        except (OSError, ValueError) as error:
            logger.warning("mail.not_sent", extra={"version": version.pk, "error": str(error)})
