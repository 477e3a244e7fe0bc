"""Tell members something. A notice is a row for their own page, and is also mailed to those who want mail."""

from collections.abc import Iterable
from datetime import datetime

from django.db import transaction
from django.utils.text import Truncator

from accounts.models import User
from league import mail
from league.models import Event, League, Notice, Player
from league.models.notices import MAX_SUBJECT

Kind = Notice.Kind


@transaction.atomic(savepoint=False)
def notify(
    league: League,
    recipients: Iterable[Player | User],
    kind: Kind,
    subject: str,
    text: str = "",
    *,
    path: str = "",
    event: Event | None = None,
    key: str = "",
    expires_at: datetime | None = None,
) -> list[Notice]:
    """Give each recipient a notice, as part of the caller's transaction, and return the new notices.

    A pair stands for its two partners. Players who have left are not told, and nobody is told of a hidden `event`.
    Whoever has had a notice of this kind and `key` gets no second one. A mail that could not be sent by `expires_at`
    is dropped.
    """
    if event and event.hidden:
        return []
    given = list(recipients)
    people = {pk for each in given if isinstance(each, Player) for pk in each.people_ids}
    accounts = {each.pk: each for each in given if isinstance(each, User)}
    for player, user in league.notices.filter(kind=kind, key=key).values_list("player", "user") if key else ():
        people.discard(player)
        accounts.pop(user, None)
    subject = Truncator(" ".join(subject.split())).chars(MAX_SUBJECT)
    shared = {"league": league, "event": event, "kind": kind, "subject": subject, "text": text, "path": path}
    players = Player.objects.filter(pk__in=people, active=True).select_related("user").order_by("pk")
    new = [Notice(player=player, key=key, **shared) for player in players]
    new += [Notice(user=user, key=key, **shared) for user in accounts.values()]
    Notice.objects.bulk_create(new)
    mail.send_notices(league, new, expires_at=expires_at)
    return new


def members(league: League) -> list[Player]:
    """Those who hear of what concerns the whole club: not its guests, nor those who have left."""
    return list(league.players.people().filter(active=True, guest=False))
