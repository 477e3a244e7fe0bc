"""A card table and those who sit at it. `cardroom.seating` and `cardroom.play` make every change to one."""

import secrets
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import Any, Self

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import ExpressionWrapper, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import get_random_string
from django.utils.functional import cached_property

from accounts.invitations import ALPHABET
from bots.models import Bot, Version
from core import fields
from core.models import unsuspended
from games.models import HasLength, Match, seat_field
from jobs.models import Job, JobQuerySet
from league import online
from league.models import Event, Fixture, Player, PlayerLink
from upcard_kit.gin.game import Game
from upcard_kit.gin.rules import PRESETS, Rules
from upcard_kit.gin.seeds import Seed

DAY = 24 * 3600
MOST_DAYS = 14
MOST_SECONDS = 3600
PRESENT_FOR = timedelta(seconds=6)
"""A player who has not been heard from for this long is away."""
SEEN_AT = "seen_at_0", "seen_at_1"
LINGER = timedelta(minutes=5)
"""How long two people stay at a table that has ended, for a last greeting or a rematch."""


def new_key() -> str:
    return secrets.token_hex(12)


def new_code() -> str:
    return get_random_string(8, ALPHABET)


def new_seed() -> str:
    return Seed.fresh().text


class HasClock(models.Model):
    move_seconds = fields.PositiveIntegerField(default=60, help_text="For each move. A day or more makes it slow.")
    reserve_seconds = fields.PositiveIntegerField(default=300, help_text="Each player's, for moves that take longer.")

    class Meta:
        abstract = True

    @property
    def slow(self) -> bool:
        return self.move_seconds >= DAY

    @property
    def clock_in_words(self) -> str:
        if self.slow:
            return "a day a move" if self.move_seconds == DAY else f"{self.move_seconds // DAY} days a move"
        minutes, seconds = divmod(self.reserve_seconds, 60)
        return f"{self.move_seconds} seconds a move, with {minutes}:{seconds:02} in reserve"


class TableQuerySet(models.QuerySet["Table"]):
    def playing(self) -> Self:
        return self.filter(due_at__isnull=False)

    def unfinished(self) -> Self:
        return self.filter(ending="")

    def whole(self) -> list["Table"]:
        """The tables, with what play needs of their league matches.

        Every request at a table reads it, and the ORM takes its time over each column, so the rest is deferred.
        """
        tables = list(self)
        if by_match := {table.match_id: table for table in tables if table.match_id}:
            for fixture in _fixtures_for_play().filter(match__in=list(by_match)):
                table = by_match[fixture.match_id]
                table.match, table.suspended = fixture.match, fixture.suspended
        return tables


@cache
def _fixtures_for_play() -> models.QuerySet[Any]:
    of_a_player = "name", "user", "active", "partner_0", "partner_1"
    return (
        Fixture.objects.annotate(suspended=ExpressionWrapper(~unsuspended("home__league"), models.BooleanField()))
        .select_related("match", "home", "away")
        .only(
            "event",
            *(f"match__{name}" for name in ("over", "winner", "ending", "partnership", "hand_count", "game_count")),
            *(f"{side}__{name}" for side in ("home", "away") for name in of_a_player),
        )
        .order_by()
    )


def load_sitters(tables: Collection["Table"]) -> dict[int, dict[int, "Seat"]]:
    """Each table's `sitters`, by its id."""
    by_id = {table.pk: table for table in tables}
    sitters: dict[int, dict[int, Seat]] = {pk: {} for pk in by_id}
    for seat in _seats_for_play(all(table.match_id for table in tables)).filter(table__in=list(by_id)):
        seat.table = by_id[seat.table_id]
        sitters[seat.table_id][seat.number] = seat
    return sitters


@cache
def _seats_for_play(in_a_league: bool) -> models.QuerySet["Seat"]:
    """A league's seats are held by links and named after its players, and the others are named after accounts."""
    related, column = ("link", "link__player") if in_a_league else ("user", "user__username")
    return Seat.objects.select_related(related).only("table", "number", "user", "name", "key", "link", column)


class Table(HasLength, HasClock):
    """Two seats and the game between them, hidden cards and all. It waits, then plays, and then has an `ending`."""

    class Ending(models.TextChoices):
        PLAYED = "played", "played out"
        RESIGNED = "resigned", "resigned"
        TIME = "time", "lost on time"
        FAULT = "fault", "forfeited by the bot"
        ORGANISER = "organiser", "ended by the organiser"
        CALLED_OFF = "called_off", "called off"  # Nobody's win.

    key = fields.CharField(max_length=32, unique=True, default=new_key, help_text="In its address. Not to be guessed.")
    code = fields.CharField(max_length=16, unique=True, default=new_code, help_text="Gives a friend the second seat.")
    match = models.OneToOneField(Match, models.CASCADE, null=True, related_name="card_table", help_text="A league's.")
    version = models.ForeignKey(Version, models.CASCADE, null=True, related_name="+", help_text="The bot in seat 1.")
    house = fields.CharField(max_length=40, blank=True, help_text="That bot's name, if it is a house bot.")
    rule_settings = fields.JSONField()
    seed = fields.CharField(max_length=64, default=new_seed, help_text="Secret until the table has ended.")
    from_seed = models.BooleanField(default=True, help_text="False for a game that began in a visitor's session.")
    practice = models.BooleanField(default=False, help_text="Chosen before the deal: it counts for no rating.")
    memory_aid = models.BooleanField(default=False, help_text="Its page lists what the opponent took and discarded.")

    moment = fields.PositiveIntegerField(default=0, help_text="Goes up with every change that anyone can see.")
    stored_game = fields.JSONField(null=True, help_text="The game in play, or the last. Empty while it waits.")
    results = fields.JSONField(default=list, help_text="For each game that is over: its winner and both totals.")
    last_hand = fields.JSONField(null=True, help_text="The last that ended: its `place`, `game`, `number` and `moves`.")
    answered = fields.JSONField(default=dict, help_text="Each seat's last move and its moment, to tell a repeat by.")
    turn = seat_field("Whose move it is.")
    turn_began = models.DateTimeField(null=True)
    due_at = models.DateTimeField(null=True, help_text="When that player's time runs out, their reserve included.")
    heard_at = models.DateTimeField(null=True, help_text="Their clock has run until then. See `cardroom.clocks`.")
    seen_at_0 = models.DateTimeField(null=True, help_text="When the player in seat 0 was last heard from.")
    seen_at_1 = models.DateTimeField(null=True, help_text="When the player in seat 1 was last heard from.")
    reserves = fields.JSONField(default=list, help_text="Each seat's seconds in reserve, as the move began.")
    awaited = fields.JSONField(default=list, help_text="Seats whose clocks wait until their players are back.")
    access_version = fields.PositiveIntegerField(default=0, help_text="Goes up when who may see what has changed.")

    # How play stopped. `cardroom.results` gives the result, which at a league's table is the match's.
    ending = fields.CharField(max_length=10, choices=Ending.choices, blank=True)
    winner = seat_field("Empty for a draw, and for nobody's win.")
    changed_at = models.DateTimeField(default=timezone.now)

    greetings = fields.JSONField(default=list, help_text="Each seat's last, as `cardroom.greetings.Greeting` has it.")
    greeting_count = fields.PositiveIntegerField(default=0)
    rematch_offered_by = seat_field("Who offered a rematch, at `changed_at`.")
    rematch = models.OneToOneField("self", models.SET_NULL, null=True, related_name="+")

    objects = TableQuerySet.as_manager()

    just_seen: tuple[str, ...] = ()
    """The one of `SEEN_AT` that is stored with a change. The other player may have checked in since it was read."""

    class Meta(HasLength.Meta):
        abstract = False
        indexes = [
            models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="tables_in_play"),
            models.Index(fields=["changed_at"], condition=Q(match=None), name="casual_tables"),
        ]

    def __str__(self) -> str:
        return " v ".join(self.names)

    def get_absolute_url(self) -> str:
        return reverse("cardroom:table", args=[self.key])

    @cached_property
    def rules(self) -> Rules:
        return Rules.from_dict(self.rule_settings)

    @cached_property
    def game(self) -> Game:
        assert self.stored_game is not None
        return Game.from_dict(self.stored_game)

    @cached_property
    def sitters(self) -> dict[int, "Seat"]:
        return load_sitters([self])[self.pk]

    @cached_property
    def interruptions(self) -> list["Interruption"]:
        # Each raises the version, so most tables are spared the query.
        return list(Interruption.objects.filter(match=self.match_id)) if self.match_id and self.access_version else []

    @cached_property
    def suspended(self) -> bool:
        """Whether its league is. `whole` reads this with the table."""
        return self.match is not None and self.match.fixture.league.suspended

    @property
    def names(self) -> list[str]:
        if self.match:
            return [player.name for player in self.match.fixture.players]
        return [self.sitters[number].shown_as if number in self.sitters else "A friend" for number in (0, 1)]

    @property
    def deal_seed(self) -> Seed:
        """The seed that deals its hands. People remember cards, so no game has the deals of another."""
        return Seed(bytes.fromhex(self.seed), independent=True)

    @property
    def revision(self) -> int:
        """Goes up with whatever ends a wait for the table. `cardroom.streams` reads the same sum."""
        return self.moment + self.access_version + self.greeting_count

    @property
    def begun(self) -> bool:
        return self.stored_game is not None

    @property
    def over(self) -> bool:
        return bool(self.ending)

    @property
    def closed(self) -> bool:
        """It is over, and a page need not wait for a greeting or a rematch either."""
        between_people = self.begun and not self.version_id
        return self.over and not (between_people and not self.rematch_id and timezone.now() - self.changed_at < LINGER)

    @property
    def quitter(self) -> int | None:
        """Who forfeited, if that is how it ended."""
        forfeited = self.ending in (self.Ending.RESIGNED, self.Ending.TIME, self.Ending.FAULT)
        return 1 - self.winner if forfeited and self.winner is not None else None

    @property
    def hosted(self) -> bool:
        """Seat 1 is an uploaded bot, which a worker plays."""
        return self.version_id is not None and not self.house

    @property
    def rated(self) -> bool:
        """For a table with a bot: an account plays it by a preset's rules, and not for practice."""
        return not self.practice and self.sitters[0].user_id is not None and self.rules in PRESETS.values()

    @property
    def gives_hints(self) -> bool:
        return bool(self.house) and not self.rated

    def seen_at(self, seat: int) -> datetime | None:
        """When a seat's player was last heard from. None if they have not sat down, and for a bot."""
        return (self.seen_at_0, self.seen_at_1)[seat]

    def see(self, seat: int, now: datetime) -> None:
        """Note that a player is there, to be stored with the change that they are making."""
        setattr(self, SEEN_AT[seat], now)
        self.just_seen = (SEEN_AT[seat],)

    def is_present(self, seat: int) -> bool:
        if seat == 1 and self.version_id:
            return True
        return (seen := self.seen_at(seat)) is not None and timezone.now() - seen < PRESENT_FOR

    @property
    def deserted(self) -> bool:
        """Both players have left a live game, so its clock is stopped."""
        return self.due_at is not None and not (self.slow or self.is_present(0) or self.is_present(1))

    def was_moved_by(self, seat: int | None) -> bool:
        """Whether its latest change was this seat's move."""
        return bool(self.answered.get(str(seat), "").startswith(f"{self.moment - 1} "))

    def game_number(self, number: int) -> Game:
        return Game(self.rules, self.deal_seed, number, None, self.length.hollywood, self.length.hand_limit)


class Seat(models.Model):
    """Someone who has sat down. The seat belongs to their account, or to whichever browser has its key."""

    table = models.ForeignKey(Table, models.CASCADE, related_name="seats", db_index=False)
    number = fields.PositiveSmallIntegerField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="seats")
    name = fields.CharField(max_length=100, blank=True, help_text="A guest's or a bot's.")
    key = fields.CharField(max_length=32, blank=True, db_index=True, help_text="The secret that a guest holds it by.")
    link = models.ForeignKey(
        PlayerLink, models.SET_NULL, null=True, related_name="+", help_text="A member's. The key works while it does."
    )
    mailed_at = models.DateTimeField(null=True, help_text="When they were last told that it is their move.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["table", "number"], name="seat_is_taken_once")]

    def __str__(self) -> str:
        return self.shown_as

    @property
    def shown_as(self) -> str:
        return str(self.user or self.name or ("Guest", "Friend")[self.number])

    @property
    def shown_key(self) -> str:
        """The key, for the seat's holder, if it would give them the seat on another device."""
        return self.key if self.link_id or not self.table.match_id else ""

    def key_admits(self, player: Player) -> bool:
        """At a league's table: whether the link by which they sat down is still this player's."""
        if player.user and player.user.suspended:
            return False
        return player.active and self.link is not None and self.link.player_id == player.pk

    def account_admits(self, player: Player) -> bool:
        return player.active and self.user_id is not None and self.user_id == player.user_id


class Interruption(models.Model):
    """A seat at a match's table was freed, or the table was resumed. If a hand was in play, it was cancelled."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="+")
    seat = seat_field("The seat that was freed. Empty if the table was resumed.")
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    game = fields.PositiveIntegerField(default=0)
    hand = fields.PositiveSmallIntegerField(default=0, help_text="The number of the hand that was dealt afresh.")
    seed = fields.CharField(max_length=64, blank=True, help_text="The seed until then. Empty if play had not begun.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.in_words(["Seat 0", "Seat 1"])

    def in_words(self, names: Sequence[str]) -> str:
        if self.seat is None:
            what = "An organiser resumed the table."
        elif self.by_id:
            what = f"An organiser freed {names[self.seat]}'s seat."
        else:
            what = f"{names[self.seat]}'s seat was freed."
        cancelled = f" Hand {self.hand} of game {self.game} was cancelled and dealt afresh." if self.seed else ""
        return what + cancelled


class PlayedHand(models.Model):
    """A finished hand, whose cards anyone at the table may see."""

    table = models.ForeignKey(Table, models.CASCADE, related_name="hands", db_index=False)
    game = fields.PositiveIntegerField()
    number = fields.PositiveSmallIntegerField()
    moves = models.BinaryField(help_text="The deal, moves and melds, versioned.")

    class Meta:
        ordering = ["table_id", "game", "number"]
        constraints = [models.UniqueConstraint(fields=["table", "game", "number"], name="hand_is_played_once")]

    def __str__(self) -> str:
        return f"Game {self.game}, hand {self.number}"


class OnlineEvent(HasClock):
    """An event whose matches may be played at card tables, and their clock."""

    event = models.OneToOneField(Event, models.CASCADE, related_name="online")
    required = models.BooleanField(default=False, help_text="Its players cannot score a match on a pad.")
    memory_aid = models.BooleanField(default=False, help_text="Its tables list what the opponent took and discarded.")

    def __str__(self) -> str:
        return f"{self.event}, online"

    @classmethod
    def mode_of(cls, event: Event, **details: object) -> str:
        terms = cls.objects.filter(event=event).first()
        return "" if terms is None else online.REQUIRED if terms.required else online.ALLOWED

    @classmethod
    def copy_terms(cls, event: Event, original: Event, **details: object) -> None:
        if terms := cls.objects.filter(event=original).values().first():
            cls.objects.create(**terms | {"id": None, "event_id": event.pk})


class OpenBot(models.Model):
    """A bot that anyone who can see it may play."""

    bot = models.OneToOneField(Bot, models.CASCADE, related_name="opening")
    tables = fields.PositiveSmallIntegerField(
        default=2, validators=[MinValueValidator(1), MaxValueValidator(20)], help_text="How many it plays at once."
    )

    def __str__(self) -> str:
        return f"{self.bot}, open to people"


class BotSeatQuerySet(JobQuerySet["BotSeat"]):
    def for_worker(self, runtimes: Collection[str] | None) -> Self:
        jobs = self.claimable().filter(unsuspended("table__version__bot"), table__turn=1)
        return jobs if runtimes is None else jobs.filter(table__version__runtime__in=runtimes)


class BotSeat(Job):
    """An uploaded bot's side of a table. A worker is wanted whenever it is the bot's move and none has it."""

    table = models.OneToOneField(Table, models.CASCADE, related_name="bot_seat")
    log = fields.JSONField(default=list, help_text="For its author: a hand, the moves made, and what it printed.")
    fault = fields.TextField(blank=True, help_text="For its author: why it forfeited.")
    forgot = models.BooleanField(default=False, help_text="It was restarted, and played on without what it had seen.")
    kept_waiting = models.BooleanField(default=False, help_text="That restart, or the next, is due to a slow opponent.")

    objects = BotSeatQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["id"], condition=Q(done=False), name="bot_seats_in_play")]

    def __str__(self) -> str:
        return f"The bot at table {self.table_id}"


class BotGame(models.Model):
    """A person's result against a bot. It outlives its table, for their rating."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="bot_games")
    version = models.ForeignKey(Version, models.CASCADE, related_name="+")
    score = models.FloatField(help_text="1 for a win, 0 for a loss, a half for a draw.")

    def __str__(self) -> str:
        return f"{self.user} v {self.version}"
