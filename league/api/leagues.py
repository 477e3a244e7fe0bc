"""Leagues, seasons, players, events, entries and rounds."""

from collections.abc import Callable
from typing import Any, TypeVar

import django_filters
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import BigIntegerField, F, OuterRef, Prefetch, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import account
from core.api.guards import valid
from core.api.ignored import ignore
from core.api.lists import ID, IdFilter
from core.idempotency import HEADER
from league import access, apart, events, leagues, members, merges, seasons
from league.api import changes
from league.api import serializers as shapes
from league.draw import entries, manual_pairings, rounds
from league.models import Entry, Event, Fixture, League, Player, Rating, Round, Season
from league.standings import tables
from league.validators import lock_event, tidy

View = TypeVar("View", bound=Callable[..., Any])


class Rows(viewsets.ReadOnlyModelViewSet[Any]):
    lookup_value_regex = ID

    def answer(self, row: Any, *, new: bool = False) -> Response:
        fresh = self.get_queryset().get(pk=row.pk)
        return Response(self.get_serializer(fresh).data, status.HTTP_201_CREATED if new else status.HTTP_200_OK)

    def twin(self, given: dict[str, Any], found: Any) -> Response | None:
        """A POST with no key may be a retry, so the row that it would make again is its answer."""
        if found is None or self.request.headers.get(HEADER):
            return None
        ignore(self.request, [name for name, value in given.items() if _differs(found, name, value)])
        return self.answer(found)

    def organise(self, league: League) -> None:
        account(self.request)
        access.require_organiser(self.request, league)

    def changes(self, *fixed: str) -> dict[str, Any]:
        given = valid(self.get_serializer_class(), self.request, partial=True)
        if stuck := [name for name in fixed if name in given]:
            raise serializers.ValidationError({name: ["This cannot be changed."] for name in stuck})
        return given


def _differs(row: Any, name: str, value: Any) -> bool:
    if name == "house_rules":
        return not value.items() <= row.rules.to_dict().items()
    return bool(getattr(row, name) != (tidy(value) if name == "name" else value))


def creates(kind: type[serializers.BaseSerializer[Any]], description: str) -> Callable[[View], View]:
    """201 the first time and 200 for a repeat, which is what makes a POST safe to retry."""
    return extend_schema(description=description, responses={200: kind, 201: kind})


class TablePages(PageNumberPagination):
    page_size, max_page_size = 50, 500
    page_size_query_param = "page_size"


def table_action(*parameters: OpenApiParameter) -> Callable[[View], View]:
    described: Any = extend_schema(responses=shapes.StandingSerializer(many=True), parameters=list(parameters))
    return lambda view: described(action(detail=True, pagination_class=TablePages, filterset_class=None)(view))


def table(view: Rows, rows: Any) -> Response:
    return view.get_paginated_response(shapes.StandingSerializer(view.paginate_queryset(rows), many=True).data)


class LeagueFilter(django_filters.FilterSet):  # type: ignore[misc]
    name = django_filters.CharFilter(lookup_expr="icontains")
    kind = django_filters.ChoiceFilter(choices=League.Kind.choices)


class Leagues(Rows):
    queryset, serializer_class, filterset_class = League.objects.none(), shapes.LeagueSerializer, LeagueFilter
    lookup_field, lookup_value_regex = "slug", "[-a-zA-Z0-9_]+"

    def get_queryset(self) -> QuerySet[League]:
        return access.leagues(self.request)

    @creates(shapes.LeagueSerializer, "Start a league. With no key, one of this name that you organise is the answer.")
    @transaction.atomic
    def create(self, request: Request) -> Response:
        user, given = account(request), valid(shapes.LeagueSerializer, request)
        user.lock()
        twin = self.twin(given, user.organised_leagues.filter(name=tidy(given["name"])).first())
        return twin or self.answer(leagues.create_league(organiser=user, **given), new=True)

    def partial_update(self, request: Request, slug: str) -> Response:
        self.organise(league := self.get_object())
        leagues.change_league(league, **self.changes("kind"))
        return self.answer(league)

    @table_action()
    def standings(self, request: Request, slug: str) -> Response:
        """The current season's table."""
        return table(self, tables.season_table(self.get_object().current_season()))


class OfLeague(django_filters.FilterSet):  # type: ignore[misc]
    league = IdFilter()


class Seasons(Rows):
    queryset, serializer_class, filterset_class = Season.objects.none(), shapes.SeasonSerializer, OfLeague

    def get_queryset(self) -> QuerySet[Season]:
        return access.seasons(self.request)

    @creates(shapes.SeasonSerializer, "Close the current season and start this one. One of this name is the answer.")
    def create(self, request: Request) -> Response:
        user, given = account(request), valid(shapes.SeasonSerializer, request)
        self.organise(league := given.pop("league"))
        sure = given.pop("end_running", False)
        if twin := self.twin(given, league.seasons.filter(name=tidy(given["name"])).first()):
            return twin
        if given.pop("closed", False):
            ignore(request, ["closed"])
        _check_may_close(league, sure)
        return self.answer(leagues.roll_over(league, by=user, **given), new=True)

    def partial_update(self, request: Request, pk: str) -> Response:
        """Change how it adds up. A closed season takes only a new name, unless it is made current again."""
        self.organise((season := self.get_object()).league)
        given = self.changes("league")
        sure, closed = given.pop("end_running", False), given.pop("closed", season.closed)
        if closed and not season.closed:
            raise ValidationError("A season closes when the next one is started.")
        if season.closed and not closed:
            _check_may_close(season.league, sure)
            leagues.reopen_season(season, by=account(request), **given)
        else:
            leagues.change_season(season, **given)
        return self.answer(season)

    @table_action()
    def standings(self, request: Request, pk: str) -> Response:
        return table(self, tables.season_table(self.get_object()))


def _check_may_close(league: League, sure: bool) -> None:
    if not sure and (running := seasons.loose_ends(current := league.current_season())):
        raise ValidationError(
            f"That closes season {current}. {' '.join(running)} Finish these first, or send end_running.",
            code="still_running",
        )


class PlayerFilter(OfLeague):
    name = django_filters.CharFilter(lookup_expr="icontains")
    active = django_filters.BooleanFilter()


class Players(Rows):
    queryset, serializer_class, filterset_class = Player.objects.none(), shapes.PlayerSerializer, PlayerFilter

    def get_queryset(self) -> QuerySet[Player]:
        return access.players(self.request).select_related("rating").defer("rating__trail")

    @creates(shapes.PlayerSerializer, "Add a player. With no key, the league's player of this name is the answer.")
    @transaction.atomic
    def create(self, request: Request) -> Response:
        account(request)
        given = valid(shapes.PlayerSerializer, request)
        self.organise(league := given["league"])
        if league.of_bots:
            raise ValidationError("Bots join by upload.")
        league.lock()
        twin = self.twin(given, league.players.filter(name=tidy(given["name"])).first())
        return twin or self.answer(members.add_player(**given), new=True)

    def partial_update(self, request: Request, pk: str) -> Response:
        self.organise((player := self.get_object()).league)
        members.change_player(player, **self.changes("league"))
        return self.answer(player)

    @extend_schema(request=changes.MergeSerializer)
    @action(detail=True, methods=["post"], filterset_class=None)
    def merge(self, request: Request, pk: str) -> Response:
        """Give this player all that belongs to a second record of the same person."""
        self.organise((player := self.get_object()).league)
        merges.merge_players(player, valid(changes.MergeSerializer, request)["duplicate"])
        return self.answer(player)

    @extend_schema(responses=changes.ApartSerializer)
    @action(detail=True, filterset_class=None)
    def apart(self, request: Request, pk: str) -> Response:
        """For organisers: whom a Swiss draw keeps from this player."""
        self.organise((player := self.get_object()).league)
        return Response({"players": list(player.kept_apart_from.values_list("pk", flat=True))})

    @extend_schema(request=changes.ApartSerializer, responses=changes.ApartSerializer)
    @apart.mapping.put
    def keep_apart(self, request: Request, pk: str) -> Response:
        """Replace that list. It holds both ways."""
        self.organise((player := self.get_object()).league)
        apart.keep_apart(player, valid(changes.ApartSerializer, request)["players"])
        return Response({"players": list(player.kept_apart_from.values_list("pk", flat=True))})


class RatingFilter(django_filters.FilterSet):  # type: ignore[misc]
    league = IdFilter("player__league")


class Ratings(Rows):
    queryset, serializer_class, filterset_class = Rating.objects.none(), shapes.RatingSerializer, RatingFilter

    def get_queryset(self) -> QuerySet[Rating]:
        return Rating.objects.filter(player__league__in=access.leagues(self.request)).select_related("player")


class EventFilter(django_filters.FilterSet):  # type: ignore[misc]
    league = IdFilter("season__league")
    season = IdFilter()
    finished = django_filters.BooleanFilter()


class Events(Rows):
    queryset, serializer_class, filterset_class = Event.objects.none(), shapes.EventSerializer, EventFilter

    def get_queryset(self) -> QuerySet[Event]:
        return access.events(self.request).annotate(league_id=F("season__league"))

    @creates(shapes.EventSerializer, "Add an event. With no key, one of this name and date is the answer.")
    @transaction.atomic
    def create(self, request: Request) -> Response:
        account(request)
        given = valid(shapes.EventSerializer, request)
        self.organise(league := given["league"])
        league.lock()
        if given.pop("finished", False):
            ignore(request, ["finished"])
        same = {"name": tidy(given["name"]), "date": given.get("date", timezone.localdate())}
        twin = self.twin(given, Event.objects.filter(season__league=league, **same).first())
        return twin or self.answer(events.create_event(**given), new=True)

    @transaction.atomic
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change its settings. `finished` finishes or reopens it."""
        self.organise((event := self.get_object()).league)
        given = self.changes("league")
        finished = given.pop("finished", event.finished)
        if event.finished and not finished:
            events.reopen_event(event)
        events.change_event(event, **given)
        if finished and not event.finished:
            events.finish_event(event)
        return self.answer(event)

    @table_action(OpenApiParameter("after_round", int, description="As it stood after this round."))
    def standings(self, request: Request, pk: str) -> Response:
        after = serializers.IntegerField(min_value=0, max_value=10_000, allow_null=True)
        return table(
            self,
            tables.event_table(self.get_object(), after.run_validation(request.query_params.get("after_round"))),
        )


class EntryFilter(django_filters.FilterSet):  # type: ignore[misc]
    event = IdFilter()
    player = IdFilter()


class Entries(Rows):
    queryset, serializer_class, filterset_class = Entry.objects.none(), shapes.EntrySerializer, EntryFilter

    def get_queryset(self) -> QuerySet[Entry]:
        return Entry.objects.filter(event__in=access.events(self.request))

    @creates(shapes.EntrySerializer, "Check a player in, or bring back one who withdrew.")
    @transaction.atomic
    def create(self, request: Request) -> Response:
        account(request)
        given = valid(shapes.EntrySerializer, request)
        self.organise(given["event"].league)
        lock_event(given["event"])
        new = not Entry.objects.filter(**given).exists()
        return self.answer(entries.enter(**given), new=new)

    def destroy(self, request: Request, pk: str) -> Response:
        """Withdraw a player. Their results stay."""
        self.organise((entry := self.get_object()).event.league)
        entries.withdraw(entry.event, entry.player)
        return Response(status=status.HTTP_204_NO_CONTENT)


class RoundFilter(django_filters.FilterSet):  # type: ignore[misc]
    event = IdFilter()
    status = django_filters.ChoiceFilter(choices=Round.Status.choices)


class Rounds(Rows):
    queryset, serializer_class, filterset_class = Round.objects.none(), shapes.RoundSerializer, RoundFilter

    def get_queryset(self) -> QuerySet[Round]:
        byes = Prefetch("fixtures", Fixture.objects.filter(away=None), "byes")
        newest = Fixture.objects.filter(round=OuterRef("pk")).order_by("-pk").values("pk")[:1]
        return (
            access.rounds(self.request)
            .annotate(version=Coalesce(Subquery(newest), 0, output_field=BigIntegerField()))
            .prefetch_related(byes)
        )

    @creates(shapes.RoundSerializer, "Pair and open the round of this number.")
    @transaction.atomic
    def create(self, request: Request) -> Response:
        account(request)
        given = valid(shapes.RoundSerializer, request)
        self.organise(given["event"].league)
        lock_event(given["event"])
        last = rounds.latest(given["event"])
        return self.answer(rounds.open_next_round(**given), new=not last or last.number < given["number"])

    def destroy(self, request: Request, pk: str) -> Response:
        """Unpair the round that was opened last, if it has no score."""
        self.organise((round := self.get_object()).event.league)
        manual_pairings.unpair_round(round)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=changes.SwapSerializer)
    @action(detail=True, methods=["post"], filterset_class=None)
    def swap(self, request: Request, pk: str) -> Response:
        """Let two players change places, at tables with no score. Send `version` or a key, or a retry swaps back."""
        self.organise((round := self.get_object()).event.league)
        given = valid(changes.SwapSerializer, request)
        manual_pairings.swap(round, given["first"], given["second"], seen=given.get("version"))
        return self.answer(round)
