"""What an event that runs itself does next, and who has sat down."""

from typing import Any

from rest_framework import serializers

from league.models import Event
from league.schedule import agenda, controls, no_shows


class StepSerializer(serializers.Serializer[Any]):
    action = serializers.ChoiceField([action.value for action in agenda.Action])
    round = serializers.IntegerField(help_text="The number of the round to pair, or of the last one.")
    at = serializers.DateTimeField(allow_null=True, help_text="Null while it waits for something else.")
    waiting_for = serializers.CharField(allow_blank=True)


class AttendanceSerializer(serializers.Serializer[Any]):
    match = serializers.IntegerField(source="fixture.match_id")
    begun = serializers.BooleanField()
    seated = serializers.PrimaryKeyRelatedField[Any](
        many=True, read_only=True, pk_field=serializers.IntegerField(), help_text="Who has sat down."
    )
    awaited = serializers.PrimaryKeyRelatedField[Any](
        many=True,
        read_only=True,
        pk_field=serializers.IntegerField(),
        help_text="Who forfeits at the deadline, unless they are heard from.",
    )
    deadline = serializers.DateTimeField(allow_null=True)


class ScheduleSerializer(serializers.Serializer[Any]):
    next = StepSerializer(allow_null=True, help_text="Null if it does not run itself, is paused or is over.")
    tables = AttendanceSerializer(many=True, help_text="The matches in play that are online, or may yet be.")


class ExtensionSerializer(serializers.Serializer[Any]):
    minutes = serializers.IntegerField(min_value=1, max_value=1440, default=controls.EXTRA_MINUTES)


def of_event(event: Event) -> Any:
    return ScheduleSerializer({"next": agenda.next_step(event), "tables": no_shows.attendance(event)}).data
