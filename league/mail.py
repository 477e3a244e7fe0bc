"""A league's mail: who may be sent it, how much an account may send, and its words.

Anyone can become an organiser and type any address. So an address gets only an invitation, in the site's words, until
its owner has opened a link in it. That link holds the subscription's secret, which no organiser sees.
"""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from enum import Enum
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, F
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from core import outbox
from core.http import public_url
from core.models import Mail, unsuspended
from league import links
from league.models import League, Notice, Player, PlayerLink, Subscription

logger = logging.getLogger(__name__)

Recipient = Player | User

MOST_INVITATIONS = 3
"""To an address that does not answer: from one league ever, and from all leagues in a day."""
BETWEEN_INVITATIONS = timedelta(days=7)
SITE_INVITATIONS = 10
"""The whole site sends at most this many times the invitations of one account, since accounts are free."""
_MOST_SHARING_AN_ADDRESS = 6


class Status(Enum):
    NO_ADDRESS = "no address"
    NOT_INVITED = "not invited"
    INVITED = "invited"
    ON = "gets mail"
    OFF = "mail turned off"


class Outcome(Enum):
    """What became of a mail that an organiser asked for."""

    SENT = "sent"
    NO_ADDRESS = "no_address"
    UNANSWERED = "unanswered"
    TURNED_OFF = "turned_off"
    OVER_LIMIT = "over_limit"


def address_of(recipient: Recipient) -> str:
    """A player's own address, or else that of their account. A suspended account has none."""
    account = recipient.user if isinstance(recipient, Player) else recipient
    if account and account.suspended:
        return ""
    return (recipient.email or (account.email if account else "")).lower()


class Subscriptions:
    """A league's subscriptions for some recipients, read in one query."""

    def __init__(self, league: League, recipients: Iterable[Recipient]) -> None:
        found = league.subscriptions.filter(address__in=set(map(address_of, recipients)))
        self._by_address = {subscription.address: subscription for subscription in found}

    def of(self, recipient: Recipient) -> Subscription | None:
        return self._by_address.get(address_of(recipient))

    def status(self, recipient: Recipient) -> Status:
        if (subscription := self.of(recipient)) is None:
            return Status.NOT_INVITED if address_of(recipient) else Status.NO_ADDRESS
        if subscription.turned_off:
            return Status.OFF
        if subscription.confirmed:
            return Status.ON
        return Status.INVITED if subscription.invitations else Status.NOT_INVITED


class _Allowance:
    """What is left of the daily limits. It counts rows of the outbox, so a rolled-back preview spends nothing."""

    def __init__(self) -> None:
        self._used: dict[tuple[str, bool], int] = {}

    def take(self, quota: str, *, invitation: bool = False) -> bool:
        limits = {(quota, False): settings.UPCARD_MAX_DAILY_MAILS}
        if invitation:
            most = settings.UPCARD_MAX_DAILY_INVITATIONS
            limits |= {(quota, True): most, ("", True): most * SITE_INVITATIONS}
        for key in limits.keys() - self._used.keys():
            which = {name: value for name, value in zip(("quota", "invitation"), key, strict=True) if value}
            self._used[key] = Mail.objects.of_last_day().filter(**which).count()
        if any(self._used[key] >= most for key, most in limits.items()):
            return False
        for key in limits:
            self._used[key] += 1
        return True


def _quota(subscription: Subscription, by: User | None) -> str:
    account = by.pk if by else subscription.invited_by_id
    return f"account {account}" if account else f"league {subscription.league_id}"


@transaction.atomic
def send_links(
    league: League, recipients: Sequence[Recipient], *, by: User | None, asked: bool = False
) -> Counter[Outcome]:
    """Mail each recipient their link, which is the invitation if their address has not answered one.

    If they have `asked` for it themselves, it does not wait for a week since the last invitation, and it also goes to
    a confirmed address that has turned mail off.
    """
    league.lock()
    if league.suspended:
        raise ValidationError(f"{league} is suspended, so it sends no mail.", code="suspended")
    sharing = defaultdict(list)
    for recipient in recipients:
        sharing[address_of(recipient)].append(recipient)
    outcomes = Counter({Outcome.NO_ADDRESS: len(sharing.pop("", []))})
    Subscription.objects.bulk_create(
        (Subscription(league=league, address=address) for address in sharing), ignore_conflicts=True
    )
    subscriptions = league.subscriptions.filter(address__in=sharing).order_by("invitations", "confirmed", "pk")
    today = Mail.objects.of_last_day().filter(invitation=True, address__in=sharing)
    invited_today = dict(today.values_list("address").annotate(Count("pk")))
    allowance, going = _Allowance(), []
    for each in subscriptions:
        if each.turned_off and not (asked and each.confirmed):
            outcome = Outcome.TURNED_OFF
        elif not each.confirmed and not _may_invite(each, invited_today.get(each.address, 0), asked):
            outcome = Outcome.UNANSWERED
        elif not allowance.take(_quota(each, by), invitation=not each.confirmed):
            outcome = Outcome.OVER_LIMIT
        else:
            outcome = Outcome.SENT
            going.append((each, sharing[each.address][:_MOST_SHARING_AN_ADDRESS]))
        outcomes[outcome] += len(sharing[each.address])
    own = links.links_of(league, [one for _, people in going for one in people if isinstance(one, Player)])
    outbox.queue([_link_mail(league, each, people, own, _quota(each, by), asked) for each, people in going])
    invited = Subscription.objects.filter(pk__in=[each.pk for each, _ in going if not each.confirmed])
    invited.update(invitations=F("invitations") + 1, invited_at=timezone.now(), invited_by=by)
    return +outcomes


def _may_invite(subscription: Subscription, invited_today: int, asked: bool) -> bool:
    last = subscription.invited_at
    waited = asked or last is None or last < timezone.now() - BETWEEN_INVITATIONS
    return waited and max(subscription.invitations, invited_today) < MOST_INVITATIONS


def send_own_links(address: str) -> None:
    """Answer “Mail me my link”, for each league that has a player with this address."""
    players = Player.objects.filter(unsuspended("league", "user"), active=True, league__kind=League.Kind.PEOPLE)
    players = players.select_related("league", "user")
    found = players.filter(email__iexact=address) | players.filter(email="", user__email__iexact=address)
    by_league = defaultdict(list)
    for player in found.order_by("pk")[:100]:
        by_league[player.league].append(player)
    for league, people in by_league.items():
        inviter = league.subscriptions.filter(address=address.lower()).values("invited_by")
        by = User.objects.filter(pk__in=inviter).first() or league.organisers.order_by("pk").first()
        send_links(league, people, by=by, asked=True)


def send_notices(
    league: League, notices: Sequence[Notice], *, by: User | None = None, expires_at: datetime | None = None
) -> Counter[Outcome]:
    """Mail the notices whose recipients want mail."""
    if not settings.UPCARD_SENDS_MAIL or not notices or league.suspended:
        return Counter()
    subscriptions = Subscriptions(league, [notice.recipient for notice in notices])
    organisers = set(league.organisers.all()) if any(notice.user for notice in notices) else set()
    outcomes: Counter[Outcome] = Counter()
    allowance, going = _Allowance(), []
    for notice in notices:
        status, subscription = subscriptions.status(notice.recipient), subscriptions.of(notice.recipient)
        if status not in (Status.ON, Status.OFF) and (own := _own_account(league, notice, organisers)):
            status, subscription = Status.OFF if own.turned_off else Status.ON, own
        if subscription is None or status is not Status.ON:
            reasons = {Status.NO_ADDRESS: Outcome.NO_ADDRESS, Status.OFF: Outcome.TURNED_OFF}
            outcomes[reasons.get(status, Outcome.UNANSWERED)] += 1
        elif allowance.take(_quota(subscription, by)):
            outcomes[Outcome.SENT] += 1
            going.append((notice, subscription))
        else:
            outcomes[Outcome.OVER_LIMIT] += 1
    if outcomes[Outcome.OVER_LIMIT]:
        logger.warning("mail.over_limit", extra={"league": league.pk, "count": outcomes[Outcome.OVER_LIMIT]})
    own_links = links.links_of(league, [notice.player for notice, _ in going if notice.player])
    shared = {"bulk": len(going) > 2, **({"expires_at": expires_at} if expires_at else {})}
    outbox.queue(
        [_notice_mail(league, notice, each, own_links, quota=_quota(each, by), **shared) for notice, each in going]
    )
    return outcomes


def _own_account(league: League, notice: Notice, organisers: set[User]) -> Subscription | None:
    """An account's own address needs no invitation for a due move, a deadline, a grade or an organiser's alert."""
    user = notice.player.user if notice.player else notice.user
    if not user or not user.email or user.suspended:
        return None
    own_affairs = (Notice.Kind.MOVE, Notice.Kind.DEADLINE, Notice.Kind.GRADE)
    if notice.kind not in own_affairs and not (notice.user and user in organisers):
        return None
    return league.subscriptions.get_or_create(address=user.email.lower(), defaults={"invited_by": user})[0]


def confirm(subscription: Subscription) -> None:
    """Record that the address's owner has opened a link that was mailed to it."""
    Subscription.objects.filter(pk=subscription.pk).update(confirmed=True)


def switch(subscription: Subscription, *, on: bool) -> None:
    """Turn mail on or off for its owner. Turning it off also stops what is waiting in the outbox."""
    Subscription.objects.filter(pk=subscription.pk).update(turned_off=not on, confirmed=subscription.confirmed or on)
    if not on:
        outbox.withdraw(Mail.objects.filter(address=subscription.address, unsubscribe_url=_switch_url(subscription)))
    subscription.refresh_from_db()


def withdraw_all(league: League) -> None:
    """Stop all of the league's mail that is waiting in the outbox."""
    waiting = league.subscriptions.filter(address__in=Mail.objects.waiting().values("address"))
    outbox.withdraw(Mail.objects.filter(unsubscribe_url__in=list(map(_switch_url, waiting))))


def _link_mail(
    league: League,
    subscription: Subscription,
    people: list[Recipient],
    own: dict[int, PlayerLink],
    quota: str,
    asked: bool,
) -> Mail:
    name = _without_links(league.name)
    found = [(one, own[one.pk] if isinstance(one, Player) else None) for one in people]
    context = {
        "league": name,
        "subscription": subscription,
        "people": [(_without_links(str(one)), link, _url(subscription, link)) for one, link in found],
        "code_url": public_url(None, reverse("pad:code")),
        "switch_url": _switch_url(subscription),
    }
    return Mail(
        address=subscription.address,
        sender_name=name,
        subject=f"Your link for {name}",
        body=render_to_string("league/mail/link.txt", context),
        unsubscribe_url=_switch_url(subscription),
        invitation=not subscription.confirmed,
        bulk=not asked,
        quota=quota,
    )


def _notice_mail(
    league: League, notice: Notice, subscription: Subscription, own: dict[int, PlayerLink], **more: Any
) -> Mail:
    url = _url(subscription, own[notice.player_id] if notice.player_id else None, notice.path)
    switch_url = _switch_url(subscription)
    context = {"league": league, "notice": notice, "url": url, "switch_url": switch_url}
    return Mail(
        address=subscription.address,
        sender_name=league.name,
        subject=notice.subject,
        body=render_to_string("league/mail/notice.txt", context),
        unsubscribe_url=switch_url,
        **more,
    )


def _url(subscription: Subscription, link: PlayerLink | None, path: str = "") -> str:
    """A link that confirms the address, signs the player in, and goes on to a page."""
    start = reverse("mail:open", args=[subscription.secret, *([link.code] if link else [])])
    return public_url(None, f"{start}?{urlencode({'next': path}, safe='/')}" if path else start)


def _switch_url(subscription: Subscription) -> str:
    return public_url(None, reverse("mail:switch", args=[subscription.secret]))


def _without_links(name: str) -> str:
    """Break up whatever a mail reader would turn into a link, so that a name cannot be an advertisement."""
    return re.sub(r"[.。．](?=\w\w)", ". ", name.replace("://", " "))
