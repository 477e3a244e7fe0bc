"""Contests' rosters."""

from django.db.models import QuerySet
from rest_framework import serializers

from bots import access
from bots.models import Student
from league.api.base import BaseViewSet, ByLeagueFilter


class StudentSerializer(serializers.ModelSerializer[Student]):
    email = serializers.CharField(allow_blank=True)
    account = serializers.CharField(source="user.username", allow_null=True, help_text="Null until they have joined.")

    class Meta:
        model = Student
        fields = ["id", "league", "name", "number", "email", "team", "account", "extension"]


class StudentViewSet(BaseViewSet):
    """The students of the contests in which you are an organiser or an assistant."""

    queryset, serializer_class, filterset_class = Student.objects.none(), StudentSerializer, ByLeagueFilter

    def get_queryset(self) -> QuerySet[Student]:
        return access.students(self.request).select_related("user")
