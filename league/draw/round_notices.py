"""Tell the players of an online round whom they play. With real cards they are in the room, and can see."""

from datetime import timedelta

from django.utils import timezone

from league import notices, online
from league.models import Event, Round

NEWS_FOR = timedelta(hours=12)


def send(event: Event, round: Round) -> None:
    if event.league.of_bots or not online.mode(event):
        return
    words = {}
    for fixture in round.fixtures.select_related("home", "away", "match"):
        if fixture.away is None and not fixture.absent:
            words[fixture.home] = notices.Words(f"{event}, round {round.number}: you have no match this round")
        elif fixture.away and fixture.match and not fixture.match.over:
            for side, other in ((fixture.home, fixture.away), (fixture.away, fixture.home)):
                subject = f"{event}, round {round.number}: you play {other}"
                text = f"Your match against {other} is ready. Sit down at your table to begin."
                words[side] = notices.Words(subject, text, fixture.get_absolute_url())
    key, until = f"round {round.pk}", timezone.now() + NEWS_FOR
    notices.notify_each(event.league, words, notices.Kind.ROUND, event=event, key=key, expires_at=until)
