"""Send a write through its preview, and check that whatever it moved or took away was in that preview."""

from functools import partial

from league.models import Event
from league.results import previews
from tests.league.machine.recount import seats
from tests.league.machine.registry import Write
from tests.league.machine.snapshots import Snapshot


def previewed(prepare, **allowed):
    """`prepare` returns a `Change`. It is called for each of the two requests, so it must read its rows afresh."""
    shown = []
    return Write(partial(preview_and_save, prepare, shown), shown=shown, **allowed)


def preview_and_save(prepare, shown):
    before = Snapshot()
    preview = previews.preview(prepare())
    before.assert_unchanged("A preview")
    previews.apply_if_seen(prepare(), preview.digest if preview.weighty else None)
    shown[:] = preview.notes if preview.weighty else []  # A harmless write is saved without being shown.


def what_moved_was_shown(before, now, write):
    for fixture in before.fixtures.values():
        _assert_loss_shown(fixture, now.fixtures.get(fixture.pk), before, write)
    settled = [event for event in before.events.values() if event.finished]
    for holder in [*settled, *(season for season in before.seasons.values() if season.closed)]:
        if write.shown is not None and holder in now.shown:
            _assert_moves_shown(holder, before, now, write)


def _assert_loss_shown(old, new, before, write):
    if write.shown is None:
        assert not (old.disputed_by_id and new and not new.disputed_by_id), "A dispute has gone."
        return
    name = " v ".join(before.players[player].name for player in seats(old))
    if old.disputed_by_id and not (new and new.disputed_by_id):
        assert _said(write, f"dispute of {name}"), f"The dispute of fixture {old.pk} went unseen."
    if new is None and (old.result or old.double_forfeit or any(game.played for game in old.games)):
        assert _said(write, name, "is deleted"), f"The score of fixture {old.pk} went unseen."


def _assert_moves_shown(holder, before, now, write):
    old, new = before.shown[holder], now.shown[holder]
    renamed = {write.merges.get(player, player): row for player, row in old.items()}
    if len(renamed) == len(old) and renamed == new:
        return
    title = str(holder) if isinstance(holder, Event) else f"season {holder}"
    for player in {*old, *new}:
        if old.get(player) != new.get(player):
            name = (before.players.get(player) or now.players[player]).name
            assert _said(write, f"In {title}, {name}"), f"{name} moved unseen in {title}."
    if {p for p, row in old.items() if row.rank == 1} != {p for p, row in new.items() if row.rank == 1}:
        assert _said(write, f"The champion of {title}"), f"The champion of {title} changed unseen."


def _said(write, *parts):
    return any(all(part in note for part in parts) for note in write.shown)
