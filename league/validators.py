"""The checks and locks that the write functions of leagues, seasons, events and players share."""

from collections.abc import Collection, Mapping
from typing import Any

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import models
from django.utils.text import capfirst

from core.models import unsuspended
from core.text import tidy
from games.lengths import LengthKind
from league.models import Event, League, Season
from upcard_kit.gin.rules import Rules, RulesError

MAX_MATCH_FOR_PEOPLE = 100


def save_checked(row: models.Model, changes: Mapping[str, Any], allowed: Collection[str]) -> None:
    """Validate and save the changes and no other column, so that a stale row overwrites nothing."""
    if unknown := sorted(set(changes) - set(allowed)):
        raise TypeError(f"A {row._meta.verbose_name} has no setting {', '.join(unknown)}.")
    for name, value in changes.items():
        setattr(row, name, tidy(value) if name == "name" else value)
    try:
        row.full_clean()
    except ValidationError as error:
        sentences = [
            message if field == NON_FIELD_ERRORS else f"{capfirst(field.replace('_', ' '))}: {message}"
            for field, messages in error.message_dict.items()
            for message in messages
        ]
        if row.pk:
            row.refresh_from_db()
        raise ValidationError(sentences) from error
    row.save(update_fields=list(changes) if row.pk else None)


def check_length(league: League, row: League | Event) -> None:
    if league.of_bots and (row.length_kind != LengthKind.GAMES or row.length_count % 2):
        raise ValidationError(
            "Bots play each deal twice, so their match is a fixed, even number of games, such as 100."
        )
    if not league.of_bots and row.length_count > MAX_MATCH_FOR_PEOPLE:
        raise ValidationError(f"A match between people is at most {MAX_MATCH_FOR_PEOPLE} games or hands long.")


def read_house_rules(typed: object) -> dict[str, Any]:
    """Check typed house rules, and return each setting under its proper name."""
    if not isinstance(settings := typed or {}, Mapping):
        raise ValidationError('House rules are settings with their values, such as {"target": 150}.')
    try:
        return Rules.read(settings)
    except RulesError as cause:
        raise ValidationError(str(cause), code="bad_rules") from cause


def lock_event(event: Event) -> None:
    """Take the league's lock and reload the event."""
    league = event.league
    league.lock()
    season = event.season
    try:
        league.refresh_from_db()
        event.refresh_from_db()
    except Event.DoesNotExist:
        raise ValidationError(f"{event} has just been deleted.", code="deleted") from None
    if event.season_id == season.pk:
        event.season = season


def lock_unfinished(event: Event) -> None:
    lock_event(event)
    check_unfinished(event)


def check_unfinished(event: Event) -> None:
    if event.finished:
        raise ValidationError(f"{event} is {event.get_state_display()}. Reopen it first.", code="event_finished")


def lock_season(season: Season) -> None:
    """Take the league's lock and reload the season."""
    season.league.lock()
    try:
        season.refresh_from_db()
    except Season.DoesNotExist:
        raise ValidationError(f"Season {season} has just been deleted.", code="deleted") from None


def check_open(season: Season) -> None:
    """Refuse a change to a closed season. The caller holds the lock."""
    if Season.objects.filter(pk=season.pk, closed=True).exists():
        raise ValidationError(
            f"Season {season} is closed, and only a correction of a result changes its table. "
            "To change more, make it the current season again from its page.",
            code="season_closed",
        )


def is_suspended(league: int) -> bool:
    return League.objects.filter(~unsuspended(), pk=league).exists()
