"""What members have been told, and the calls with which an organiser reaches them."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from rest_framework import serializers

from core.api.lists import IdFilter
from league import access
from league.api.base import BaseViewSet, ByLeagueFilter
from league.mail import Outcome
from league.models import Notice
from league.models.notices import MAX_SUBJECT, MAX_TEXT


class MessageSerializer(serializers.Serializer[Any]):
    subject = serializers.CharField(max_length=MAX_SUBJECT)
    text = serializers.CharField(max_length=MAX_TEXT)


class MailedSerializer(serializers.Serializer[Any]):
    """How many members are being mailed, and how many are not for each reason."""

    sent = serializers.IntegerField()
    no_address = serializers.IntegerField()
    unanswered = serializers.IntegerField(help_text="They have not answered an invitation.")
    turned_off = serializers.IntegerField()
    over_limit = serializers.IntegerField(help_text="The daily limit on mail was reached.")

    def to_representation(self, instance: Any) -> dict[str, int]:
        return {outcome.value: instance[outcome] for outcome in Outcome}


class NoticeSerializer(serializers.ModelSerializer[Notice]):
    class Meta:
        model = Notice
        fields = ["id", "league", "player", "event", "kind", "subject", "text", "path", "created_at"]


class NoticeFilter(ByLeagueFilter):
    player = IdFilter()
    event = IdFilter()
    kind = django_filters.ChoiceFilter(choices=Notice.Kind.choices)


class NoticeViewSet(BaseViewSet):
    """Your own notices, and those of the leagues that you organise."""

    queryset, serializer_class, filterset_class = Notice.objects.none(), NoticeSerializer, NoticeFilter

    def get_queryset(self) -> QuerySet[Notice]:
        return access.notices(self.request)
