"""Opening a table, and sitting down at one."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from accounts.models import User
from bots.competitions.entries import check_unsuspended
from bots.models import HOUSE, Version
from cardroom import clocks, play
from cardroom.models import SEEN_AT, BotSeat, OnlineEvent, OpenBot, Seat, Table
from games import actions
from league import states
from league.models import Event, Fixture, Player, PlayerLink
from league.online import CardTable, CardTables
from league.results import writes
from upcard_kit.arena.faults import PackageError
from upcard_kit.arena.installer import check_rules
from upcard_kit.gin.rules import Rules

GIVES_WAY_AFTER = timedelta(minutes=15)
"""A table that has been silent for this long does not keep others from an uploaded bot."""
SEAT_TAKEN = (
    "{name} has sat down from another browser or account, and only that one sees the cards. To move here, sign in "
    "to that account, or open the link that the other browser shows under “The deal, and this table's links”. "
    "If you cannot, or if that was not you, ask an organiser to free the seat."
)


class Sitter(NamedTuple):
    """An account, or a guest with the secret that will hold their seat."""

    user: User | None
    key: str = ""
    name: str = ""
    link: PlayerLink | None = None
    """At a league's table, the link that shows who they are."""


def open_table(
    host: Sitter,
    rules: Rules,
    opponent: Version | None = None,
    clock: clocks.Clock | None = None,
    *,
    practice: bool = False,
    memory_aid: bool = True,
) -> Table:
    """A game against a bot begins at once. One with no opponent waits for a friend."""
    house = opponent.bot.name if opponent and opponent.runtime == HOUSE else ""
    clock = clock or (clocks.slow() if house else clocks.live())
    with transaction.atomic():
        if opponent and not house:
            check_unsuspended(opponent.bot)
            _check_upload(opponent, host.user, rules)
        table = Table.objects.create(
            rule_settings=rules.to_dict(),
            version=opponent,
            house=house,
            practice=practice,
            seen_at_0=timezone.now(),
            memory_aid=memory_aid,
            **clock,
        )
        table.seats.create(number=0, **host._asdict())
        if opponent:
            table.seats.create(number=1, name=house.capitalize() or str(opponent))
            if not house:
                BotSeat.objects.create(table=table, account_id=host.user.pk if host.user else opponent.bot.owner_id)
            play.begin(table)
    return table


def _check_upload(version: Version, user: User | None, rules: Rules) -> None:
    bot = version.bot
    if bot.retired or bot.owner is None or not version.ready:
        why = "has been retired" if bot.retired or bot.owner is None else "has not passed its trial"
        raise ValidationError(f"{version} {why}, so it cannot be played.", code="not_ready")
    bot.owner.lock()
    playing = Table.objects.playing().filter(version__isnull=False, house="")
    attended = playing.filter(heard_at__gt=timezone.now() - GIVES_WAY_AFTER)
    if user != bot.owner:
        if (opening := OpenBot.objects.filter(bot=bot).first()) is None:
            raise ValidationError(f"The author of {bot} has not opened it to people.", code="not_open")
        if attended.filter(version__bot=bot).exclude(seats__user=bot.owner).count() >= opening.tables:
            raise ValidationError(f"{bot} is at as many tables as its author allows. Try later.", code="bot_busy")
    if rules.target > settings.UPCARD_MAX_TARGET:
        raise ValidationError(f"On this site bots play to at most {settings.UPCARD_MAX_TARGET:,} points.")
    most = settings.UPCARD_MAX_BOT_TABLES
    if user and playing.filter(seats__user=user).count() >= max(1, most // 4):
        raise ValidationError("Finish or resign one of your games against uploaded bots first.", code="over_ceiling")
    if attended.count() >= most:
        raise ValidationError(
            f"Uploaded bots are at {most:,} tables, which is the most. Try later. "
            "(The site's operator sets this, as UPCARD_MAX_BOT_TABLES.)",
            code="over_ceiling",
        )
    try:
        check_rules(version.runtime, rules)
    except PackageError as error:
        raise ValidationError(str(error), code="wrong_rules") from None


def join(table: Table, friend: Sitter) -> Table:
    """Take the second seat. The game begins if the host is there, or else when they are back."""
    with transaction.atomic():
        table = Table.objects.select_for_update().get(pk=table.pk)
        if table.over and not table.begun:
            raise ValidationError("That game was called off. Ask for a new link.", code="over")
        if table.seats.filter(number=1).exists():
            raise ValidationError("Both seats at that table are taken.", code="full")
        table.seats.create(number=1, **friend._asdict())
        table.see(1, timezone.now())
        if _is_ready(table, 1):
            play.begin(table)
        else:
            play.store(table)
    return table


def begin_if_ready(table: Table, seat: int) -> Table:
    """Begin a table that waits, if the player in this seat, who has just been heard from, is the last to come."""
    if table.over or not _is_ready(table, seat):
        return table
    if table.match:
        return sit_at_match(table.match.fixture, seat)
    with suppress(play.Stale):
        play.begin(table)
    return play.reread(table)


def _is_ready(table: Table, seat: int) -> bool:
    """Whether this seat's opponent has sat down and, on a live clock, is still there."""
    return (table.slow or table.is_present(1 - seat)) and table.seats.filter(number=1 - seat).exists()


def sit_at_match(fixture: Fixture, seat: int, sitter: Sitter | None = None) -> Table:
    """Give `sitter` a seat at a league's match, or with none say that its holder is still waiting.

    The match begins when both players are there.
    """
    with writes.changing(fixture) as match:
        table = Table.objects.filter(match=match).first()
        if table and table.begun:
            if sitter and not table.over:
                _take(table, seat, sitter)
            return play.reread(table)
        if problem := why_not_online(fixture):
            raise ValidationError(problem, code="not_online")
        online = OnlineEvent.objects.get(event=fixture.event)
        terms = {
            **{"rule_settings": match.rule_settings, "length_kind": match.length_kind},
            **{"length_count": match.length_count, **clocks.live(online.move_seconds, online.reserve_seconds)},
            "memory_aid": online.memory_aid,
        }
        if table and table.over:
            table.delete()
        table, _ = Table.objects.update_or_create(match=match, defaults={**terms, SEEN_AT[seat]: timezone.now()})
        _vacate_lapsed(table, fixture)
        if sitter:
            _take(table, seat, sitter)
        Seat.objects.get_or_create(table=table, number=seat)
        if _is_ready(table, seat):
            actions.take_over(match)
            play.begin(table)
    return play.reread(table)


def _vacate_lapsed(table: Table, fixture: Fixture) -> None:
    """Before the deal, a seat falls vacant if its link is revoked or somebody else is paired in its place."""
    for seat in table.seats.exclude(key="").select_related("link"):
        player = Player.objects.get(pk=fixture.players[seat.number].pk)
        if not (seat.key_admits(player) or seat.account_admits(player)):
            seat.delete()
            Table.objects.filter(pk=table.pk).update(access_version=F("access_version") + 1)


def _take(table: Table, number: int, sitter: Sitter) -> None:
    seat, _ = Seat.objects.get_or_create(table=table, number=number)
    if not Seat.objects.filter(pk=seat.pk, key="").update(**sitter._asdict()):
        raise ValidationError(SEAT_TAKEN.format(name=table.names[number]), code="seat_taken")


def why_not_online(fixture: Fixture) -> str:
    """Why a match that has not begun at a table cannot. Empty if it can."""
    match = fixture.match
    if match is None or match.over:
        return "This match is over."
    if fixture.league.refereed or not OnlineEvent.objects.filter(event=fixture.event).exists():
        return f"The organiser has not opened {fixture.event} to play online."
    if match.partnership:
        return "A match between partnerships is played with real cards."
    if match.refereed or match.hand_count or match.game_count:
        return "This match already has a score, so it cannot move to the online table."
    return ""


@transaction.atomic
def set_terms(event: Event, terms: Mapping[str, int] | None) -> None:
    """Open an event to play online, or with None close it. Whoever is waiting at a table must sit down again."""
    event.league.lock()
    states.call_again(event)
    if terms is None:
        OnlineEvent.objects.filter(event=event).delete()
    else:
        OnlineEvent.objects.update_or_create(event=event, defaults=terms)
    for table in Table.objects.unfinished().filter(match__fixture__event=event, stored_game__isnull=True):
        play.leave(table)


def card_tables(event: Event, **details: object) -> CardTables | None:
    """Tell the league who has come to each of an event's tables."""
    if (terms := OnlineEvent.objects.filter(event=event).first()) is None:
        return None
    rows = Table.objects.unfinished().filter(match__fixture__event=event)
    tables = {
        match: CardTable(opened_at, begun=due_at is not None, seen_at=(first, second))
        for match, opened_at, due_at, first, second in rows.values_list("match", "changed_at", "due_at", *SEEN_AT)
    }
    return CardTables(terms.required, timedelta(seconds=terms.move_seconds) if terms.slow else None, tables)
