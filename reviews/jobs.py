"""Queue reviews within each account's limits, make them on a worker, and report their progress."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models.functions import Now
from django.http import HttpRequest

from accounts.models import User
from bots.models import Duel
from cardroom.models import Table
from core.http import client_address
from core.ratelimit import RateLimit
from jobs.attempts import attempt, store_with_retries
from jobs.leases import Lease
from jobs.models import Queue, Worker
from jobs.tasks import wake_workers
from league import access
from reviews.access import Played
from reviews.figures import Figures
from reviews.hands import stored_hands
from reviews.models import Review
from upcard_kit.review import EVALUATOR, storage
from upcard_kit.review.games import Terms, review_game
from upcard_kit.review.hands import summarise

EACH = RateLimit("games reviewed for you", 200, 3600)
GUESTS = RateLimit("games reviewed for visitors who are not signed in", 1000, 3600)


class Requester(NamedTuple):
    account: User | None
    """Whose share of the workers is used. With none, it is the site's."""
    rate_limits: dict[RateLimit, str]


def requester(request: HttpRequest) -> Requester:
    """Who is asking. A club shares an address, so a member with only a link has a rate limit of their own."""
    if isinstance(request.user, User):
        return Requester(request.user, {EACH: f"user {request.user.pk}"})
    if not access.is_stranger(request) and (player := access.own_players(request).order_by("pk").first()):
        return Requester(None, {EACH: f"player {player.pk}"})
    return Requester(None, {EACH: client_address(request), GUESTS: "all"})


def ask(by: Requester, games: Iterable[Played]) -> None:
    """Queue the games that have no review, or a failed or outdated one, up to the account's quota."""
    if not (wanted := [game for game in games if game.worth_asking]):
        return
    for limit, key in by.rate_limits.items():
        limit.check(key)
    with transaction.atomic():
        queued = sum(_queue(game, by.account) for game in wanted[: _quota_left(by.account)])
        wake_workers()
    for limit, key in by.rate_limits.items():
        limit.charge(key, queued)


def _quota_left(account: User | None) -> int:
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
    """Queue one game's review. Return False if someone else has just done so."""
    if game.review is None:
        return bool(game.subject.played_at.reviews.get_or_create(game=game.number, defaults={"account": account})[1])
    as_read = Review.objects.filter(pk=game.review.pk, attempts=game.review.attempts, due_at=game.review.due_at)
    return bool(as_read.update(done=False, attempts=0, lease=None, due_at=Now(), account=account))


def review(lease: Lease[Review]) -> None:
    job = lease.job
    with attempt(lease, review=job.pk):
        played_at = job.match or job.table
        assert played_at is not None
        facts, moves = stored_hands(played_at).of_game(job.game)
        terms, hands = Terms(played_at.rules, played_at.length.hollywood, played_at.length.hand_limit), []
        for hand in review_game(job.game, facts, moves, terms):
            hands.append(hand)
            lease.heartbeat()
        figures = [asdict(Figures.of_game(summary)) for summary in summarise(hands)]
        store_with_retries(
            lease, lambda: lease.finish(evaluator=EVALUATOR, packed=storage.pack(hands), figures=figures)
        )


def prune(duel: Duel, **details: Any) -> None:
    Review.objects.filter(match=duel.pk).delete()


def forget_resumed(table: Table, **details: Any) -> None:
    """The review of a game that goes on after all would lack its later hands."""
    Review.objects.filter(match=table.match_id, game=table.game.number).delete()


class Progress:
    def __init__(self, games: Sequence[Played]) -> None:
        states = Counter(game.state for game in games)
        self.games, self.to_ask = len(games), sum(game.worth_asking for game in games)
        self.waiting, self.failed, self.outdated = states["waiting"], states["failed"], states["outdated"]

    @property
    def has_worker(self) -> bool:
        return Worker.objects.present().serving(Queue.Name.MATCHES).exists()

    @property
    def button(self) -> str:
        if self.games == 1:
            return "Try again" if self.failed else "Review it again" if self.outdated else "Review this game"
        return f"Review {self.to_ask} game{'s' * (self.to_ask != 1)}"
