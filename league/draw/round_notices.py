"""Tell the players of an online round whom they play. With real cards they are in the room, and can see."""

from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from league import notices, online
from league.models import Event, Fixture, Player, Round
from league.models.fixtures import FixtureQuerySet

NEWS_FOR = timedelta(hours=12)
_CHANGED = "The pairings have been changed."


def send(event: Event, round: Round) -> None:
    if _is_online(event):
        _notify(event, _pairings(event, round, round.fixtures.all()), key=f"round {round.pk}")


def send_reseated(event: Event, round: Round, fixtures: Iterable[Fixture]) -> None:
    """Tell the players of tables that have been paired since their round was opened."""
    if round.status != Round.Status.SCHEDULED and _is_online(event):
        new = round.fixtures.filter(pk__in=[fixture.pk for fixture in fixtures])
        words = _pairings(event, round, new)
        _notify(event, {side: own._replace(text=f"{_CHANGED} {own.text}".strip()) for side, own in words.items()})


def send_unseated(event: Event, round: Round, players: Iterable[Player]) -> None:
    """Tell players that the match of which they were told has been taken back."""
    if _is_online(event):
        words = notices.Words(f"{event}, round {round.number}: your match has been taken back", _CHANGED)
        _notify(event, dict.fromkeys(players, words))


def _is_online(event: Event) -> bool:
    return not event.league.of_bots and bool(online.mode(event))


def _pairings(event: Event, round: Round, fixtures: FixtureQuerySet) -> dict[Player, notices.Words]:
    words = {}
    for fixture in fixtures.select_related("home", "away", "match"):
        if fixture.away is None and not fixture.absent:
            words[fixture.home] = notices.Words(f"{event}, round {round.number}: you have no match this round")
        elif fixture.away and fixture.match and not fixture.match.over:
            for side, other in ((fixture.home, fixture.away), (fixture.away, fixture.home)):
                subject = f"{event}, round {round.number}: you play {other}"
                text = f"Your match against {other} is ready. Sit down at your table to begin."
                words[side] = notices.Words(subject, text, fixture.get_absolute_url())
    return words


def _notify(event: Event, words: dict[Player, notices.Words], key: str = "") -> None:
    until = timezone.now() + NEWS_FOR
    notices.notify_each(event.league, words, notices.Kind.ROUND, event=event, key=key, expires_at=until)
