"""Events, their entries and their rounds."""

from functools import partial
from typing import Any

import django_filters
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import BigIntegerField, F, OuterRef, Prefetch, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import account
from core.api.inputs import validated_data
from core.api.lists import BooleanFilter, IdFilter
from core.text import tidy
from league import access, events, repeats, signups
from league.api import changes, schedule
from league.api.base import (
    BaseViewSet,
    create_schema,
    differences,
    find_repeat,
    refuse_if_set,
    require_organiser,
)
from league.api.honours import EventResultSerializer
from league.api.previews import previewable
from league.api.serializers import EntrySerializer, EventSerializer, RepeatSerializer, RoundSerializer
from league.api.standings import PageQuery, standings_action, standings_response
from league.draw import entries, manual_pairings, rounds
from league.models import Entry, Event, Fixture, Round
from league.models.events import OPEN_STATES, EventQuerySet
from league.results import scopes
from league.schedule import controls
from league.standings import honours, tables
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
        with timezone.override(league.zone):  # A start with no offset is on the clock of the league, now known.
            given = validated_data(EventSerializer, request)
            day = timezone.localdate(given.get("starts_at"))
        same = {"name": tidy(given["name"]), "date": given.get("date", day)}
        namesakes = Event.objects.filter(season__league=league, **same)
        if existing := find_repeat(request, namesakes, partial(_event_differences, given)):
            return self.respond_with(existing)
        refuse_if_set(given, "finished", "A new event is not finished. Finish it with a PATCH.")
        refuse_if_set(given, "paused", "A new event is not paused. Pause it with a PATCH.")
        if (state := given.pop("state", None)) not in (None, *OPEN_STATES):
            raise serializers.ValidationError({"state": ["A new event is upcoming or under way."]})
        event = events.create_event(**given)
        if state == Event.State.UNDER_WAY:
            events.move_event(event, state)
        return self.respond_with(event, new=True)

    @previewable(lambda event, request: scopes.of_event(event))
    @transaction.atomic
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change its settings. `state` moves it on, and `finished` finishes or reopens it."""
        require_organiser(self.request, (event := self.get_object()).league)
        lock_event(event)
        with timezone.override(event.league.zone):
            given = self.validated_changes(event, "league")
        # An object that is sent back as it was read has both, so only the one that differs counts.
        state, finished = given.pop("state", event.state), given.pop("finished", event.finished)
        if state != event.state and finished != event.finished and finished == (state in OPEN_STATES):
            raise serializers.ValidationError({"finished": [f"It disagrees with the state {state}."]})
        if state == event.state:
            state = Event.State.FINISHED if finished and not event.finished else None
        was_paused, paused = event.paused, given.pop("paused", event.paused)
        if event.finished and (not finished or state in OPEN_STATES):
            events.reopen_event(event)
        events.change_event(event, **given)
        if paused != was_paused:
            controls.pause(event, paused=paused)
        if state:
            events.move_event(event, state)
        return self.respond_with(event)

    @extend_schema(request=RepeatSerializer, responses={200: RepeatSerializer, 201: RepeatSerializer})
    @action(detail=True, methods=["post"], filterset_class=None)
    def repeat(self, request: Request, pk: str) -> Response:
        """Copy it to each later week, at the same local hour. A week that has its copy gets no second one."""
        require_organiser(self.request, (event := self.get_object()).league)
        copies = repeats.repeat_weekly(event, **validated_data(RepeatSerializer, request))
        ids = [copy.pk for copy in copies]
        return Response({"events": ids}, status.HTTP_201_CREATED if ids else status.HTTP_200_OK)

    @standings_action(AfterRoundQuery)
    def standings(self, request: Request, pk: str) -> Response:
        event, after = self.get_object(), self.query.get("after_round")
        if after is not None and not event.has_rounds:
            raise serializers.ValidationError({"after_round": [f"{event} has no rounds."]})
        return standings_response(self, tables.event_table(event, after))

    @extend_schema(responses=schedule.ScheduleSerializer)
    @action(detail=True, filterset_class=None)
    def schedule(self, request: Request, pk: str) -> Response:
        """What the event does next by itself, and who has sat down online."""
        return Response(schedule.of_event(self.get_object()))

    @extend_schema(responses=EventResultSerializer)
    @action(detail=True, filterset_class=None)
    def result(self, request: Request, pk: str) -> Response:
        """Its winners and prizes. Until it has finished and every match is over, the answer is a 409."""
        if not (result := honours.of_event(event := self.get_object())):
            raise ValidationError(f"{event} has no result: it is not over, or nothing was played.", code="no_result")
        return Response(EventResultSerializer(result).data)


def _event_differences(given: dict[str, Any], event: Event) -> list[str]:
    stated = {name: value for name, value in given.items() if name != "state"}  # It moves on by itself.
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

    @create_schema(
        EntrySerializer, "Check a player in, or bring one back. In the hour before the start, they can themselves."
    )
    @transaction.atomic
    def create(self, request: Request) -> Response:
        if access.is_stranger(self.request):
            account(request)
        given = validated_data(EntrySerializer, request)
        event, player = given["event"], given["player"]
        by_organiser = access.organises(self.request, event.league)
        if not (by_organiser or (access.is_player(self.request, player) and signups.check_in_is_open(event))):
            raise PermissionDenied("An organiser checks players in, or they do so in the hour before the start.")
        lock_event(event)
        new = not Entry.objects.filter(**given).exists()
        (entries.enter if by_organiser else signups.check_self_in)(event, player)
        return self.respond_with(Entry.objects.get(**given), new=new)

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
            .select_related("event")
            .prefetch_related(byes)
        )

    @create_schema(RoundSerializer, "Pair and open the round of this number.")
    def create(self, request: Request) -> Response:
        account(request)
        given = validated_data(RoundSerializer, request)
        require_organiser(self.request, given["event"].league)
        round, new = rounds.get_or_open(**given)
        return self.respond_with(round, new=new)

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

    @extend_schema(request=schedule.ExtensionSerializer)
    @action(detail=True, methods=["post"], filterset_class=None)
    def extend(self, request: Request, pk: str) -> Response:
        """Give a timed round more minutes, from now if its time is up. Send a key, or a retry adds them again."""
        require_organiser(self.request, (round := self.get_object()).event.league)
        controls.extend(round, **validated_data(schedule.ExtensionSerializer, request))
        return self.respond_with(round)
