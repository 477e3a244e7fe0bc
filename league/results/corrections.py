"""Describe what a correction does to a match, and list the changes that have been made to one."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, zip_longest
from typing import Any

from django.template.defaultfilters import pluralize

from core.signals import answers
from games import scoresheet
from games.descriptions import hand_in_words
from games.models import Game, Hand, Match
from games.scoresheet import GameSheet
from league import signals
from league.models import Fixture
from league.results import previews, scopes, writes


def state(match: Match, table: int | None = None) -> str:
    """Return a hash that changes whenever the match's facts do. Given a table, it ignores the other table's hands."""
    games = list(match.games.values_list("number", "ending", "total_0", "total_1", "forfeited_by"))
    stored = Hand.objects.filter(game__match=match).defer("moves")
    hands = [(hand.pk, hand.facts) for hand in stored if table in (None, hand.table)]
    return hashlib.sha256(repr((match.ending, games, hands)).encode()).hexdigest()[:16]


def correction(fixture: Fixture, write: Callable[[], writes.Written], basis: object = None) -> previews.Change:
    """Wrap a write to one match, so that its preview says what becomes of each game."""

    def described() -> writes.Written:
        with writes.locked(fixture) as match:
            before, verdict = scoresheet.sheets(match), _verdict(fixture)
            written = write()
            assert fixture.match is not None
            stays = Fixture.objects.filter(pk=fixture.pk).exists()  # A bracket may have paired its table again.
            notes = list(_games(before, scoresheet.sheets(fixture.match))) if stays else []
            if (now := _verdict(fixture)) != verdict:
                notes += [f"The match was {verdict}. It is now {now}.", *_later_rounds(fixture)]
            return writes.Written([*notes, *written.followed])

    return previews.Change(described, scopes.of_correction(fixture), subject=fixture.pk, basis=basis)


def apply(fixture: Fixture, write: Callable[[], writes.Written]) -> list[str]:
    """Make a correction without asking, and describe its effects."""
    return previews.apply(correction(fixture, write)).notes


def preview(fixture: Fixture, write: Callable[[], writes.Written]) -> list[str]:
    """Describe the effects of a correction, and save nothing."""
    notes = previews.preview(correction(fixture, write)).notes
    fixture.refresh_from_db()
    return notes


def _verdict(fixture: Fixture) -> str:
    match = fixture.match
    if match is None or not match.over:
        return "in play"
    if fixture.double_forfeit:
        return "forfeited by both"
    return "void" if match.void else f"won by {fixture.winner}" if fixture.winner else "drawn"


def _games(before: list[GameSheet], after: list[GameSheet]) -> Iterator[str]:
    finals = ([final for sheet in sheets for final in sheet.finals] for sheets in (before, after))
    for number, ((old, was_over), (new, over)) in enumerate(zip_longest(*finals, fillvalue=((0, 0), False)), start=1):
        if new != old:
            yield f"Game {number} goes from {old[0]}–{old[1]} to {new[0]}–{new[1]}."
        if was_over and not over:
            advice = "" if before[0].game.match.refereed else " Play it out, or end it as it stands."
            yield f"Game {number} is no longer over.{advice}"
        elif over and not was_over:
            yield f"Game {number} is now over."
    for index, sheet in enumerate(after):
        yield from _what_counts(before[index] if index < len(before) else None, sheet)


def _what_counts(before: GameSheet | None, after: GameSheet) -> Iterator[str]:
    game, was_stranded = after.game, len(before.stranded) if before else 0
    if (more := len(after.stranded) - was_stranded) > 0:
        what = "The match" if after.score.columns else f"Game {game.number}"
        sooner = f"{what} now ends sooner, with hand {game.hand_count}. " if after.rows else ""
        yield f"{sooner}{more} {pluralize(more, 'hand stays,hands stay')} on record without counting."
    elif more < 0:
        yield f"{-more} {pluralize(-more, 'hand,hands')} of game {game.number} that did not count now will."
    if before and before.counts != after.counts:
        yield f"Game {game.number} {'counts again' if after.counts else 'stays on record, but no longer counts'}."


def _later_rounds(fixture: Fixture) -> list[str]:
    if not fixture.round or not fixture.event.format_spec.pairs_on_standings:
        return []
    later = fixture.event.rounds.filter(number__gt=fixture.round.number).exists()
    return ["Later rounds keep their pairings."] if later else []


@dataclass(frozen=True)
class Change:
    when: datetime
    who: str
    what: str


def history(fixture: Fixture) -> list[Change]:
    """List who changed what in a match, the newest first."""
    match, names = fixture.match, fixture.players
    assert match is not None
    numbers = dict(match.games.values_list("pk", "number"))
    changes: list[Change] = []
    last: dict[int, str] = {}

    def note(record: Any, what: str) -> None:
        changes.append(
            Change(record.history_date, str(record.history_user or record.history_change_reason or "Upcard"), what)
        )

    for record in Hand.history.filter(game_id__in=numbers).select_related("history_user").order_by("history_id"):
        words = hand_in_words(Hand.facts.fget(record), match.rules, names)  # type: ignore[attr-defined]
        verb = {"+": "entered", "~": "changed", "-": "deleted"}[record.history_type]
        was = f" It was: {last[record.id]}." if record.history_type == "~" and record.id in last else ""
        where = f"Table {record.get_table_display()}" if match.partnership else f"Game {numbers[record.game_id]}"
        note(record, f"{where}, hand {record.number} {verb}: {words}.{was}")
        last[record.id] = words
    endings: dict[int, str] = {}
    for record in Game.history.filter(match_id=match.pk).select_related("history_user").order_by("history_id"):
        ending = {
            "": "goes by its hands again",
            Game.Ending.TIME: "was ended as it stood",
            Game.Ending.FORFEIT: f"was forfeited by {names[record.forfeited_by or 0]}",
            Game.Ending.TOTALS: f"was given the final scores {record.total_0}–{record.total_1}",
        }[record.ending]
        if (record.ending or record.id in endings) and endings.get(record.id) != ending:
            endings[record.id] = ending
            note(record, f"Game {record.number} {ending}.")
    for record in Match.history.filter(id=match.pk, history_type="~").select_related("history_user"):
        note(record, f"The match was {f'marked {record.get_ending_display()}' if record.ending else 'opened again'}.")
    reasons: list[str] = []
    both = False
    for record in Fixture.history.filter(id=fixture.pk).select_related("history_user").order_by("history_id"):
        if record.double_forfeit != both:
            both = record.double_forfeit
            note(record, "Both players forfeited." if both else "The double forfeit was taken back.")
        now = [record.dispute, record.other_dispute][: bool(record.disputed_by_id) + record.also_disputed]
        if len(now) < len(reasons):
            note(record, "One dispute was withdrawn." if now else "The dispute was settled.")
        else:
            for old, new in zip_longest(reasons, now):
                if new != old:
                    note(record, f"Disputed: “{new}”")
        reasons = now
    changes += chain(*answers(signals.history_wanted, Fixture, fixture=fixture))
    return sorted(changes, key=lambda change: change.when, reverse=True)
