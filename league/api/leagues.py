"""Leagues and their seasons."""

from functools import partial

import django_filters
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import account
from core.api.inputs import check_no_body, validated_data
from core.text import tidy
from league import access, leagues, members, seasons
from league.api.base import (
    BaseViewSet,
    ByLeagueFilter,
    create_schema,
    differences,
    find_repeat,
    refuse_if_set,
    require_organiser,
)
from league.api.honours import SeasonResultSerializer
from league.api.notices import MailedSerializer, MessageSerializer
from league.api.previews import previewable
from league.api.serializers import LeagueSerializer, SeasonSerializer
from league.api.standings import standings_action, standings_response
from league.models import League, Season
from league.results import scopes
from league.standings import honours, tables


class LeagueFilter(django_filters.FilterSet):  # type: ignore[misc]
    name = django_filters.CharFilter(lookup_expr="plain_contains")
    kind = django_filters.ChoiceFilter(choices=League.Kind.choices)


class LeagueViewSet(BaseViewSet):
    queryset, serializer_class, filterset_class = League.objects.none(), LeagueSerializer, LeagueFilter
    lookup_field, lookup_value_regex = "slug", "[-a-zA-Z0-9_]+"

    def get_queryset(self) -> QuerySet[League]:
        return access.leagues(self.request)

    @create_schema(
        LeagueSerializer,
        "Start a league. With no key, one of this name that you organise is the answer.",
        by_name=True,
    )
    @transaction.atomic
    def create(self, request: Request) -> Response:
        user, given = account(request), validated_data(LeagueSerializer, request)
        user.lock()
        namesakes = user.organised_leagues.filter(name=tidy(given["name"]))
        existing = find_repeat(request, namesakes, partial(differences, stated=given))
        return self.respond_with(existing or leagues.create_league(organiser=user, **given), new=not existing)

    @previewable(lambda league, request: scopes.of_league(league))
    def partial_update(self, request: Request, slug: str) -> Response:
        require_organiser(self.request, league := self.get_object())
        leagues.change_league(league, **self.validated_changes(league, "kind"))
        return self.respond_with(league)

    @standings_action()
    def standings(self, request: Request, slug: str) -> Response:
        """The current season's table."""
        return standings_response(self, tables.season_table(self.get_object().current_season()))

    @extend_schema(request=None, responses=MailedSerializer)
    @action(detail=True, methods=["post"], url_path="send-links", filterset_class=None)
    def send_links(self, request: Request, slug: str) -> Response:
        """Mail every member their link. For an address that has not yet answered one, this is the invitation."""
        require_organiser(self.request, league := self.get_object())
        check_no_body(request)
        return Response(MailedSerializer(members.send_links(league, by=account(request))).data)

    @extend_schema(request=MessageSerializer, responses=MailedSerializer)
    @action(detail=True, methods=["post"], filterset_class=None)
    def message(self, request: Request, slug: str) -> Response:
        """Put a message on every member's page, and mail it. Every count is 0 on a site that sends no mail."""
        require_organiser(self.request, league := self.get_object())
        given = validated_data(MessageSerializer, request)
        return Response(MailedSerializer(members.message(league, **given, by=account(request))).data)


class SeasonViewSet(BaseViewSet):
    queryset, serializer_class, filterset_class = Season.objects.none(), SeasonSerializer, ByLeagueFilter

    def get_queryset(self) -> QuerySet[Season]:
        return access.seasons(self.request)

    @create_schema(
        SeasonSerializer,
        "Close the current season and start this one. With no key, one of this name is the answer.",
        by_name=True,
    )
    def create(self, request: Request) -> Response:
        user, given = account(request), validated_data(SeasonSerializer, request)
        require_organiser(self.request, league := given.pop("league"))
        sure = given.pop("end_running", False)
        namesakes = league.seasons.filter(name=tidy(given["name"]))
        if existing := find_repeat(request, namesakes, partial(differences, stated=given)):
            return self.respond_with(existing)
        refuse_if_set(given, "closed", "A new season is the current one. It closes when the next is started.")
        _check_may_close(league, sure)
        return self.respond_with(leagues.roll_over(league, by=user, **given), new=True)

    @previewable(lambda season, request: scopes.of_reopening(season) if season.closed else scopes.of_season(season))
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change how it adds up. A closed season takes only a new name, unless it is made current again."""
        require_organiser(self.request, (season := self.get_object()).league)
        given = self.validated_changes(season, "league")
        sure, closed = given.pop("end_running", False), given.pop("closed", season.closed)
        if closed and not season.closed:
            raise ValidationError("A season closes when the next one is started.")
        if season.closed and not closed:
            _check_may_close(season.league, sure)
            leagues.reopen_season(season, by=account(request), **given)
        else:
            leagues.change_season(season, **given)
        return self.respond_with(season)

    @standings_action()
    def standings(self, request: Request, pk: str) -> Response:
        return standings_response(self, tables.season_table(self.get_object()))

    @extend_schema(responses=SeasonResultSerializer)
    @action(detail=True, filterset_class=None)
    def result(self, request: Request, pk: str) -> Response:
        """Its champions, and who went up and down. Until it is closed, the answer is a 409."""
        if not (result := honours.of_season(season := self.get_object())):
            raise ValidationError(
                f"Season {season} has no result: it is open, or nothing was played.", code="no_result"
            )
        return Response(SeasonResultSerializer(result).data)


def _check_may_close(league: League, sure: bool) -> None:
    if not sure and (running := seasons.closing_effects(current := league.current_season())):
        raise ValidationError(
            f"That closes season {current}. {' '.join(running)} Finish these first, or send end_running.",
            code="still_running",
        )
