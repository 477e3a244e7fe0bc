"""Matches of bots, challenges, replays and logs."""

from dataclasses import asdict
from typing import Any

import django_filters
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import account
from bots import access, replays
from bots.competitions import bounds, duels
from bots.models import Duel, Fault, Log
from core import idempotency
from core.api.inputs import CursorQuery, takes_query, validated_data
from core.api.lists import BooleanFilter, IdFilter
from core.http import public_url
from core.ids import ID_PATTERN
from games.api.serializers import PlayedHandSerializer, seat
from games.models import Hand
from jobs.tasks import wake_workers
from league.api.base import BaseViewSet
from league.api.serializers import VisibleRelatedField
from upcard_kit.arena.transcripts import hand_line
from upcard_kit.gin.packing import replay
from upcard_kit.gin.rules import PRESETS

ID = OpenApiParameter("id", int, "path")


class EstimateSerializer(serializers.Serializer[Any]):
    value = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()


class VerdictSerializer(serializers.Serializer[Any]):
    margin = serializers.FloatField(help_text=bounds.MARGIN)
    error = serializers.FloatField(help_text=bounds.ERROR)
    verdict = serializers.CharField(help_text="Of the home version: better, worse, level or undecided.")


class DuelSerializer(serializers.ModelSerializer[Duel]):
    id = serializers.IntegerField(source="pk")
    names = serializers.ListField(child=serializers.CharField(), help_text="Of the home and away versions.")
    page = serializers.SerializerMethodField()
    over = serializers.BooleanField(source="match.over")
    void = serializers.BooleanField(source="match.void")
    length = serializers.IntegerField(source="match.length_count", help_text="The most games that it will have.")
    games = serializers.ListField(source="match.games_won", child=serializers.IntegerField())
    win_rate = EstimateSerializer(source="tally.win_rate", help_text="Of the home version, with its 95% interval.")
    corrected_win_rate = EstimateSerializer(
        source="tally.corrected_win_rate", allow_null=True, help_text="Less the cards' luck, where that is measured."
    )
    test = serializers.SerializerMethodField(help_text="Null unless it is a version test.")
    seed_hash = serializers.CharField()
    seed = serializers.SerializerMethodField(help_text="Null until the match is over.")

    class Meta:
        model = Duel
        fields = [
            *("id", "kind", "event", "home", "away", "over", "games", "win_rate", "corrected_win_rate"),
            *("seed_hash", "seed", "independent_deals", "pruned", "test", "names", "page", "void", "length"),
        ]

    @extend_schema_field(VerdictSerializer(allow_null=True))
    def get_test(self, duel: Duel) -> dict[str, object] | None:
        if duel.kind != Duel.Kind.TEST:
            return None
        percents = {name: round(100 * share, 6) for name, share in asdict(duel.bounds).items()}
        return {**percents, "verdict": duel.bounds.verdict(duel.tally).value}

    def get_page(self, duel: Duel) -> str:
        return public_url(self.context["request"], duel.get_absolute_url())

    def get_seed(self, duel: Duel) -> str | None:
        return duel.seed if duel.match.over else None


class ChallengeSerializer(serializers.Serializer[Any]):
    version = VisibleRelatedField(access.versions, help_text="One of yours.")
    opponent = VisibleRelatedField(
        access.versions, required=False, help_text="Leave it out to test against your last version."
    )
    games = serializers.ChoiceField(
        duels.CHALLENGE_GAMES,
        default=100,
        error_messages={"invalid_choice": f"Choose one of {', '.join(map(str, duels.CHALLENGE_GAMES))}."},
    )
    rules = serializers.ChoiceField(list(PRESETS), default="classic")
    margin = serializers.FloatField(
        required=False, min_value=bounds.LEAST, max_value=bounds.MOST, help_text=bounds.MARGIN
    )
    error = serializers.FloatField(
        required=False, min_value=bounds.LEAST, max_value=bounds.MOST, help_text=bounds.ERROR
    )

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if "opponent" in given and given.keys() & {"margin", "error"}:
            raise serializers.ValidationError("margin and error are for a version test, which has no opponent.")
        if "opponent" not in given and self.initial_data.keys() & {"games", "rules"}:
            raise serializers.ValidationError("games and rules are for a challenge. Give its opponent too.")
        try:
            return given | {"bounds": bounds.in_percent(given.get("margin"), given.get("error"))}
        except ValueError as error:  # NaN, which passes any comparison with a limit.
            raise serializers.ValidationError(str(error)) from None


class LogLineSerializer(serializers.Serializer[Any]):
    seat = seat(help_text="The bot's seat in the match.")
    after_moves = serializers.IntegerField()
    text = serializers.CharField(allow_blank=True)


class ReplaySerializer(PlayedHandSerializer):
    log = LogLineSerializer(many=True, help_text="What your own bot printed.")


class PrintedSerializer(serializers.Serializer[Any]):
    hand = serializers.IntegerField()
    after_moves = serializers.IntegerField()
    text = serializers.CharField(allow_blank=True)


class GameLogSerializer(serializers.ModelSerializer[Log]):
    seat = seat()
    lines = serializers.SerializerMethodField()

    class Meta:
        model = Log
        fields = ["game", "seat", "lines"]

    @extend_schema_field(PrintedSerializer(many=True))
    def get_lines(self, log: Log) -> list[dict[str, Any]]:
        return [{"hand": hand, "after_moves": made, "text": text} for hand, made, text in log.lines]


class FaultSerializer(serializers.ModelSerializer[Fault]):
    seat = seat()

    class Meta:
        model = Fault
        fields = ["game", "seat", "hand", "move", "reason"]


class DuelFilter(django_filters.FilterSet):  # type: ignore[misc]
    event = IdFilter()
    home = IdFilter()
    away = IdFilter()
    kind = django_filters.ChoiceFilter(choices=Duel.Kind.choices)
    over = BooleanFilter("match__over")
    league = IdFilter("event__season__league")
    bot = IdFilter(method="played_by")

    def played_by(self, played: QuerySet[Duel], field: str, bot: int) -> QuerySet[Duel]:
        return played.filter(Q(home__bot=bot) | Q(away__bot=bot))


class DuelViewSet(BaseViewSet):
    """Matches of bots. One that is in a league has the same id under /matches/."""

    queryset, serializer_class, filterset_class = Duel.objects.none(), DuelSerializer, DuelFilter
    lookup_url_kwarg = "id"

    def get_queryset(self) -> QuerySet[Duel]:
        return access.duels(self.request)

    @extend_schema(request=ChallengeSerializer, responses={200: DuelSerializer})
    def create(self, request: Request) -> Response:
        """Ask for an unrated challenge or a version test. With no key, the same one is the answer while it plays."""
        user, given = account(request), validated_data(ChallengeSerializer, request)
        access.require_author(request, given["version"].bot)
        mine, reuse = given["version"], not idempotency.has_key(request)
        if "opponent" in given:
            duel = duels.challenge(user, mine, given["opponent"], given["rules"], given["games"], reuse=reuse)
        else:
            duel = duels.compare_with_last(user, mine, reuse=reuse, bounds=given["bounds"])
        wake_workers()
        return self.respond_with(duel)

    @extend_schema(responses={(200, "application/jsonl"): OpenApiTypes.BINARY}, parameters=[ID])
    @action(detail=True, filterset_class=None)
    def download(self, request: Request, id: str) -> HttpResponseBase:
        """Once it is over, the match file that `upcard export` and `upcard verify` read."""
        access.require_replays(duel := self.get_object())
        return replays.match_file(request, duel)

    @extend_schema(responses=GameLogSerializer(many=True), parameters=[ID])
    @action(detail=True, filterset_class=None)
    @takes_query(CursorQuery)
    def logs(self, request: Request, id: str) -> Response:
        """What your own bot printed, game by game."""
        return self._own_rows(Log.objects.all(), GameLogSerializer)

    @extend_schema(responses=FaultSerializer(many=True), parameters=[ID])
    @action(detail=True, filterset_class=None)
    @takes_query(CursorQuery)
    def faults(self, request: Request, id: str) -> Response:
        """Why your own bot forfeited games."""
        return self._own_rows(Fault.objects.all(), FaultSerializer)

    def _own_rows(self, rows: QuerySet[Any], serializer: type[serializers.ModelSerializer[Any]]) -> Response:
        duel = self.get_object()
        account(self.request)
        if not (seats := access.own_seats(self.request, duel)):
            raise PermissionDenied("Logs and faults are for the authors of this match's bots alone.")
        access.require_replays(duel)
        page = self.paginate_queryset(rows.filter(duel=duel, seat__in=seats))
        return self.get_paginated_response(serializer(page, many=True).data)

    @extend_schema(
        responses=ReplaySerializer, parameters=[OpenApiParameter(name, int, "path") for name in ("id", "game", "hand")]
    )
    @action(detail=True, url_path=f"replays/(?P<game>{ID_PATTERN})/(?P<hand>{ID_PATTERN})", filterset_class=None)
    def replay(self, request: Request, id: str, game: str, hand: str) -> Response:
        """One hand's deal and moves, as `upcard judge` reads them, and in `log` what your bot printed."""
        access.require_replays(duel := self.get_object())
        stored = get_object_or_404(Hand, game__match=duel.pk, game__number=game, number=hand)
        if stored.moves is None:
            raise Http404
        logs = duel.logs.filter(game=game, seat__in=access.own_seats(request, duel))
        printed = [
            {"seat": log.seat, "after_moves": made, "text": text}
            for log in logs
            for at, made, text in log.lines
            if at == stored.number
        ]
        return Response({**hand_line(replay(bytes(stored.moves), duel.match.rules)), "log": printed})
