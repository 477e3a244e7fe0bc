"""Finding an opponent in open play or on a ladder: challenges, who is free to play, and taking a match back."""

from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Min, Q
from django.utils import dateformat, timezone

from core.ratelimit import RateLimit
from league import notices
from league.draw import entries, fixtures, manual_pairings
from league.models import Availability, Challenge, Entry, Event, Fixture, Player
from league.validators import lock_event, lock_unfinished

State = Challenge.State

FREE_FOR = timedelta(hours=1)
MOST_OPEN = 10
CHALLENGES = RateLimit("challenges from one player", 50, 24 * 3600)


@transaction.atomic
def challenge(event: Event, challenger: Player, opponent: Player) -> Challenge:
    """Offer a match. Asking twice changes nothing, and to challenge your own challenger is to accept."""
    lock_unfinished(event)
    if not event.format_spec.players_start_matches or event.partners:
        raise ValidationError(
            f"{event} has no challenges. They are for open play and ladders, one against one.", code="no_challenges"
        )
    if event.upcoming:
        raise ValidationError(f"{event} is not open for play until {event.when}.", code="not_begun")
    manual_pairings.check_opponents(event, challenger, opponent)
    _check_present(challenger, opponent)
    if earlier := event.challenges.pending().between(challenger, opponent).for_display().first():
        if earlier.opponent == challenger:
            accept(earlier)
        return earlier
    if event.fixtures.in_play().involving(challenger).involving(opponent).exists():
        raise ValidationError(f"{challenger} and {opponent} already have a match to play.", code="already_paired")
    if Challenge.objects.pending().filter(challenger=challenger).count() >= MOST_OPEN:
        raise ValidationError(f"{challenger} has {MOST_OPEN} challenges waiting. Withdraw one first.", code="too_many")
    CHALLENGES.spend(challenger.pk)
    until = timezone.now() + timedelta(days=event.format_spec.challenge_days)
    lapses = dateformat.format(until.astimezone(event.league.zone), "l j F, H:i T")
    text = f"Accept or decline on your own page. The challenge lapses on {lapses}."
    _tell(event, opponent, f"{challenger} challenges you in {event}", text, expires_at=until)
    return event.challenges.create(challenger=challenger, opponent=opponent, expires_at=until)


@transaction.atomic
def accept(challenge: Challenge) -> None:
    """Make the match, if the event's limits still allow it."""
    if _lock_for_answer(challenge, State.ACCEPTED):
        event = challenge.event
        fixture = manual_pairings.start_match(event, challenge.challenger, challenge.opponent)
        challenge.match_id = fixture.match_id
        _close(challenge, State.ACCEPTED)
        _tell(event, challenge.challenger, f"{challenge.opponent} has accepted your challenge in {event}")


@transaction.atomic
def decline(challenge: Challenge) -> None:
    if _lock_for_answer(challenge, State.DECLINED):
        _close(challenge, State.DECLINED)
        event = challenge.event
        _tell(event, challenge.challenger, f"{challenge.opponent} has declined your challenge in {event}")


@transaction.atomic
def withdraw(challenge: Challenge) -> None:
    if _lock_for_answer(challenge, State.WITHDRAWN):
        _close(challenge, State.WITHDRAWN)
        event = challenge.event
        _tell(event, challenge.opponent, f"{challenge.challenger} has withdrawn their challenge in {event}")


def _lock_for_answer(challenge: Challenge, answer: str) -> bool:
    """Reload the challenge. Return False if it has had this answer already, and refuse if it can take none."""
    name, event = str(challenge), challenge.event
    lock_event(event)
    try:
        challenge.refresh_from_db()
    except Challenge.DoesNotExist:
        raise ValidationError(f"{name} has just been deleted.", code="deleted") from None
    challenge.event = event
    if challenge.state == answer:
        return False
    if not event.challenges.pending().filter(pk=challenge.pk).exists():
        ended = "lapsed" if challenge.state in (State.OPEN, State.LAPSED) else f"been {challenge.state}"
        raise ValidationError(f"{name} has {ended}.", code="challenge_closed")
    return True


def _close(challenge: Challenge, state: str) -> None:
    challenge.state = state
    challenge.save(update_fields=["state", "match"])


def lapse_due(league: int) -> datetime | None:
    """Record the lapse of the league's challenges that can no longer be answered, and return when the next is due."""
    unanswered = Challenge.objects.filter(event__season__league=league, state=State.OPEN)
    if not unanswered.exists():
        return None
    due = unanswered.exclude(pk__in=unanswered.pending()).for_display()
    if first := due.first():
        with transaction.atomic():
            first.event.league.lock()
            for each in due:
                _close(each, State.LAPSED)
                if not each.event.finished:  # Its result is news enough.
                    _tell(each.event, each.challenger, f"Your challenge to {each.opponent} in {each.event} has lapsed")
    next_due: datetime | None = unanswered.aggregate(first=Min("expires_at"))["first"]
    return next_due


def why_it_stays(fixture: Fixture) -> str:
    """Say why its players cannot take a match back, or return an empty string if they can."""
    match = fixture.match
    if match is None or fixture.round_id or not fixture.event.format_spec.players_start_matches:
        return f"{fixture} was paired by the organiser, and only they can change that."
    if match.refereed:
        return f"The cards of {fixture} have been dealt, so it cannot be taken back."
    if match.over or fixtures.has_result(fixture):
        return f"{fixture} has a score or a result, so it cannot be taken back. Ask the organiser to void it."
    if fixture.disputed_by_id or fixture.league.kept_hands.waiting().filter(match=match).exists():
        return f"The organiser has something to settle in {fixture} first."
    return ""


@transaction.atomic
def take_back(fixture: Fixture, by: Player | None = None) -> None:
    """Delete a match that has no score, and tell its players, except for `by`. Asking twice changes nothing."""
    lock_event(event := fixture.event)
    if (current := event.fixtures.filter(pk=fixture.pk).for_display().first()) is None:
        return
    if problem := why_it_stays(current):
        raise ValidationError(problem, code="cannot_take_back")
    manual_pairings.unpair(current)
    if not (event.finished or event.partners):
        entries.change_field(event, leaving=[each for each in current.players if _came_only_for_it(event, each)])
    for side, other in (current.players, current.players[::-1]):
        if side != by:
            _tell(event, side, f"Your match against {other} in {event} has been taken back")


def _came_only_for_it(event: Event, player: Player) -> bool:
    """Whether a match is all that entered the player, and they have none left."""
    entry = event.entries.filter(player=player, starting_place=None).values("pk")
    reason = Entry.history.filter(id__in=entry).values_list("history_change_reason", flat=True).first()
    return reason == manual_pairings.CAME_FOR_A_MATCH and not event.fixtures.involving(player).exists()


@transaction.atomic
def set_free(player: Player, free: bool) -> None:
    """Show the other members that a player is free to play for the next hour, or stop showing it."""
    league = player.league
    league.lock()
    if not free:
        Availability.objects.filter(player=player).delete()
        return
    if league.of_bots or player.is_pair:
        raise ValidationError(f"Only a person can be free to play, and {player} is not one.")
    _check_present(player)
    Availability.objects.update_or_create(player=player, defaults={"until": timezone.now() + FREE_FOR})


def merge(keep: Player, duplicate: Player) -> None:
    """Give `keep` the other's challenges, except any to themself or to someone with whom they have one open."""
    Challenge.objects.between(keep, duplicate).delete()
    for own in Challenge.objects.pending().involving(keep):
        other = own.opponent_id if own.challenger_id == keep.pk else own.challenger_id
        same = Challenge.objects.filter(Q(challenger=other) | Q(opponent=other), event=own.event_id, state=State.OPEN)
        same.involving(duplicate).delete()
    for role in ("challenger", "opponent"):
        Challenge.objects.filter(**{role: duplicate}).update(**{role: keep})


def _check_present(*players: Player) -> None:
    for player in players:
        if not Player.objects.filter(pk=player.pk, active=True).exists():
            raise ValidationError(f"{player} has left {player.league}.", code="has_left")


def _tell(event: Event, player: Player, subject: str, text: str = "", *, expires_at: datetime | None = None) -> None:
    """With no path, the mail's link opens the player's own page."""
    notices.notify(event.league, [player], notices.Kind.CHALLENGE, subject, text, event=event, expires_at=expires_at)
