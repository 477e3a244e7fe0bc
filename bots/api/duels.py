"""Matches of bots, challenges and replays."""

from dataclasses import asdict
from typing import Any

import django_filters
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import account
from bots import access
from bots.competitions import bounds, duels
from bots.models import Duel
from core import idempotency
from core.api.inputs import validated_data
from core.api.lists import IdFilter
from core.ids import ID_PATTERN
from games.api.serializers import PlayedHandSerializer, seat
from games.models import Hand
from jobs.tasks import wake_workers
from league.api.base import BaseViewSet
from league.api.serializers import VisibleRelatedField
from upcard_kit.arena.transcripts import hand_line
from upcard_kit.gin.packing import replay
from upcard_kit.gin.rules import PRESETS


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
    over = serializers.BooleanField(source="match.over")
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
            *("seed_hash", "seed", "independent_deals", "pruned", "test"),
        ]

    @extend_schema_field(VerdictSerializer(allow_null=True))
    def get_test(self, duel: Duel) -> dict[str, object] | None:
        if duel.kind != Duel.Kind.TEST:
            return None
        percents = {name: round(100 * share, 6) for name, share in asdict(duel.bounds).items()}
        return {**percents, "verdict": duel.bounds.verdict(duel.tally).value}

    def get_seed(self, duel: Duel) -> str | None:
        return duel.seed if duel.match.over else None


class ChallengeSerializer(serializers.Serializer[Any]):
    version = VisibleRelatedField(access.versions, help_text="One of yours.")
    opponent = VisibleRelatedField(
        access.versions, required=False, help_text="Leave it out to test against your last version."
    )
    games = serializers.ChoiceField(duels.CHALLENGE_GAMES, default=100)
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


class DuelFilter(django_filters.FilterSet):  # type: ignore[misc]
    event = IdFilter()
    home = IdFilter()
    away = IdFilter()
    kind = django_filters.ChoiceFilter(choices=Duel.Kind.choices)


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
