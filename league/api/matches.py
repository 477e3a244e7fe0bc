"""Matches, with their games and hands."""

from collections.abc import Callable
from functools import partial
from typing import Any

import django_filters
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import account
from core.api.inputs import CursorQuery, ViewMethod, takes_query, validated_data
from core.api.lists import BooleanFilter, IdFilter
from core.ids import ID_PATTERN
from games.actions import REFEREED
from games.models import Hand
from league import access, challenges
from league.api.base import BaseViewSet, create_schema, require_organiser
from league.api.previews import PreviewQuery
from league.api.serializers import (
    ChangeSerializer,
    EndingSerializer,
    FactsSerializer,
    GameSerializer,
    HandSerializer,
    MatchSerializer,
    NewHandSerializer,
    TotalsSerializer,
    VerdictSerializer,
)
from league.draw import manual_pairings
from league.models import Fixture, Player
from league.results import corrections, disputes, pad_sync, writes

HAND_ID = OpenApiParameter("hand", int, "path")


class HandsQuery(CursorQuery):
    game = serializers.IntegerField(min_value=1, max_value=10**6, required=False, help_text="Only this game's.")


class MatchFilter(django_filters.FilterSet):  # type: ignore[misc]
    league = IdFilter("event__season__league")
    event = IdFilter()
    round = IdFilter()
    player = IdFilter(method="of_player")
    over = BooleanFilter("match__over")

    def of_player(self, queryset: Any, name: str, value: int) -> Any:
        pairs = Player.objects.pairs_of([value]).values_list("pk", flat=True)
        return queryset.involving_any([value, *pairs])


def correction_schema(*parameters: OpenApiParameter, **options: Any) -> Callable[[ViewMethod], ViewMethod]:
    schema = extend_schema(responses={200: ChangeSerializer}, parameters=list(parameters), **options)
    return lambda view: schema(takes_query(PreviewQuery)(view))


class MatchViewSet(BaseViewSet):
    queryset, serializer_class, filterset_class = Fixture.objects.none(), MatchSerializer, MatchFilter
    lookup_field, lookup_url_kwarg = "match", "id"

    def get_queryset(self) -> QuerySet[Fixture]:
        matches = access.fixtures(self.request).exclude(match=None).select_related("home", "away", "match")
        return matches.select_related("round", "event__season__league") if self.detail else matches

    @create_schema(
        MatchSerializer, "A match in no round: open play or a make-up. One that the two have open is the answer."
    )
    @transaction.atomic
    def create(self, request: Request) -> Response:
        given = validated_data(MatchSerializer, request)
        event, both = given["event"], [given["home"].pk, given["away"].pk]
        if not (event.format_spec.players_start_matches and access.own_players(request).filter(pk__in=both).exists()):
            require_organiser(self.request, event.league)
        if event.league.refereed:
            raise PermissionDenied("This league's matches are refereed, and are not made by hand.")
        event.league.lock()
        new = not event.fixtures.in_play().involving(both[0]).involving(both[1]).exists()
        return self.respond_with(manual_pairings.start_match(**given), new=new)

    def destroy(self, request: Request, id: str) -> Response:
        """Take back a match of open play or a ladder that has no score, as one of its players or an organiser."""
        fixture = self.get_object()
        if (player := access.seated_player(request, fixture)) is None:
            require_organiser(request, fixture.league)
        challenges.take_back(fixture, by=player)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(responses=GameSerializer(many=True))
    @action(detail=True, filterset_class=None)
    @takes_query(CursorQuery)
    def games(self, request: Request, id: str) -> Response:
        page = self.paginate_queryset(self.get_object().match.games.all())
        return self.get_paginated_response(GameSerializer(page, many=True).data)

    @correction_schema(OpenApiParameter("game", int, "path"), request=TotalsSerializer)
    @action(detail=True, methods=["put"], url_path=r"games/(?P<game>[0-9]{1,6})/totals", filterset_class=None)
    def totals(self, request: Request, id: str, game: str) -> Response:
        """State a game's final scores."""
        fixture, given = self._correctable(at_table=True), validated_data(TotalsSerializer, request)
        change = partial(writes.record_totals, fixture, tuple(given["points"]), game=int(game), winner=given["winner"])
        return self._correct(fixture, change)

    @extend_schema(responses=HandSerializer(many=True))
    @action(detail=True, filterset_class=None)
    @takes_query(HandsQuery)
    def hands(self, request: Request, id: str) -> Response:
        match = self.get_object().match
        hands = Hand.objects.filter(game__match=match).select_related("game__match").defer("moves")
        if "game" in self.query:
            hands = hands.filter(game__number=self.query["game"])
        page = HandSerializer(self.paginate_queryset(hands), many=True, context={"rules": match.rules})
        return self.get_paginated_response(page.data)

    @extend_schema(request=NewHandSerializer, responses={200: HandSerializer, 201: HandSerializer})
    @hands.mapping.post
    def record(self, request: Request, id: str) -> Response:
        """Record a hand. Another hand at the same position is refused with the code `clash`."""
        fixture = self.get_object()
        if not access.may_score(request, fixture):
            account(request)
            if access.has_no_pad(fixture):
                raise PermissionDenied("Upcard deals this match and keeps its score, so no hand can be entered.")
            raise PermissionDenied("Only its two players and the organisers can score this match.")
        given, by = validated_data(NewHandSerializer, request, answer=HandSerializer), access.recorder(request, fixture)
        if fixture.match.partnership and "table" not in given:
            raise serializers.ValidationError({"table": ["Say where the hand was played: 0 for table A, or 1 for B."]})
        table = given.get("table", 0)
        hand, created = pad_sync.append_at(fixture, given["facts"], given["position"], by=by, table=table)
        answer = HandSerializer(hand, context={"rules": fixture.match.rules}).data
        return Response(answer, status.HTTP_201_CREATED if created else status.HTTP_200_OK)

    @correction_schema(HAND_ID, request=FactsSerializer)
    @action(detail=True, methods=["put"], url_path=f"hands/(?P<hand>{ID_PATTERN})", filterset_class=None)
    def hand(self, request: Request, id: str, hand: str) -> Response:
        """Correct a hand."""
        fixture = self._correctable()
        stored, facts = (
            get_object_or_404(Hand, pk=hand, game__match=id),
            validated_data(FactsSerializer, request, answer=HandSerializer)["facts"],
        )
        return self._correct(fixture, partial(writes.correct_hand, fixture, stored, facts))

    @correction_schema(HAND_ID)
    @hand.mapping.delete
    def delete_hand(self, request: Request, id: str, hand: str) -> Response:
        fixture = self._correctable()
        return self._correct(
            fixture, partial(writes.delete_hand, fixture, get_object_or_404(Hand, pk=hand, game__match=id))
        )

    @correction_schema(request=EndingSerializer)
    @action(detail=True, methods=["put"], filterset_class=None)
    def ending(self, request: Request, id: str) -> Response:
        """End the match early, or take that back."""
        fixture, given = self._correctable(at_table=True), validated_data(EndingSerializer, request)
        if given["ending"] == "forfeit" and "seat" not in given:
            raise serializers.ValidationError({"seat": ["Say who forfeits."]})
        changes: dict[str, Callable[..., writes.Written]] = {
            "time": writes.stop_match,
            "void": writes.void,
            "double_forfeit": writes.forfeit_both,
            "none": writes.resume,
        }
        change = changes.get(given["ending"]) or partial(writes.forfeit, seat=given["seat"])
        return self._correct(fixture, partial(change, fixture))

    @extend_schema(request=VerdictSerializer)
    @action(detail=True, methods=["put"], filterset_class=None)
    def verdict(self, request: Request, id: str) -> Response:
        """As one of its players, confirm or dispute the result."""
        fixture = self.get_object()
        if fixture.match.refereed or (player := access.seated_player(request, fixture)) is None:
            account(request)
            if fixture.match.refereed:
                raise PermissionDenied("Upcard keeps this match's score, so there is nothing to confirm or dispute.")
            raise PermissionDenied("Only its two players can confirm or dispute this match.")
        given, by = validated_data(VerdictSerializer, request), access.recorder(request, fixture)
        if given["agree"]:
            disputes.confirm(fixture, player, None, by=by)
        else:
            disputes.dispute(fixture, player, given["reason"], by=by)
        return self.respond_with(fixture)

    def _correctable(self, *, at_table: bool = False) -> Fixture:
        """With `at_table`, the correction is one that a match which began online takes too."""
        fixture: Fixture = self.get_object()
        require_organiser(self.request, fixture.league)
        if fixture.match and fixture.match.refereed and not (at_table and fixture.at_table):
            raise PermissionDenied(REFEREED)
        return fixture

    def _correct(self, fixture: Fixture, change: Callable[..., writes.Written]) -> Response:
        run = corrections.preview if self.query["preview"] else corrections.apply
        return Response({"notes": run(fixture, partial(change, by=account(self.request)))})
