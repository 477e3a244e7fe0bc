"""Bots' versions, and uploads."""

import json
from typing import Any

import django_filters
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import BaseParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import account
from bots import access, versions
from bots.models import Version
from core.api.inputs import check_no_body, validated_data
from core.api.lists import IdFilter
from core.http import public_url
from league.api.base import BaseViewSet, create_schema
from upcard_kit.arena.faults import EntryNeeded, FrameworkNeeded, PackageError

MOST_BRACKETS = 50


class ValidationSerializer(serializers.Serializer[Any]):
    hands = serializers.IntegerField()
    problem = serializers.CharField(allow_blank=True)
    log = serializers.CharField(allow_blank=True)
    waiting = serializers.CharField(allow_blank=True, help_text="Why there is no verdict yet, if it is not the queue.")


class LeagueNameSerializer(serializers.Serializer[Any]):
    slug = serializers.SlugField()
    name = serializers.CharField()


class VersionSerializer(serializers.ModelSerializer[Version]):
    name = serializers.CharField(source="bot.name")
    page = serializers.SerializerMethodField()

    class Meta:
        model = Version
        fields = [
            *("id", "bot", "name", "number", "runtime", "sha256", "uploaded_at", "status", "seconds_a_game", "page"),
            "restored_from",
        ]

    def get_page(self, version: Version) -> str:
        return public_url(self.context["request"], version.get_absolute_url())


class OwnVersionSerializer(VersionSerializer):
    """With what only its authors may read."""

    note = serializers.CharField(max_length=200, allow_blank=True, help_text="For its author only.")
    parameters = serializers.DictField(read_only=True, help_text="For its author only.")

    class Meta(VersionSerializer.Meta):
        fields = [*VersionSerializer.Meta.fields, "note", "parameters"]

    def to_representation(self, version: Version) -> dict[str, Any]:
        own = access.is_author(self.context["request"], version.bot)
        return super().to_representation(version) | ({} if own else {"note": "", "parameters": {}})


class NoteSerializer(serializers.Serializer[Any]):
    note = serializers.CharField(max_length=200, allow_blank=True)


class TriedVersionSerializer(OwnVersionSerializer):
    validation = serializers.SerializerMethodField(help_text="For its author only.")
    counts_in = serializers.SerializerMethodField(help_text="For its author: the leagues in which it counts.")
    obstacles = serializers.SerializerMethodField(help_text="For its author: why it will not play, such as a deadline.")
    plays = serializers.SerializerMethodField(help_text="For its author: its file and class, in words.")

    class Meta(OwnVersionSerializer.Meta):
        fields = [*OwnVersionSerializer.Meta.fields, "validation", "counts_in", "obstacles", "plays"]

    def get_plays(self, version: Version) -> str:
        return (version.plays or version.entry) if access.is_author(self.context["request"], version.bot) else ""

    @extend_schema_field(LeagueNameSerializer(many=True))
    def get_counts_in(self, version: Version) -> Any:
        return LeagueNameSerializer(access.prospects(self.context["request"], version).leagues, many=True).data

    def get_obstacles(self, version: Version) -> list[str]:
        return access.prospects(self.context["request"], version).obstacles

    @extend_schema_field(ValidationSerializer(allow_null=True))
    def get_validation(self, version: Version) -> Any:
        readable = access.is_author(self.context["request"], version.bot) and hasattr(version, "validation")
        return ValidationSerializer(version.validation).data if readable else None


@extend_schema_field({"type": "string", "format": "binary"})
class BinaryField(serializers.FileField):
    pass


class UploadSerializer(serializers.Serializer[Any]):
    file = BinaryField()
    name = serializers.CharField(max_length=40, help_text="The name of one of your bots makes this its next version.")
    league = serializers.RegexField(
        r"^[-\w]*$",
        required=False,
        allow_blank=True,
        max_length=200,
        help_text="The slug of a league to enter, or empty for none. Left out, it is a student's only open contest.",
    )
    entry = serializers.CharField(default="", max_length=500, help_text="Which file or class plays, of several.")
    framework = BinaryField(required=False, help_text="The EAAI framework, for an entry that lacks it.")
    note = serializers.CharField(default="", max_length=200, help_text="What changed. Only the bot's authors see it.")
    parameters = serializers.CharField(
        required=False, max_length=10_000, help_text='A JSON object that replaces its own values: {"caution": 3}.'
    )

    def validate_parameters(self, text: str) -> dict[str, Any]:
        try:
            parameters = json.loads(text)
            json.dumps(parameters, allow_nan=False)
        except (ValueError, RecursionError):
            parameters = None
        if not isinstance(parameters, dict) or text.count("[") + text.count("{") > MOST_BRACKETS:
            raise serializers.ValidationError(
                f'Give a JSON object such as {{"caution": 3}}, with finite numbers and {MOST_BRACKETS} lists at most.'
            )
        return parameters


class VersionFilter(django_filters.FilterSet):  # type: ignore[misc]
    bot = IdFilter()
    status = django_filters.ChoiceFilter(choices=Version.Status.choices)


class VersionViewSet(BaseViewSet):
    queryset, filterset_class = Version.objects.none(), VersionFilter

    def get_parsers(self) -> list[BaseParser]:
        uploading = self.request is not None and self.request.method == "POST" and not self.detail
        return [MultiPartParser()] if uploading else super().get_parsers()

    def get_queryset(self) -> QuerySet[Version]:
        return access.versions(self.request)

    def get_serializer_class(self) -> type[VersionSerializer]:
        return VersionSerializer if self.action == "list" else TriedVersionSerializer

    @extend_schema(request=UploadSerializer)
    @create_schema(TriedVersionSerializer, "Upload a bot, then poll its version until it is no longer pending.")
    def create(self, request: Request) -> Response:
        user, given = account(request), validated_data(UploadSerializer, request)
        if "league" not in given:
            league = versions.usual_league(user, given["name"])
        elif (league := access.leagues_to_enter(request).filter(slug=given["league"]).first()) is None and given[
            "league"
        ]:
            raise serializers.ValidationError({"league": ["There is no league of bots with that slug."]})
        framework = versions.read_upload(given["framework"]) if "framework" in given else None
        own = Version.objects.filter(Q(bot__owner=user) | Q(uploaded_by=user))
        before = own.count()
        try:
            version = versions.submit_bot(
                user,
                given["name"],
                versions.read_upload(given["file"]),
                league=league,
                entry=given["entry"],
                framework=framework,
                parameters=given.get("parameters"),
                note=given["note"],
            )
        except PackageError as error:
            code = {EntryNeeded: "entry_needed", FrameworkNeeded: "framework_needed"}.get(type(error), "bad_package")
            raise ValidationError(str(error), code=code) from None
        return self.respond_with(version, new=own.count() > before)

    @extend_schema(request=NoteSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change its note."""
        version = self._own()
        given = validated_data(NoteSerializer, request, answer=TriedVersionSerializer, partial=True)
        if "note" in given:
            versions.write_note(version, given["note"])
        return self.respond_with(version)

    @extend_schema(request=None)
    @create_schema(TriedVersionSerializer, "Put it back in play, as a copy that counts as an upload made now.")
    @action(detail=True, methods=["post"], filterset_class=None)
    def restore(self, request: Request, pk: str) -> Response:
        earlier = self._own()
        check_no_body(request)
        before = versions.current(earlier.bot)
        return self.respond_with(version := versions.restore(account(request), earlier), new=version != before)

    def _own(self) -> Version:
        version: Version = self.get_object()
        account(self.request)
        access.require_author(self.request, version.bot)
        return version
