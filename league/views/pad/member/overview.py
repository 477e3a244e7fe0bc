"""What a member's page shows: what to do now, what is next, their notices, their standing and their history."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.core.paginator import Page
from django.db.models import Case, F, Q, QuerySet, When
from django.http import HttpRequest
from django.utils import timezone
from django.utils.functional import cached_property
from django.utils.html import format_html_join

from league import access, challenges, online, signups
from league.models import Availability, Challenge, Event, Fixture, Notice, Player, Round, Season
from league.models.events import EventQuerySet
from league.ranking import Place, RankedTable
from league.standings import tables
from league.views.pad.links import may_be_online
from league.views.shortcuts import page_of

_RESULTS_PER_PAGE, _EVENTS, _NOTICES, _MOST_LISTED = 10, 3, 10, 20
_FRESH_FOR, _FRESH_AT_A_TABLE = timedelta(minutes=15), timedelta(seconds=30)


def open_play(events: EventQuerySet) -> EventQuerySet:
    """Those of the events in which a player can find their own opponent now."""
    under_way = events.filter(state=Event.State.UNDER_WAY, partners="")
    return under_way.whose_format(lambda format: format.players_start_matches)


def opponents(player: Player) -> QuerySet[Player]:
    return player.league.players.people().filter(active=True).exclude(pk=player.pk)


class OwnMatch(NamedTuple):
    """A match as one of its players sees it."""

    fixture: Fixture
    side: Player
    opponent: Player

    @classmethod
    def of(cls, fixture: Fixture, sides: list[int]) -> "OwnMatch":
        home, away = fixture.players
        return cls(fixture, home, away) if home.pk in sides else cls(fixture, away, home)

    @property
    def score(self) -> str:
        assert self.fixture.match is not None
        seat, score = self.fixture.seat_of(self.side), self.fixture.match.score
        return f"{score[seat]}–{score[1 - seat]}"

    @property
    def outcome(self) -> str:
        assert self.fixture.match is not None
        if self.fixture.double_forfeit:
            return f"Forfeited, as did {self.opponent}"
        if self.fixture.match.void:
            return f"Void against {self.opponent}"
        verb = {None: "Drew with", self.side: "Beat", self.opponent: "Lost to"}[self.fixture.winner]
        return f"{verb} {self.opponent}, {self.score}"

    @property
    def real_cards_only(self) -> bool:
        return not may_be_online(self.fixture)

    @property
    def may_take_back(self) -> bool:
        return not challenges.why_it_stays(self.fixture)


class Standing(NamedTuple):
    table: Event | Season
    place: Place
    #: How many are ranked, in the player's section or division if there are any.
    among: int
    shared: bool


class Overview:
    def __init__(self, request: HttpRequest, player: Player) -> None:
        self.request, self.player, self.sides = request, player, player.sides()
        self.events = access.events_in(request, player.league)
        self.fixtures = Fixture.objects.filter(event__in=self.events).involving_any(self.sides).released()

    @cached_property
    def to_play(self) -> list[OwnMatch]:
        order = Case(When(event__state=Event.State.FINISHED, then=2), When(round=None, then=1), default=0)
        in_play = self.fixtures.filter(match__over=False).for_scoring().order_by(order, "-pk")
        return [OwnMatch.of(each, self.sides) for each in in_play[:_MOST_LISTED]]

    @cached_property
    def on_a_pad(self) -> list[OwnMatch]:
        return [
            each
            for each in self.to_play
            if not may_be_online(each.fixture) or access.may_score(self.request, each.fixture)
        ]

    @cached_property
    def waits(self) -> list[tuple[Event, Fixture | None]]:
        """The events with rounds in which the player has no match just now, each with their bye if they have one."""
        present = self.events.filter(state=Event.State.UNDER_WAY, entries__player=self.player, entries__withdrawn=False)
        idle = present.whose_format(lambda format: format.has_rounds).exclude(
            pk__in=[each.fixture.event_id for each in self.to_play]
        )
        byes = self.fixtures.filter(away=None, absent=False, round__status=Round.Status.OPEN)
        events = list(idle[:_EVENTS])
        byes = byes.filter(event__in=events).select_related("round", "event").order_by("-pk")
        first = {bye.event_id: bye for bye in byes}
        return [(event, first.get(event.pk)) for event in events]

    @cached_property
    def _challenges(self) -> list[Challenge]:
        return list(Challenge.objects.pending().involving(self.player).filter(event__in=self.events).for_display())

    @property
    def received(self) -> list[Challenge]:
        return [each for each in self._challenges if each.opponent_id == self.player.pk]

    @property
    def sent(self) -> list[Challenge]:
        return [each for each in self._challenges if each.challenger_id == self.player.pk]

    @cached_property
    def news(self) -> dict[str, str]:
        """The headline of each thing that deserves a chime, by a key that tells it from any other."""
        news = {}
        for fixture, _, opponent in self.to_play:
            table = f"Table {fixture.table}: you" if fixture.table else "You"
            if not fixture.event.finished:
                news[f"match-{fixture.pk}"] = f"{table} play {opponent}"
        news |= {f"challenge-{each.pk}": f"{each.challenger} challenges you" for each in self.received}
        return news | {f"bye-{bye.pk}": f"You have a {bye.no_opponent}" for _, bye in self.waits if bye}

    @property
    def headline(self) -> str:
        return next(iter(self.news.values()), self.player.name)

    @cached_property
    def open_play(self) -> list[tuple[Event, bool]]:
        """Each event in which to find an opponent, and whether it can be played with real cards."""
        events = open_play(self.events)[:_MOST_LISTED]
        return [(event, online.mode(event) != online.REQUIRED) for event in events]

    @cached_property
    def opponent_options(self) -> str:
        """A template's loop takes three times as long, which tells in a club of a thousand."""
        return format_html_join("", '<option value="{}">{}</option>', opponents(self.player).values_list("pk", "name"))

    @cached_property
    def _free(self) -> list[Availability]:
        free = Availability.objects.current().filter(player__league=self.player.league).select_related("player")
        return list(free.order_by("-until")) if self.open_play else []

    @property
    def free_until(self) -> datetime | None:
        return next((each.until for each in self._free if each.player_id == self.player.pk), None)

    @property
    def others_free(self) -> list[Player]:
        """Those who are free to play, unless the player has a match or a challenge with them already."""
        taken = {self.player, *(each.opponent for each in self.to_play)}
        taken |= {player for each in self._challenges for player in (each.challenger, each.opponent)}
        return [each.player for each in self._free if each.player not in taken][:_MOST_LISTED]

    @cached_property
    def ahead(self) -> list[Event]:
        return list(self.events.ahead(self.player.league)[:_EVENTS])

    @cached_property
    def notices(self) -> list[Notice]:
        return list(self.player.notices.filter(Q(event=None) | Q(event__hidden=False))[:_NOTICES])

    @cached_property
    def standings(self) -> list[Standing]:
        """Their place in the events under way, in the last that they finished, and in the season."""
        entered = self.events.filter(pk__in=self.fixtures.filter(match__over=True).values("event"))
        events = [*entered.unfinished()[:_EVENTS], *entered.finished()[:1]]
        season = self.player.league.current_season()
        found = [self._standing(event, tables.event_table(event)) for event in events]
        return list(filter(None, [*found, self._standing(season, tables.season_table(season))]))

    def _standing(self, holder: Event | Season, table: RankedTable) -> Standing | None:
        if (side := next((side for side in self.sides if side in table.points), None)) is None:
            return None
        level = table.places(level_with=side)
        shared = sum(each.rank == level[side].rank for each in level.values()) > 1
        return Standing(holder, level[side], table.ranked_with(side), shared)

    @cached_property
    def results(self) -> "Page[OwnMatch]":
        played = self.fixtures.filter(match__over=True).select_related("home", "away", "match", "event")
        newest_first = played.order_by(F("match__played_on").desc(nulls_last=True), "-pk")
        page = page_of(newest_first, self.request.GET.get("page"), _RESULTS_PER_PAGE)
        page.object_list = [OwnMatch.of(fixture, self.sides) for fixture in page.object_list]
        return page

    def fresh_until(self) -> datetime:
        """When the page changes with no write to the league: by the clock, or by a move at a card table."""
        now = timezone.now()
        moments = [now + (_FRESH_AT_A_TABLE if any(each.fixture.at_table for each in self.to_play) else _FRESH_FOR)]
        moments += [event.starts_at - signups.CHECK_IN_OPENS for event in self.ahead if event.starts_at]
        moments += [each.until for each in self._free] + [each.expires_at for each in self._challenges]
        return min(moment for moment in moments if moment > now)
