"""The REST API of bots. It asks `bots.access`, as the pages do."""

from dataclasses import asdict
from typing import Any

import django_filters
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import account
from accounts.models import User
from bots import access, versions
from bots.competitions import bounds, duels, entries, runs
from bots.competitions.entries import obstacles
from bots.models import Bot, Duel, Run, Rung, Version
from bots.views.uploads import read
from core import idempotency
from core.api.guards import validated_data
from core.api.lists import IdFilter
from core.http import public_url
from core.ids import ID_PATTERN
from games.models import Hand
from jobs.tasks import wake_workers
from league import access as league_access
from league.api.base import BaseViewSet, create_schema
from league.api.serializers import VisibleRelatedField
from league.models import Event, League
from upcard_kit.arena.faults import EntryNeeded, FrameworkNeeded, PackageError
from upcard_kit.arena.transcripts import hand_line
from upcard_kit.gin.packing import replay
from upcard_kit.gin.rules import PRESETS


class BotSerializer(serializers.ModelSerializer[Bot]):
    owner = serializers.CharField(source="owner.username", allow_null=True)

    class Meta:
        model = Bot
        fields = ["id", "name", "owner", "house", "retired"]


class ValidationSerializer(serializers.Serializer[Any]):
    hands = serializers.IntegerField()
    problem = serializers.CharField(allow_blank=True)
    log = serializers.CharField(allow_blank=True)
    waiting = serializers.CharField(allow_blank=True, help_text="Why there is no verdict yet, if it is not the queue.")


class VersionSerializer(serializers.ModelSerializer[Version]):
    name = serializers.CharField(source="bot.name")
    page = serializers.SerializerMethodField()

    class Meta:
        model = Version
        fields = ["id", "bot", "name", "number", "runtime", "sha256", "uploaded_at", "status", "seconds_a_game", "page"]

    def get_page(self, version: Version) -> str:
        return public_url(self.context["request"], version.get_absolute_url())


class TriedVersionSerializer(VersionSerializer):
    validation = serializers.SerializerMethodField(help_text="For its author only.")
    obstacles = serializers.SerializerMethodField(help_text="For its author: why it will not play, such as a deadline.")
    plays = serializers.SerializerMethodField(help_text="For its author: its file and class, in words.")

    class Meta(VersionSerializer.Meta):
        fields = [*VersionSerializer.Meta.fields, "validation", "obstacles", "plays"]

    def get_plays(self, version: Version) -> str:
        return (version.plays or version.entry) if access.owns(self.context["request"], version.bot) else ""

    def get_obstacles(self, version: Version) -> list[str]:
        if not access.owns(request := self.context["request"], version.bot):
            return []
        return list(obstacles(version, access.entrants(request, version.bot), league_access.events(request)))

    @extend_schema_field(ValidationSerializer(allow_null=True))
    def get_validation(self, version: Version) -> Any:
        readable = access.owns(self.context["request"], version.bot) and hasattr(version, "validation")
        return ValidationSerializer(version.validation).data if readable else None


@extend_schema_field({"type": "string", "format": "binary"})
class BinaryField(serializers.FileField):
    pass


class UploadSerializer(serializers.Serializer[Any]):
    file = BinaryField()
    name = serializers.CharField(max_length=40, help_text="The name of one of your bots makes this its next version.")
    league = serializers.SlugField(required=False, help_text="The slug of a league to enter.")
    entry = serializers.CharField(default="", max_length=500, help_text="Which file or class plays, of several.")
    framework = BinaryField(required=False, help_text="The EAAI framework, for an entry that lacks it.")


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
        try:
            return given | {"bounds": bounds.in_percent(given.get("margin"), given.get("error"))}
        except ValueError as error:  # NaN, which passes any comparison with a limit.
            raise serializers.ValidationError(str(error)) from None


class RunSerializer(serializers.ModelSerializer[Run]):
    class Meta:
        model = Run
        fields = ["event", *runs.CHOICES]
        read_only_fields = ["event"]


class RungSerializer(serializers.ModelSerializer[Rung]):
    name = serializers.CharField(source="player.name")

    class Meta:
        model = Rung
        fields = ["event", "rank", "player", "name", "version", "rating", "margin", "games", "best_rank", "worst_rank"]


class BotFilter(django_filters.FilterSet):  # type: ignore[misc]
    name = django_filters.CharFilter(lookup_expr="plain_contains")
    owner = django_filters.CharFilter(method="owned_by")
    house = django_filters.BooleanFilter()

    def owned_by(self, bots: QuerySet[Bot], field: str, username: str) -> QuerySet[Bot]:
        return bots.filter(owner=owner) if (owner := User.objects.named(username)) else bots.none()


class BotViewSet(BaseViewSet):
    queryset, serializer_class, filterset_class = Bot.objects.none(), BotSerializer, BotFilter

    def get_queryset(self) -> QuerySet[Bot]:
        entries.house_bots()
        return access.bots(self.request).select_related("owner")


class VersionFilter(django_filters.FilterSet):  # type: ignore[misc]
    bot = IdFilter()
    status = django_filters.ChoiceFilter(choices=Version.Status.choices)


class VersionViewSet(BaseViewSet):
    queryset, filterset_class = Version.objects.none(), VersionFilter
    parser_classes = [MultiPartParser]

    def get_queryset(self) -> QuerySet[Version]:
        return access.versions(self.request)

    def get_serializer_class(self) -> type[VersionSerializer]:
        return VersionSerializer if self.action == "list" else TriedVersionSerializer

    @extend_schema(request=UploadSerializer)
    @create_schema(TriedVersionSerializer, "Upload a bot, then poll its version until it is no longer pending.")
    def create(self, request: Request) -> Response:
        user, given = account(request), validated_data(UploadSerializer, request)
        league = access.leagues_to_enter(request).filter(slug=given["league"]).first() if "league" in given else None
        if "league" in given and league is None:
            raise serializers.ValidationError({"league": ["There is no league of bots with that slug."]})
        framework = read(given["framework"]) if "framework" in given else None
        before = Version.objects.filter(bot__owner=user).count()
        try:
            version = versions.submit_bot(
                user, given["name"], read(given["file"]), league=league, entry=given["entry"], framework=framework
            )
        except PackageError as error:
            code = {EntryNeeded: "entry_needed", FrameworkNeeded: "framework_needed"}.get(type(error), "bad_package")
            raise ValidationError(str(error), code=code) from None
        return self.respond_with(version, new=Version.objects.filter(bot__owner=user).count() > before)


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
        access.require_owner(request, given["version"].bot)
        mine, reuse = given["version"], not idempotency.has_key(request)
        if "opponent" in given:
            duel = duels.challenge(user, mine, given["opponent"], given["rules"], given["games"], reuse=reuse)
        else:
            duel = duels.compare_with_last(user, mine, reuse=reuse, bounds=given["bounds"])
        wake_workers()
        return self.respond_with(duel)

    @extend_schema(
        responses={200: dict}, parameters=[OpenApiParameter(name, int, "path") for name in ("id", "game", "hand")]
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


@extend_schema(parameters=[OpenApiParameter("event", int, "path")])
class RunViewSet(viewsets.GenericViewSet[Any]):
    """How an event of bots is played, by the event's id."""

    queryset, serializer_class = Event.objects.none(), RunSerializer
    lookup_url_kwarg, lookup_value_regex = "event", ID_PATTERN

    def get_queryset(self) -> QuerySet[Event]:
        return league_access.events(self.request).filter(season__league__kind=League.Kind.BOTS)

    def retrieve(self, request: Request, event: str) -> Response:
        return Response(RunSerializer(runs.of(self.get_object())).data)

    def partial_update(self, request: Request, event: str) -> Response:
        """A change holds for the matches that begin after it, so make it before you open the first round."""
        shown = self.get_object()
        account(request)
        league_access.require_organiser(request, shown.league)
        return Response(RunSerializer(runs.change(shown, **validated_data(RunSerializer, request, partial=True))).data)


class RungFilter(django_filters.FilterSet):  # type: ignore[misc]
    event = IdFilter()


class RungViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[Rung]):
    """The rows of ladders' tables, in order of rank."""

    queryset, serializer_class, filterset_class = Rung.objects.none(), RungSerializer, RungFilter

    def get_queryset(self) -> QuerySet[Rung]:
        return Rung.objects.filter(event__in=league_access.events(self.request)).select_related("player")
