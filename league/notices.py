"""Tell members something. A notice is a row for their own page, and is also mailed to those who want mail."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from league import mail
from league.models import Event, League, Notice, Player
from league.models.notices import MAX_SUBJECT

Kind = Notice.Kind
KEPT_FOR = timedelta(days=365)


class Words(NamedTuple):
    subject: str
    text: str = ""
    path: str = ""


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
    """Give each recipient a notice, and return the new notices. The caller holds the league's lock.

    A pair stands for its two partners. Players who have left are not told, and nobody is told of a hidden `event`.
    Whoever has had a notice of this kind and `key` gets no second one. A mail that could not be sent by `expires_at`
    is dropped.
    """
    words = dict.fromkeys(recipients, Words(subject, text, path))
    return notify_each(league, words, kind, event=event, key=key, expires_at=expires_at)


@transaction.atomic(savepoint=False)
def notify_each(
    league: League,
    words: Mapping[Player, Words] | Mapping[Player | User, Words],
    kind: Kind,
    *,
    event: Event | None = None,
    key: str = "",
    expires_at: datetime | None = None,
) -> list[Notice]:
    """Do the same with other words for each recipient, in as few queries."""
    new = [] if event and event.hidden else _store(league, words, kind, event, key)
    mail.send_notices(league, new, expires_at=expires_at)
    return new


def send_message(league: League, players: Iterable[Player], words: Words, *, by: User) -> Counter[mail.Outcome]:
    """Give the players an organiser's own words. The mail counts towards that organiser's daily limit."""
    return mail.send_notices(league, _store(league, dict.fromkeys(players, words), Kind.MESSAGE), by=by)


def _store(
    league: League, words: Mapping[Any, Words], kind: Kind, event: Event | None = None, key: str = ""
) -> list[Notice]:
    now = timezone.now()
    people = {pk: own for each, own in words.items() if isinstance(each, Player) for pk in each.people_ids}
    accounts = {each.pk: each for each in words if isinstance(each, User)}
    for player, user in league.notices.filter(kind=kind, key=key).values_list("player", "user") if key else ():
        people.pop(player, None)
        accounts.pop(user, None)

    def notice(own: Words, **recipient: Player | User) -> Notice:
        subject = " ".join(own.subject.split())[:MAX_SUBJECT]
        return Notice(
            league=league,
            event=event,
            kind=kind,
            key=key,
            created_at=now,
            **own._replace(subject=subject)._asdict(),
            **recipient,
        )

    players = Player.objects.filter(pk__in=people, active=True).select_related("user").order_by("pk")
    new = [notice(people[player.pk], player=player) for player in players]
    return Notice.objects.bulk_create([*new, *(notice(words[user], user=user) for user in accounts.values())])


def members(league: League) -> list[Player]:
    """Those who hear of what concerns the whole club: not its guests, nor those who have left."""
    return list(league.players.people().filter(active=True, guest=False).select_related("user"))


def forget_old() -> None:
    Notice.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
