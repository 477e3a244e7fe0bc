"""Assignments, with their grades, extensions and overrides."""

from decimal import Decimal
from typing import Any

from django.db.models import QuerySet
from django.utils.functional import cached_property
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import account
from bots import access
from bots.courses import assignments
from bots.courses.marksheets import Course, Marksheet, Result
from bots.models import HOUSE, Assignment, Mark, Override, Student, Version
from bots.models.assignments import MAX_POINTS, MAX_REASON
from core.api.inputs import takes_query, validated_data
from core.ids import parse_id
from core.text import folded
from league import access as league_access
from league.api.base import BaseViewSet, ByLeagueFilter, create_schema, differences, find_repeat, require_organiser
from league.api.serializers import BaseModelSerializer, VisibleRelatedField
from league.api.standings import PageQuery, StandingsPagination
from league.models import League
from upcard_kit.house import HOUSE_BOTS


def points(**options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(9, 2, min_value=Decimal(0), **options)


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "integer"}], "nullable": True})
class OpponentField(serializers.CharField):
    def to_representation(self, version: Any) -> Any:
        return version.bot.name if version.runtime == HOUSE else version.pk


class MarkSerializer(serializers.Serializer[Mark]):
    opponent = OpponentField(
        max_length=100,
        help_text="A house bot's name, or the name of a bot of yours, or the id of its version. "
        "Students read null for a teacher's bot.",
    )
    opponent_name = serializers.CharField(source="opponent.bot", read_only=True)
    win_rate = serializers.FloatField(min_value=0, max_value=100, help_text="From 0 to 1. Above 1, it is a percentage.")
    points = points(max_value=Decimal(MAX_POINTS))

    def validate_win_rate(self, given: float) -> Decimal:
        if not 0 <= given <= 100:  # NaN, which passes any comparison with a limit.
            raise serializers.ValidationError("Give a number from 0 to 1.")
        return round(Decimal(given) / (100 if given > 1 else 1), 4)


class AssignmentSerializer(BaseModelSerializer):
    league = VisibleRelatedField(league_access.leagues)
    marks = MarkSerializer(many=True, max_length=assignments.MAX_MARKS)  # type: ignore[call-arg]
    points_possible = points(read_only=True)

    class Meta:
        model = Assignment
        fields = ["id", "league", *assignments.SETTINGS, "marks", "points_possible", "event", "marked_at"]

    def to_representation(self, instance: Assignment) -> dict[str, Any]:
        shown = super().to_representation(instance)
        if instance.league_id not in self._staffed:
            for mark in shown["marks"]:
                mark["opponent"] = mark["opponent"] if mark["opponent"] in HOUSE_BOTS else None
        return shown

    @cached_property
    def _staffed(self) -> set[int]:
        return set(access.staffed_leagues(self.context["request"]).values_list("pk", flat=True))

    def validate_deadline(self, deadline: Any) -> Any:
        return in_range(deadline)


def in_range(moment: Any) -> Any:
    if moment and not 2000 <= moment.year <= 2200:
        raise serializers.ValidationError("Is the year right?")
    return moment


class ResultSerializer(serializers.Serializer[Result]):
    opponent_name = serializers.CharField(source="mark.opponent.bot")
    threshold = serializers.FloatField(source="mark.win_rate")
    win_rate = serializers.FloatField(source="duel.tally.win_rate.value")
    games = serializers.IntegerField(source="duel.tally.games")
    reached = serializers.BooleanField()
    duel = serializers.IntegerField(source="duel.pk", help_text="A student cannot read every one.")


class OverrideSerializer(serializers.Serializer[Override]):
    student = VisibleRelatedField(access.students)
    points = points(max_value=Decimal(MAX_POINTS), allow_null=True, help_text="Null goes back to what was earned.")
    reason = serializers.CharField(max_length=MAX_REASON)
    by = serializers.CharField(read_only=True)
    created_at = serializers.DateTimeField(read_only=True)


class AssignmentExtensionSerializer(serializers.Serializer[Any]):
    student = VisibleRelatedField(access.students)
    until = serializers.DateTimeField(allow_null=True, validators=[in_range], help_text="Null takes it back.")


class GradeSerializer(serializers.Serializer[Any]):
    student = serializers.IntegerField(source="student.pk")
    name = serializers.CharField(source="student.name")
    number = serializers.CharField(source="student.number", allow_blank=True)
    email = serializers.CharField(source="student.email", allow_blank=True)
    team = serializers.CharField(source="student.team", allow_blank=True)
    account = serializers.CharField(source="student.user.username", allow_null=True)
    deadline = serializers.DateTimeField(help_text="With any extension.")
    version = serializers.IntegerField(source="version.pk", allow_null=True)
    points = points(allow_null=True, help_text="Provisional unless `final`, and null until there is a score.")
    final = serializers.BooleanField()
    earned = serializers.DecimalField(9, 2, allow_null=True, help_text="The points before any override.")
    note = serializers.CharField(allow_blank=True)
    warnings = serializers.SerializerMethodField(help_text="For staff: what to check before trusting the grade.")
    results = ResultSerializer(many=True)
    overrides = OverrideSerializer(many=True)

    def get_warnings(self, row: Any) -> list[str]:
        return list(row.warnings) if self.context["staff"] else []


class AssignmentViewSet(BaseViewSet):
    queryset, serializer_class, filterset_class = Assignment.objects.none(), AssignmentSerializer, ByLeagueFilter

    def get_queryset(self) -> QuerySet[Assignment]:
        return access.assignments(self.request).prefetch_related("marks__opponent__bot")

    @create_schema(AssignmentSerializer, "Set an assignment. One with the same name is the answer.", by_name=True)
    def create(self, request: Request) -> Response:
        account(request)
        given = validated_data(AssignmentSerializer, request)
        require_organiser(request, league := given.pop("league"))
        marks = self._with_opponents(league, given.pop("marks"))

        def compare(row: Assignment) -> list[str]:
            same = list(row.marks.values_list("opponent", "win_rate", "points")) == [
                (mark["opponent"].pk, mark["win_rate"], mark["points"]) for mark in marks
            ]
            return differences(row, given) + ([] if same else ["its marks are others"])

        namesakes = [each for each in league.assignments.all() if folded(each.name) == folded(given["name"])]
        if repeat := find_repeat(request, namesakes, compare):
            return self.respond_with(repeat)
        return self.respond_with(assignments.create(league, marks=marks, **given), new=True)

    def partial_update(self, request: Request, pk: str) -> Response:
        """`marks` replaces them all. Other yardsticks, win rates or `games` have everyone marked again."""
        require_organiser(request, (shown := self.get_object()).league)
        changes = self.validated_changes(shown, "league")
        if "marks" in changes:
            changes["marks"] = self._with_opponents(shown.league, changes["marks"])
        return self.respond_with(assignments.change(shown, **changes))

    def destroy(self, request: Request, pk: str) -> Response:
        """Delete it, with its grades."""
        require_organiser(request, (shown := self.get_object()).league)
        assignments.delete(shown)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(responses=GradeSerializer(many=True))
    @action(detail=True, pagination_class=StandingsPagination, filterset_class=None)
    @takes_query(PageQuery)
    def grades(self, request: Request, pk: str) -> Response:
        """A row for each student. A student gets only their own."""
        shown = self.get_object()
        account(request)
        if student := None if access.is_staff(request, shown.league) else access.own_place(request, shown.league):
            rows = [Marksheet(shown, Course(shown.league, student)).row_of(student)]
        else:
            access.require_staff(request, shown.league)
            rows = Marksheet(shown).rows
        page = self.paginate_queryset(rows)
        return self.get_paginated_response(GradeSerializer(page, many=True, context={"staff": not student}).data)

    @extend_schema(request=AssignmentExtensionSerializer, responses=GradeSerializer)
    @action(detail=True, methods=["post"], filterset_class=None)
    def extensions(self, request: Request, pk: str) -> Response:
        """Give a student and their team a later deadline, as an organiser or an assistant."""
        shown = self.get_object()
        account(request)
        access.require_staff(request, shown.league)
        assignments.extend(shown, **(given := validated_data(AssignmentExtensionSerializer, request)))
        return self._grade(shown, given["student"])

    @extend_schema(request=OverrideSerializer, responses=GradeSerializer)
    @action(detail=True, methods=["post"], filterset_class=None)
    def overrides(self, request: Request, pk: str) -> Response:
        """Replace one student's points. The reason is kept, and the student can read it."""
        require_organiser(request, (shown := self.get_object()).league)
        assignments.override(shown, **(given := validated_data(OverrideSerializer, request)), by=account(request))
        return self._grade(shown, given["student"])

    def _grade(self, shown: Assignment, student: Student) -> Response:
        row = Marksheet(shown, Course(shown.league, student)).row_of(student)
        return Response(GradeSerializer(row, context={"staff": True}).data)

    def _with_opponents(self, league: League, marks: list[dict[str, Any]]) -> list[dict[str, Any]]:
        choices = assignments.yardsticks(account(self.request), league)
        for place, mark in enumerate(marks):
            if missing := sorted({"opponent", "win_rate", "points"} - mark.keys()):  # A PATCH does not require them.
                raise serializers.ValidationError({f"marks.{place}.{missing[0]}": ["This field is required."]})
            if (opponent := _opponent(choices, mark["opponent"])) is None:
                problem = f"Give {', '.join(HOUSE_BOTS)}, or a ready bot of yours by its name or a version's id."
                raise serializers.ValidationError({f"marks.{place}.opponent": [problem]})
            mark["opponent"] = opponent
        return marks


def _opponent(choices: QuerySet[Version], given: str) -> Version | None:
    """By a version's id, or by name. House bots come first among the choices, and then each bot's newest version."""
    named = (each for each in choices if folded(given) in (folded(each.bot.name), folded(str(each.bot))))
    return choices.filter(pk=parse_id(given) or 0).first() or next(named, None)
