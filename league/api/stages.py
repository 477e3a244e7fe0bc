"""Brackets, play-offs, sections, divisions and a ladder's starting order and idle players."""

from functools import partial
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import account
from core.api.inputs import StrictView, validated_data
from core.ids import ID_PATTERN
from core.text import tidy
from games.api.serializers import HouseRulesField
from league import access, divisions, events, playoffs
from league.api.base import create_schema, difference, differences, find_repeat, require_organiser
from league.api.previews import previewable
from league.api.serializers import BaseModelSerializer, EventSerializer, VisibleRelatedField
from league.draw import advancement, bracket_layout, entries, lineup, sections
from league.draw.algorithms.knockout import Side
from league.draw.formats import get_bracket, get_format
from league.models import Event, League, Player, Season
from league.results import scopes
from league.standings.cuts import cuts


class FeedSerializer(serializers.Serializer[Any]):
    round = serializers.IntegerField()
    table = serializers.IntegerField()
    loser = serializers.BooleanField()


class BracketTableSerializer(serializers.Serializer[Any]):
    round = serializers.IntegerField()
    table = serializers.IntegerField()
    side = serializers.ChoiceField([side.name.lower() for side in Side])
    stage = serializers.CharField()
    feeds = FeedSerializer(many=True, help_text="The tables whose winner or loser comes here.")
    players = serializers.ListField(child=serializers.IntegerField(allow_null=True))
    match = serializers.IntegerField(allow_null=True)


class BracketSerializer(serializers.Serializer[Any]):
    event = serializers.IntegerField()
    champion = serializers.IntegerField(allow_null=True)
    notes = serializers.ListField(child=serializers.CharField(), help_text="Seats that a correction could not mend.")
    tables = BracketTableSerializer(many=True)


class BracketViewSet(StrictView, mixins.RetrieveModelMixin, viewsets.GenericViewSet[Event]):
    queryset, serializer_class, lookup_value_regex = Event.objects.none(), BracketSerializer, ID_PATTERN

    def get_queryset(self) -> QuerySet[Event]:
        knockouts = Event.objects.whose_format(lambda format: format.has_bracket)
        return access.events(self.request).filter(pk__in=knockouts)

    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """A knockout's tables, played and to come, by the event's id. It has none until its first round is paired."""
        event = self.get_object()
        bracket = get_bracket(event)
        tables = [
            {
                "round": spot.round,
                "table": spot.table,
                "side": side.name.lower(),
                "stage": bracket.plan[spot].stage,
                "feeds": [
                    {"round": at.round, "table": at.table, "loser": loser} for at, loser in bracket.plan[spot].feeds
                ],
                "players": bracket_layout.players_at(bracket, spot),
                "match": (tie := bracket.ties.get(spot)) and tie.match,
            }
            for (side, _), column in (bracket_layout.spots(bracket) if bracket.ties else {}).items()
            for spot in column
        ]
        champion, notes = bracket.champion and bracket.champion.pk, list(map(str, advancement.misplacements(bracket)))
        return Response({"event": event.pk, "champion": champion, "notes": notes, "tables": tables})


def _players(league: League, ids: list[int]) -> dict[int, Player]:
    known = league.players.in_bulk()
    if strangers := [pk for pk in ids if pk not in known]:
        raise ValidationError(f"{league} has no player with the id {strangers[0]}.", code="other_league")
    return {pk: known[pk] for pk in ids}


class PlayoffSerializer(BaseModelSerializer):
    event = VisibleRelatedField(access.events, required=False, help_text="The event whose table seeds it.")
    season = VisibleRelatedField(access.seasons, required=False, help_text="Or the season.")
    seats = serializers.IntegerField(
        min_value=1, max_value=1024, required=False, help_text="For each section. The event's `qualifiers` by default."
    )
    players = serializers.ListField(
        child=serializers.IntegerField(), max_length=1024, required=False, help_text="All who play, to settle a tie."
    )
    house_rules = HouseRulesField(required=False)

    class Meta:
        model = Event
        fields = ["event", "season", "seats", "players", "name", "format", "date", "counts_for_season", "hidden"]
        fields += [*events.LENGTH, *events.BRACKET, *events.OWN_RULES]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("event" in attrs) == ("season" in attrs):
            raise serializers.ValidationError("Give either the event or the season whose table seeds it.")
        source = attrs.pop("event", None) or attrs.pop("season")
        if not (seats := attrs.get("seats") or getattr(source, "qualifiers", None)):
            raise serializers.ValidationError({"seats": ["Say how many go on."]})
        return attrs | {"source": source, "seats": seats}


def _playoff_differences(given: dict[str, Any], playoff: Event) -> list[str]:
    settings = {name: value for name, value in given.items() if name not in ("source", "seats", "players")}
    found, seeded = differences(playoff, settings), set(lineup.sides(playoff).values_list("player", flat=True))
    if "players" in given and set(given["players"]) != seeded:
        found.append(difference("list of players", sorted(seeded), sorted(given["players"])))
    if len(seeded) != (seats := sum(cut.seats for cut in cuts(given["source"], given["seats"]))):
        found.append(difference("number of seats", len(seeded), seats))
    return found


class PlayoffViewSet(StrictView, viewsets.GenericViewSet[Event]):
    queryset, serializer_class = Event.objects.none(), PlayoffSerializer

    @create_schema(
        EventSerializer,
        "Seed a knockout from a table. With no key, that table's play-off of this name is the answer.",
        by_name=True,
    )
    @transaction.atomic
    def create(self, request: Request) -> Response:
        account(request)
        given = validated_data(PlayoffSerializer, request)
        require_organiser(request, league := (source := given["source"]).league)
        league.lock()
        seeded = source.playoffs.all() if isinstance(source, Event) else source.events.filter(fed_by_season=True)
        namesakes = seeded.filter(name=tidy(given["name"])).whose_format(lambda format: format.has_bracket)
        existing = find_repeat(request, namesakes, partial(_playoff_differences, given))
        if "players" in given:
            given["players"] = set(_players(league, given["players"]).values())
        pk = (existing or playoffs.create_playoff(**given)).pk
        event = Event.objects.annotate(league_id=F("season__league")).get(pk=pk)
        return Response(EventSerializer(event).data, status.HTTP_200_OK if existing else status.HTTP_201_CREATED)


class PlaceSerializer(serializers.Serializer[Any]):
    player = serializers.IntegerField()
    number = serializers.IntegerField(help_text="Their section or division, from 1.")


class PlacesSerializer(serializers.Serializer[Any]):
    players = serializers.ListField(child=PlaceSerializer(), max_length=10_000)


class MoveSerializer(serializers.Serializer[Any]):
    player = serializers.IntegerField(source="player.pk")
    division = serializers.IntegerField()
    to = serializers.IntegerField()
    tied = serializers.BooleanField(help_text="Level with others for the last place that moves, so they would stay.")


class DivisionsSerializer(PlacesSerializer):
    proposal = MoveSerializer(many=True, help_text="Who goes up or down when the next season starts.")


def _wanted(request: Request, league: League, answer: type[PlacesSerializer]) -> dict[Player, int]:
    require_organiser(request, league)
    rows = validated_data(PlacesSerializer, request, answer=answer)["players"]
    numbers = {row["player"]: row["number"] for row in rows}
    return {player: numbers[pk] for pk, player in _players(league, list(numbers)).items()}


class SectionViewSet(StrictView, viewsets.GenericViewSet[Event]):
    queryset, serializer_class, lookup_value_regex = Event.objects.none(), PlacesSerializer, ID_PATTERN

    def get_queryset(self) -> QuerySet[Event]:
        return access.events(self.request)

    def retrieve(self, request: Request, pk: str) -> Response:
        """Who is in which section, by the event's id."""
        dealt = sections.by_player(self.get_object())
        return Response({"players": [{"player": player, "number": number} for player, number in dealt.items()]})

    def partial_update(self, request: Request, pk: str) -> Response:
        """Move these players, who have not been paired yet."""
        event = self.get_object()
        wanted, now = _wanted(request, event.league, PlacesSerializer), sections.by_player(event)
        if any(not event.finished or now.get(player.pk) != number for player, number in wanted.items()):
            entries.move(event, wanted)
        return self.retrieve(request, pk)


class DivisionViewSet(StrictView, viewsets.GenericViewSet[Season]):
    queryset, serializer_class, lookup_value_regex = Season.objects.none(), DivisionsSerializer, ID_PATTERN

    def get_queryset(self) -> QuerySet[Season]:
        return access.seasons(self.request)

    def retrieve(self, request: Request, pk: str) -> Response:
        """Who is in which division, by the season's id."""
        season = self.get_object()
        players = [{"player": player.pk, "number": number} for player, number in divisions.members(season).items()]
        proposal = [] if season.closed else divisions.proposal(season)
        return Response(DivisionsSerializer({"players": players, "proposal": proposal}).data)

    @extend_schema(request=PlacesSerializer)
    @previewable(lambda season, request: scopes.of_season(season))
    def partial_update(self, request: Request, pk: str) -> Response:
        """Move these players."""
        season = self.get_object()
        wanted = _wanted(request, season.league, DivisionsSerializer)
        if not (season.closed and wanted.items() <= divisions.members(season).items()):
            divisions.place(season, wanted)
        return self.retrieve(request, pk)


class StartingOrderSerializer(serializers.Serializer[Any]):
    players = serializers.ListField(child=serializers.IntegerField(), max_length=1024, help_text="From the top down.")


class StartingOrderViewSet(StrictView, viewsets.GenericViewSet[Event]):
    queryset, serializer_class, lookup_value_regex = Event.objects.none(), StartingOrderSerializer, ID_PATTERN

    def get_queryset(self) -> QuerySet[Event]:
        return access.events(self.request).filter(
            pk__in=Event.objects.whose_format(lambda format: format.has_starting_order)
        )

    def retrieve(self, request: Request, pk: str) -> Response:
        """The order in which a challenge ladder starts, by the event's id. Its places are the event's standings."""
        return Response({"players": lineup.starting_order(self.get_object())})

    def update(self, request: Request, pk: str) -> Response:
        """Replace it, and enter those players. Any results and drops so far are applied to the new order."""
        require_organiser(request, (event := self.get_object()).league)
        ids = validated_data(StartingOrderSerializer, request)["players"]
        players = _players(event.league, ids)
        entries.set_starting_order(event, [players[each] for each in ids])
        return self.retrieve(request, pk)


class IdleSerializer(serializers.Serializer[Any]):
    players = serializers.ListField(child=serializers.IntegerField())


class IdlePlayerViewSet(StrictView, viewsets.GenericViewSet[Event]):
    queryset, serializer_class, lookup_value_regex = Event.objects.none(), IdleSerializer, ID_PATTERN

    def get_queryset(self) -> QuerySet[Event]:
        return access.events(self.request)

    def retrieve(self, request: Request, pk: str) -> Response:
        """Who has a place on a challenge ladder and has not played for its `idle_days`, by the event's id."""
        event = self.get_object()
        return Response({"players": [player.pk for player in get_format(event).idle(event)]})

    def destroy(self, request: Request, pk: str) -> Response:
        """Drop them from the ladder."""
        require_organiser(request, (event := self.get_object()).league)
        entries.drop_idle(event)
        return Response(status=status.HTTP_204_NO_CONTENT)
