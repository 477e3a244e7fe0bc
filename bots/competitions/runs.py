"""What an organiser chooses about the playing of an event of bots."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from bots.models import Run
from league.models import Event
from league.validators import lock_unfinished

CHOICES = ("independent_deals", "follows_uploads")


def of(event: Event) -> Run:
    """An event's run, or an unsaved one with the defaults if it has none yet."""
    return Run.objects.filter(event=event).first() or Run(event=event)


@transaction.atomic
def change(event: Event, **choices: Any) -> Run:
    """The choices hold for the matches that begin from here on."""
    if not event.league.of_bots:
        raise ValidationError(f"{event.league} is a league of people.")
    lock_unfinished(event)
    return Run.objects.update_or_create(event=event, defaults=choices)[0]


def copy_choices(event: Event, original: Event, **details: object) -> None:
    if run := Run.objects.filter(event=original).first():
        copy = change(event, **{name: getattr(run, name) for name in (*CHOICES, "late_entries")})
        copy.yardsticks.set(run.yardsticks.all())
