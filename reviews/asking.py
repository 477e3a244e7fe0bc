"""Asking for reviews: who pays for them, and how many they may have."""

from collections.abc import Iterable
from typing import NamedTuple

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models.functions import Now
from django.http import HttpRequest

from accounts.addresses import client_address
from accounts.limits import Limit
from accounts.models import User
from bots.models import Queue
from bots.tasks import play as look_for_work
from league import access
from reviews.models import Review
from reviews.subjects import Played
from wakeups.sending import wake

EACH = Limit("games reviewed for you", 200, 3600)
GUESTS = Limit("games reviewed for visitors who are not signed in", 1000, 3600)


class Asker(NamedTuple):
    account: User | None
    """Whose share of the workers is used. With none, it is the site's."""
    rations: dict[Limit, str]


def asker(request: HttpRequest) -> Asker:
    """A club shares an address, so a member with only a link has a ration of their own."""
    if isinstance(request.user, User):
        return Asker(request.user, {EACH: f"user {request.user.pk}"})
    if not access.is_stranger(request) and (player := access.own_players(request).order_by("pk").first()):
        return Asker(None, {EACH: f"player {player.pk}"})
    return Asker(None, {EACH: client_address(request), GUESTS: "all"})


def ask(by: Asker, games: Iterable[Played]) -> None:
    """Queue those that have no review, or a failed or outdated one, as far as there is room."""
    if not (wanted := [game for game in games if game.worth_asking]):
        return
    for limit, key in by.rations.items():
        limit.check(key)
    with transaction.atomic():
        queued = sum(_queue(game, by.account) for game in wanted[: _room(by.account)])
        wake(look_for_work, queue=Queue.Name.MATCHES.value, expires=60)
    for limit, key in by.rations.items():
        limit.charge(key, queued)


def _room(account: User | None) -> int:
    if account:
        account.lock()
    most = settings.UPCARD_MAX_QUEUED_REVIEWS
    if (room := most - Review.objects.waiting().filter(account=account).count()) <= 0:
        whose = "You have" if account else "Visitors who are not signed in have"
        raise ValidationError(
            f"{whose} as many games waiting for review as there may be, {most:,}. Try again when some are done. "
            "(The site's operator sets this, as UPCARD_MAX_QUEUED_REVIEWS.)",
            code="over_ceiling",
        )
    return int(room)


def _queue(game: Played, account: User | None) -> bool:
    """False if someone else has just done so."""
    if game.review is None:
        return bool(game.subject.played_at.reviews.get_or_create(game=game.number, defaults={"account": account})[1])
    as_read = Review.objects.filter(pk=game.review.pk, attempts=game.review.attempts, due_at=game.review.due_at)
    return bool(as_read.update(done=False, attempts=0, lease=None, due_at=Now(), account=account))
