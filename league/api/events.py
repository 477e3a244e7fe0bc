"""Events, their entries and their rounds."""

from functools import partial
from typing import Any

import django_filters
from django.db import transaction
from django.db.models import BigIntegerField, F, OuterRef, Prefetch, QuerySet, Subquery
from django.db.models.functions import Coalesce
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import account
from core.api.inputs import validated_data
from core.api.lists import BooleanFilter, IdFilter
from core.text import tidy
from league import access, events
from league.api import changes
from league.api.base import (
    BaseViewSet,
    create_schema,
    differences,
    find_repeat,
    refuse_if_set,
    require_organiser,
)
from league.api.previews import previewable
from league.api.serializers import EntrySerializer, EventSerializer, RoundSerializer
from league.api.standings import PageQuery, standings_action, standings_response
from league.draw import entries, manual_pairings, rounds
from league.models import Entry, Event, Fixture, Round
from league.models.events import EventQuerySet
from league.results import scopes
from league.standings import tables
from league.validators import lock_event


class EventFilter(django_filters.FilterSet):  # type: ignore[misc]
    league = IdFilter("season__league")
    season = IdFilter()
    state = django_filters.ChoiceFilter(choices=Event.State.choices)
    finished = BooleanFilter(method="filter_finished")

    def filter_finished(self, events: EventQuerySet, name: str, finished: bool) -> EventQuerySet:
        return events.finished() if finished else events.unfinished()


class AfterRoundQuery(PageQuery):
    after_round = serializers.IntegerField(
        min_value=0, max_value=10_000, required=False, help_text="As it stood after this round."
    )


class EventViewSet(BaseViewSet):
    queryset, serializer_class, filterset_class = Event.objects.none(), EventSerializer, EventFilter

    def get_queryset(self) -> QuerySet[Event]:
        return access.events(self.request).annotate(league_id=F("season__league"))

    @create_schema(EventSerializer, "Add an event. With no key, one of this name and date is the answer.", by_name=True)
    @transaction.atomic
    def create(self, request: Request) -> Response:
        account(request)
        given = validated_data(EventSerializer, request)
        require_organiser(self.request, league := given["league"])
        league.lock()
        same = {"name": tidy(given["name"]), "date": given.get("date", league.today())}
        namesakes = Event.objects.filter(season__league=league, **same)
        if existing := find_repeat(request, namesakes, partial(_event_differences, given)):
            return self.respond_with(existing)
        refuse_if_set(given, "finished", "A new event is not finished. Finish it with a PATCH.")
        return self.respond_with(events.create_event(**given), new=True)

    @previewable(lambda event, request: scopes.of_event(event))
    @transaction.atomic
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change its settings. `finished` finishes or reopens it."""
        require_organiser(self.request, (event := self.get_object()).league)
        given = self.validated_changes(event, "league")
        finished = given.pop("finished", event.finished)
        if event.finished and not finished:
            events.reopen_event(event)
        events.change_event(event, **given)
        if finished and not event.finished:
            events.finish_event(event)
        return self.respond_with(event)

    @standings_action(AfterRoundQuery)
    def standings(self, request: Request, pk: str) -> Response:
        event, after = self.get_object(), self.query.get("after_round")
        if after is not None and not event.has_rounds:
            raise serializers.ValidationError({"after_round": [f"{event} has no rounds."]})
        return standings_response(self, tables.event_table(event, after))


def _event_differences(given: dict[str, Any], event: Event) -> list[str]:
    stated = dict(given)
    if stated.get("by_division"):  # It asks for a section for each division, where the season and format have them.
        if stated.get("sections") == 1:
            del stated["sections"]
        if event.season.divisions == 1 or not event.format_spec.has_sections or event.shares_results:
            del stated["by_division"]
    return differences(event, stated)


class EntryFilter(django_filters.FilterSet):  # type: ignore[misc]
    event = IdFilter()
    player = IdFilter()


class EntryViewSet(BaseViewSet):
    queryset, serializer_class, filterset_class = Entry.objects.none(), EntrySerializer, EntryFilter

    def get_queryset(self) -> QuerySet[Entry]:
        return Entry.objects.filter(event__in=access.events(self.request))

    @create_schema(EntrySerializer, "Check a player in, or bring back one who withdrew.")
    @transaction.atomic
    def create(self, request: Request) -> Response:
        account(request)
        given = validated_data(EntrySerializer, request)
        require_organiser(self.request, given["event"].league)
        lock_event(given["event"])
        new = not Entry.objects.filter(**given).exists()
        return self.respond_with(entries.enter(**given), new=new)

    @previewable(lambda entry, request: scopes.of_event(entry.event))
    def destroy(self, request: Request, pk: str) -> Response:
        """Withdraw a player. Their results stay."""
        require_organiser(self.request, (entry := self.get_object()).event.league)
        entries.withdraw(entry.event, entry.player)
        return Response(status=status.HTTP_204_NO_CONTENT)


class RoundFilter(django_filters.FilterSet):  # type: ignore[misc]
    event = IdFilter()
    status = django_filters.ChoiceFilter(choices=Round.Status.choices)


class RoundViewSet(BaseViewSet):
    queryset, serializer_class, filterset_class = Round.objects.none(), RoundSerializer, RoundFilter

    def get_queryset(self) -> QuerySet[Round]:
        byes = Prefetch("fixtures", Fixture.objects.filter(away=None, absent=False), "byes")
        newest = Fixture.objects.filter(round=OuterRef("pk")).order_by("-pk").values("pk")[:1]
        return (
            access.rounds(self.request)
            .annotate(version=Coalesce(Subquery(newest), 0, output_field=BigIntegerField()))
            .prefetch_related(byes)
        )

    @create_schema(RoundSerializer, "Pair and open the round of this number.")
    @transaction.atomic
    def create(self, request: Request) -> Response:
        account(request)
        given = validated_data(RoundSerializer, request)
        require_organiser(self.request, given["event"].league)
        lock_event(given["event"])
        last = rounds.latest(given["event"])
        return self.respond_with(rounds.open_next_round(**given), new=not last or last.number < given["number"])

    @previewable(lambda round, request: scopes.of_event(round.event))
    def destroy(self, request: Request, pk: str) -> Response:
        """Unpair the round that was opened last, if it has no score."""
        require_organiser(self.request, (round := self.get_object()).event.league)
        manual_pairings.unpair_round(round)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=changes.SwapSerializer)
    @action(detail=True, methods=["post"], filterset_class=None)
    @previewable(lambda round, request: scopes.of_event(round.event))
    def swap(self, request: Request, pk: str) -> Response:
        """Let two players change places, at tables with no score. Send `version` or a key, or a retry swaps back."""
        require_organiser(self.request, (round := self.get_object()).event.league)
        given = validated_data(changes.SwapSerializer, request)
        manual_pairings.swap(round, given["first"], given["second"], seen=given.get("version"))
        return self.respond_with(round)
