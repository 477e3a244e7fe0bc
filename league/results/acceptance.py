"""Accept or decline kept hands. Accepting puts them on their match's sheet, whatever has ended it meanwhile."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max
from django.template.defaultfilters import pluralize
from django.utils import timezone

from accounts.models import User
from games import actions
from games.descriptions import hand_in_words
from games.models import Game, Hand, Match
from league.draw import manual_pairings
from league.models import Event, Fixture, KeptHands, Round
from league.results import corrections, disputes, kept_hands, pad_sync, previews, scopes, writes
from league.results.hand_comparison import Placement, UnsentHand
from league.results.pad_sync import Merged
from upcard_kit.gin.scoring import HandFacts

NO_PLACE = "{} has been deleted, so these hands have no match. If they count, enter them in another, and decline these."


def accept(kept: KeptHands, *, by: User) -> previews.Change:
    """The change that accepts the hands, for `previews` to try or to make."""
    own = _own_fixture(kept)
    warnings = [] if own else ["Their own match is gone."]
    return previews.Change(partial(_accept, kept, by), scope(kept), warnings, own.pk if own else None, kept.version)


def decline(kept: KeptHands, *, by: User, seen: str | None = None) -> previews.Change:
    """The change that leaves the result as it is. The hands stay on record, and can still be accepted.

    `seen` is their `version` as the organiser read them.
    """
    return previews.Change(partial(_decline, kept, seen or kept.version, by), scopes.Scope())


def scope(kept: KeptHands) -> scopes.Scope:
    if own := _own_fixture(kept):
        return scopes.of_fixture(own)
    return scopes.of_event(kept.event) if kept.event else scopes.of_tables(kept.league)


def _own_fixture(kept: KeptHands) -> Fixture | None:
    return Fixture.objects.filter(match=kept.match_id or 0).for_display().first()


def _reread(shown: KeptHands, version: str) -> KeptHands:
    """Take the league's lock, and return the row if it is still as the organiser saw it."""
    shown.league.lock()
    kept = KeptHands.objects.filter(pk=shown.pk).for_display().first()
    if kept and kept.status == KeptHands.Status.ACCEPTED:
        raise ValidationError("Those hands have been accepted. To change them, correct the match.", code="accepted")
    if kept is None or (kept.version, kept.match_id) != (version, shown.match_id):
        raise ValidationError("Those hands or their match have just changed. Look at them again.", code="changed")
    return kept


def _settle(kept: KeptHands, status: KeptHands.Status, by: User) -> None:
    kept.status, kept.settled_at, kept.settled_by = status, timezone.now(), by
    kept.save(update_fields=["status", "settled_at", "settled_by", "match"])


@transaction.atomic
def _decline(shown: KeptHands, version: str, by: User) -> writes.Written:
    if (kept := _reread(shown, version)).waiting:
        _settle(kept, KeptHands.Status.DECLINED, by)
    return writes.Written(["The result stays as it is."])


@transaction.atomic
def _accept(shown: KeptHands, by: User) -> writes.Written:
    kept = _reread(shown, shown.version)
    fixture, notes = _fixture(kept)
    assert fixture.match is not None
    if fixture.match.refereed:
        raise ValidationError("The match has been played online instead, so it takes no hands.", code="refereed")
    kept.match = fixture.match
    _settle(kept, KeptHands.Status.ACCEPTED, by)

    def change(match: Match) -> None:
        notes.extend(_enter(kept, fixture, match, by))

    written = corrections.correction(fixture, partial(writes.overrule, fixture, change, by=by)).write()
    assert isinstance(written, writes.Written)
    return writes.Written([*notes, *written.followed])


def _fixture(kept: KeptHands) -> tuple[Fixture, list[str]]:
    """The hands' own match. If that is gone, the one that took its place, or else a new one."""
    if own := _own_fixture(kept):
        return own, []
    event = Event.objects.select_related("season__league").filter(pk=kept.event_id or 0).first()
    if not (event and kept.home and kept.away):
        raise ValidationError(NO_PLACE.format("A player" if event else "The event"), code="deleted")
    home, away = kept.home, kept.away
    met = event.fixtures.involving(home).involving(away).exclude(away=None).released().for_display()
    other_pads = kept.league.kept_hands.filter(sent_to=kept.sent_to, status=KeptHands.Status.ACCEPTED)
    round = event.rounds.exclude(status=Round.Status.SCHEDULED).filter(number=kept.round_number or 0).first()
    if found := (
        met.filter(match__in=other_pads.values("match")).first()
        or (met.filter(round=round).first() if round else None)
        or met.filter(round=None).in_play().first()
    ):
        return found, [f"They go to {found}{f' in round {found.round.number}' if found.round else ''}."]
    seats = event.fixtures.filter(round=round).exclude(away=None).involving_any([home.pk, away.pk])
    if round and not (event.finished or seats.exists()):
        return manual_pairings.pair(round, home, away), [f"{home} v {away} is paired in round {round.number}."]
    where = f"{event}, outside its rounds" if event.has_rounds else event
    return manual_pairings.add_match(event, home, away), [f"{home} v {away} is added to {where}."]


def _enter(kept: KeptHands, fixture: Fixture, match: Match, by: User) -> list[str]:
    """Put the hands on the sheet, and say what became of each."""
    unsent, sheet = _unsent(kept, fixture, match), disputes.hands_of(match, kept.table)
    placements = _placements(kept, match, sheet, unsent)
    undone = next((hand for hand in sheet if hand.pk == kept.takes_back_id), None)
    notes = list(_describe(fixture, match, sheet, unsent, placements, undone))
    merged = Merged.of(sheet, unsent, placements, kept.table)
    if undone:
        merged.leave_out(undone)
    if undone or merged.first_change is not None:
        must_end = match.over and (
            bool(match.ending) or match.games.exclude(ending="").exists() or fixture.event.finished
        )
        typed_at = {merged.positions[hand.key] - 1: hand.typed_at for hand in unsent if hand.key in merged.positions}
        lifted = _lift_endings(match, merged, typed_at, min(typed_at.values(), default=kept.received_at), by)
        if undone:
            actions.delete_hand(match, Hand.objects.get(pk=undone.pk), by)
        _arrange(match, merged, by)
        notes += _end_again(fixture, match, lifted, must_end, by)
    merged.store_receipts(match, unsent, kept.sender)
    return notes


def _arrange(match: Match, merged: Merged, by: User) -> None:
    if (start := merged.first_change) is None:
        return
    if match.over:  # Its own hands end it, and `arrange` adds to such a match only from one of them.
        start = min(start, max((at for at, hand in enumerate(merged.order) if hand.pk), default=start))
    actions.arrange(match, merged.order[start:], by, merged.corrected)


def _unsent(kept: KeptHands, fixture: Fixture, match: Match) -> list[UnsentHand]:
    """The hands as this match's pad would have sent them, which may seat the players the other way round."""

    def fitted(facts: HandFacts) -> HandFacts:
        if fixture.away_id == kept.home_id:
            knocker, winner = (None if seat is None else 1 - seat for seat in (facts.knocker, facts.winner))
            facts = facts._replace(knocker=knocker, winner=winner)
        return kept_hands.fit_to(facts, match.rules, kept.rules)

    return [UnsentHand(hand.key, fitted(hand.facts), hand.typed_at, seen=0) for hand in kept.hands]


def _placements(kept: KeptHands, match: Match, sheet: list[Hand], unsent: list[UnsentHand]) -> list[Placement]:
    """Where the player said that the hands belong, if the sheet is still as they saw it. Otherwise, the likeliest."""
    said = [Placement(*hand.placement) for hand in kept.hands if hand.placement]
    current = len(said) == len(unsent) and kept.answered_for == kept_hands.digest(sheet)
    if not unsent or (current and pad_sync.in_order(said, len(sheet))):
        return said
    return pad_sync.likeliest(match, sheet, unsent, sender=kept.sender, after=[kept.follows_id, kept.takes_back_id])


def _describe(
    fixture: Fixture,
    match: Match,
    sheet: list[Hand],
    unsent: list[UnsentHand],
    placements: list[Placement],
    undone: Hand | None,
) -> Iterator[str]:
    words = partial(hand_in_words, rules=match.rules, names=fixture.players)
    if undone:
        yield f"“{words(undone.facts)}” is taken off the sheet."
    if new := sum(placement.how == "before" for placement in placements):
        yield f"{new} {pluralize(new, 'hand goes,hands go')} on the sheet."
    for hand, (how, index) in zip(unsent, placements, strict=True):
        if how == "mine":
            yield f"“{words(hand.facts)}” replaces “{words(sheet[index].facts)}”."
        elif how == "same":
            differs = "" if hand.facts == sheet[index].facts else f", as “{words(sheet[index].facts)}”"
            yield f"“{words(hand.facts)}” is on the sheet already{differs}, and counts once."


def _lift_endings(match: Match, merged: Merged, typed_at: dict[int, datetime], since: datetime, by: User) -> list[Game]:
    """Take back the rulings that were made for want of these hands, and return those games as they were.

    A game that has been played on from keeps its ruling, and takes the hands that were typed before it.
    `typed_at` is by place in the merged list.
    """
    ruled = list(match.games.exclude(ending=""))
    history = Game.history.filter(id__in=[game.pk for game in ruled]).values_list("id").order_by()
    ruled_at: dict[int, datetime] = dict(history.annotate(Max("history_date")))
    last_played = max((hand.game.number for hand in merged.order if hand.pk), default=0)
    recent = [game for game in ruled if game.pk in ruled_at and ruled_at[game.pk] > since]
    for game in (game for game in recent if game.number < last_played):
        _add_to_settled(match, game, merged, [at for at, time in typed_at.items() if time < ruled_at[game.pk]], by)
    actions.reopen_match(match, by)
    lifted = [game for game in recent if game.number >= last_played]
    if not lifted and match.over:  # They were typed in after the ruling.
        lifted = [game for game in ruled if game.number >= last_played]
    for game in Game.objects.filter(pk__in=[game.pk for game in lifted]).order_by("-number"):
        actions.resume_game(match, game, by)
    return lifted


def _add_to_settled(match: Match, game: Game, merged: Merged, places: Sequence[int], by: User) -> None:
    for at in places:
        if (hand := merged.order[at]).pk is None:
            later = game.hands.filter(pk__in=[each.pk for each in merged.order[at:] if each.pk]).first()
            merged.order[at] = actions.insert_hand(match, game, later and later.number, hand.facts, by, hand.table)


def _end_again(fixture: Fixture, match: Match, lifted: list[Game], must_end: bool, by: User) -> Iterator[str]:
    """Where the hands leave a game or the match unfinished, its ruling holds. But a void gives way to a stop."""
    finished_by_hands = match.over
    for was in lifted:
        if match.over:
            break
        game = actions.next_game(match)
        if was.forfeited_by is not None:
            actions.forfeit_match(match, was.forfeited_by, by)
            yield "The hands do not finish the match, so the forfeit stands."
        elif game.number == was.number and was.total_0 is not None and was.total_1 is not None:
            actions.set_totals(match, game, (was.total_0, was.total_1), by, was.stated_winner)
            yield f"The hands do not finish game {was.number}, so its final scores stand."
        elif game.number == was.number:
            actions.stop_game(match, by)
            yield f"The hands do not finish game {was.number}, so it ends as it stands."
    if fixture.double_forfeit and not finished_by_hands:
        actions.void_match(match, by)
        yield "The hands do not finish the match, so the double forfeit stands."
    elif must_end and not match.over:
        (actions.stop_match if match.scored else actions.void_match)(match, by)
        yield "The hands do not finish the match, so it ends as it stands."
