from collections.abc import Collection
from functools import reduce
from operator import or_
from typing import Self

from django.db import models
from django.db.models import Case, Exists, F, OuterRef, Q, Subquery, When
from django.urls import reverse
from simple_history.models import HistoricalRecords

from core import fields
from games.history import HasHistory
from games.models import Match
from league.models.events import Entry, Event, Round
from league.models.leagues import League
from league.models.players import Player


class FixtureQuerySet(models.QuerySet["Fixture"]):
    def involving(self, player: Player | int) -> Self:
        return self.filter(Q(home=player) | Q(away=player))

    def involving_any(self, sides: Collection[int]) -> Self:
        return self.filter(Q(home__in=sides) | Q(away__in=sides))

    def with_partner(self, person: Player | OuterRef) -> Self:
        """Fixtures of any pair that includes this person."""
        places = [f"{side}__partner_{place}" for side in ("home", "away") for place in (0, 1)]
        return self.filter(reduce(or_, (Q(**{place: person}) for place in places)))

    def released(self) -> Self:
        """Fixtures that can be played: those in an opened round, or in no round."""
        return self.exclude(round__status=Round.Status.SCHEDULED)

    def in_play(self) -> Self:
        return self.released().filter(match__over=False)

    def decided(self) -> Self:
        """Fixtures whose match has a result that counts."""
        return self.filter(match__over=True).exclude(match__ending=Match.Ending.VOID)

    def numbered(self) -> Self:
        """Fixtures that have their place in the order of a challenge ladder's results."""
        return self.filter(ended_on__isnull=False)

    def counted_byes(self) -> Self:
        """Byes that score: a match of their round and section counts, and their holder was there until it did."""
        return self._byes().filter(due=True, absent=False)

    def waiting_byes(self) -> Self:
        """Byes for which no match counts yet, whether or not their holder is there."""
        return self._byes().filter(due=False)

    def _byes(self) -> Self:
        """The byes that have been given, with `due` to filter on. An imported bye with no round goes by its event."""
        holder = Entry.objects.filter(event=OuterRef("event"), player=OuterRef("home"), event__sections__gt=1)
        in_round = Fixture.objects.filter(round=OuterRef("round"), match__isnull=False)
        # Each match looks up its own two entries. A list of the section's players would be made again for every match.
        peers = Entry.objects.filter(event=OuterRef("event"), section=OuterRef(OuterRef("section")))
        home, away = (Exists(peers.filter(player=OuterRef(side))) for side in ("home", "away"))
        in_section = in_round.filter(home | away)
        due = Case(
            When(event__lenient_byes=True, round=None, then=True),
            When(event__lenient_byes=True, then=Exists(in_round.exclude(match__ending=Match.Ending.VOID))),
            When(round=None, then=Exists(Fixture.objects.filter(event=OuterRef("event")).decided())),
            When(section=None, then=Exists(in_round.decided())),
            default=Exists(in_section.decided()),
        )
        return self.released().filter(away=None).alias(section=Subquery(holder.values("section"))).alias(due=due)

    def for_scoring(self) -> Self:
        return self.select_related("home", "away", "match", "round", "event__season__league")

    def for_display(self) -> Self:
        shown = self.for_scoring().select_related("home__rating", "away__rating")
        return shown.defer("home__rating__trail", "away__rating__trail")

    def with_partners(self) -> Self:
        return self.select_related(*(f"{side}__partner_{n}" for side in ("home", "away") for n in (0, 1)))


class Fixture(HasHistory):
    """Two players who are to meet, or one with a bye. `home` has seat 0 in the match and `away` seat 1."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="fixtures")
    round = models.ForeignKey(Round, models.CASCADE, null=True, blank=True, related_name="fixtures")
    table = fields.PositiveSmallIntegerField(null=True, blank=True, help_text="Its place in the round.")
    home = models.ForeignKey(Player, models.RESTRICT, related_name="home_fixtures", db_index=False)
    away = models.ForeignKey(
        Player, models.RESTRICT, null=True, blank=True, related_name="away_fixtures", db_index=False
    )
    match = models.OneToOneField(Match, models.RESTRICT, null=True, blank=True, related_name="fixture")
    confirmed_0 = models.BooleanField(default=False, help_text="Home has agreed to the result as it stands.")
    confirmed_1 = models.BooleanField(default=False, help_text="Away has agreed to the result as it stands.")
    double_forfeit = models.BooleanField(default=False, help_text="Its match is void, and both players lose.")
    absent = models.BooleanField(
        default=False, editable=False, help_text="A bye whose holder left before it scored. It earns nothing."
    )
    disputed_by = models.ForeignKey(Player, models.SET_NULL, null=True, blank=True, related_name="disputes")
    dispute = fields.CharField(max_length=500, blank=True, help_text="What they say is wrong.")
    also_disputed = models.BooleanField(default=False, help_text="The other player has disputed it as well.")
    other_dispute = fields.CharField(max_length=500, blank=True, help_text="What that player says is wrong.")
    ended_on = models.DateField(
        null=True, blank=True, editable=False, help_text="On a challenge ladder: the day on which it first ended."
    )
    ended_number = fields.PositiveIntegerField(
        null=True, blank=True, editable=False, help_text="Its place among the results of that day, from 1."
    )
    called_at = models.DateTimeField(
        null=True, blank=True, editable=False, help_text="Online, the players' time to sit down counts from then."
    )

    objects = FixtureQuerySet.as_manager()
    history = HistoricalRecords(excluded_fields=["absent", "ended_on", "ended_number", "called_at"])

    class Meta:
        verbose_name, verbose_name_plural = "match", "matches"
        indexes = [
            models.Index(fields=["home", "event"]),
            models.Index(fields=["away", "event"]),
            models.Index(fields=["event", "ended_on"], condition=Q(ended_on__isnull=False), name="ladder_results"),
        ]
        constraints = [
            models.CheckConstraint(
                name="fixture_has_two_different_players",
                condition=~Q(home=F("away")),
                violation_error_message="A player cannot play against themself.",
            ),
            models.CheckConstraint(
                name="fixture_has_a_match_unless_a_bye",
                condition=Q(away=None, match=None) | Q(away__isnull=False, match__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        if self.away:
            return f"{self.home} v {self.away}"
        return (
            f"{self.home} left, so has no {self.no_opponent}"
            if self.absent
            else f"{self.home} has a {self.no_opponent}"
        )

    def get_absolute_url(self) -> str:
        return reverse("league:match", args=[self.match_id]) if self.match_id else self.event.get_absolute_url()

    @property
    def league(self) -> League:
        return self.event.league

    @property
    def no_opponent(self) -> str:
        """The word for having no opponent in this fixture: "bye" or "walkover"."""
        return self.event.format_spec.no_opponent if self.round and self.round.number > 1 else "bye"

    @property
    def at_table(self) -> bool:
        """Whether people have begun its match online."""
        return self.match is not None and self.match.refereed and not self.league.refereed

    @property
    def players(self) -> tuple[Player, Player]:
        """The two players by seat."""
        if self.away is None:
            raise ValueError("A bye has one player.")
        return self.home, self.away

    @property
    def winner(self) -> Player | None:
        if self.match is None or self.match.winner is None:
            return None
        return self.players[self.match.winner]

    @property
    def disputes(self) -> dict[Player, str]:
        """The reason given by each player who disputes the result, the earlier first."""
        if self.disputed_by is None:
            return {}
        other = self.players[1 - self.seat_of(self.disputed_by)]
        return {self.disputed_by: self.dispute} | ({other: self.other_dispute} if self.also_disputed else {})

    def partners_at(self, table: int, deal: int) -> tuple[Player, Player]:
        """Who plays a deal at one of a partnership's tables. The home pair stay, and the others change places."""
        home, away = self.players
        return home.partners[table], away.partners[(table + deal - 1) % 2]

    @property
    def people_ids(self) -> list[int]:
        if self.match and self.match.partnership:
            return [pk for side in self.players for pk in side.people_ids]
        return [self.home_id, self.away_id or 0]

    def side_of(self, person: Player) -> Player:
        """Return the side that a person plays for: their pair, or else the person."""
        return next((side for side in self.players if person.pk in side.partner_ids), person)

    def seat_of(self, player: Player) -> int:
        return (self.home_id, self.away_id).index(player.pk)
