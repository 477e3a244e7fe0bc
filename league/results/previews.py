"""Try an organiser's write and roll it back, to show what it does. Save it only if that is still what it does."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

from django.db import transaction

from games.models import Match
from league.models import League
from league.results.effects import Effect, Watch, at_stake
from league.results.scopes import Scope
from league.results.writes import Written

_MOST_OF_A_KIND = 20
TOO_LARGE = "It is too large to be tried first."


@dataclass(frozen=True)
class Change:
    """A write that has not been made yet. If it returns a `Written`, its sentences are among the effects."""

    write: Callable[[], object]
    scope: Scope
    #: What it does that no comparison of results and tables would show. If there is any, it is always previewed.
    warnings: Sequence[str] = ()
    #: The id of the fixture that it corrects. A correction is always previewed.
    subject: int | None = None
    #: Whatever else must be the same when it is saved as when it was previewed.
    basis: object = None


@dataclass(frozen=True)
class Preview:
    """What a change does."""

    notes: list[str]
    #: It takes away a result or a dispute, or moves something that is finished, closed or seeded.
    weighty: bool
    #: Differs if any effect does, even one that `notes` has no room for.
    digest: str
    #: What the write returned, if it was run.
    returned: Any = None


class Unconfirmed(Exception):
    """Nothing was saved, because the organiser has not seen this preview."""

    def __init__(self, preview: Preview) -> None:
        self.preview = preview


def preview(change: Change) -> Preview:
    """Describe a change, and save nothing. Objects that its write alters in memory must be read again."""
    if change.scope.long:
        return _untried(change)
    with transaction.atomic():
        shown = apply(change)
        transaction.set_rollback(True)
    return shown


@transaction.atomic
def apply(change: Change) -> Preview:
    """Make a change without asking, in one transaction, and describe it."""
    with ExitStack() as locks:
        for league in League.objects.filter(pk__in=change.scope.leagues).order_by("pk"):
            locks.enter_context(league.locked())
            if league.of_bots:  # Or games that are stored meanwhile would pass for effects of the change.
                Match.objects.filter(fixture__event__season__league=league, over=False).lock()
        watch = Watch(change.scope, change.subject)
        written = change.write()
    followed = written.followed if isinstance(written, Written) else ()
    shown = _summarise(change, [*([Effect(words)] for words in followed), *watch.effects()])
    return replace(shown, returned=written)


def apply_if_seen(change: Change, seen: str | None) -> Preview:
    """Make a change whose preview has the digest `seen`, or a harmless one unseen. Otherwise raise `Unconfirmed`."""
    if change.scope.long:
        _check_seen(shown := _untried(change), seen)
        return replace(shown, returned=change.write())
    with transaction.atomic():
        _check_seen(shown := apply(change), seen)
    return shown


def _check_seen(shown: Preview, seen: str | None) -> None:
    if (shown.weighty or seen) and shown.digest != seen:
        raise Unconfirmed(shown)


def _untried(change: Change) -> Preview:
    stakes = [Effect(words, True) for words in at_stake(change.scope)]
    return _summarise(change, [[Effect(TOO_LARGE)], stakes])


def _summarise(change: Change, groups: list[list[Effect]]) -> Preview:
    groups = [[Effect(words, True) for words in change.warnings], *groups]
    notes = []
    for group in groups:
        notes += [effect.words for effect in group[:_MOST_OF_A_KIND]]
        if len(group) > _MOST_OF_A_KIND:
            notes.append(f"There are {len(group) - _MOST_OF_A_KIND:,} more changes of that kind.")
    weighty = change.subject is not None or any(effect.weighty for group in groups for effect in group)
    nothing = "No total and no place in the table changes." if change.subject else "No result or final table changes."
    return Preview(notes or [nothing], weighty, hashlib.sha256(repr((groups, change.basis)).encode()).hexdigest()[:16])
