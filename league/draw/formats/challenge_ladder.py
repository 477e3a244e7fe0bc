"""People challenge each other when they like. No place is stored, so a correction replays them all."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import date, timedelta

from django.core.exceptions import ValidationError
from django.db.models import Max
from django.utils import dateformat, timezone

from games.models import Match
from league.draw.algorithms.challenge_ladder import Drop, Win, replay
from league.draw.formats.without_rounds import OpenPlay
from league.models import Event, Player
from league.standings.arrangements import Arrangement


class ChallengeLadder(OpenPlay):
    heading = "Ladder"
    explanation = "league/formats/explain_ladder.html"

    def arrangement(self, event: Event) -> Arrangement:
        entries = list(event.entries.values_list("player", "drops"))
        drops = [
            (date.fromisoformat(day), matches_before + 0.5, Drop(player))
            for player, own in entries
            for day, matches_before in own
        ]
        steps: list[tuple[date, float, Win | Drop]] = [*_wins(event), *drops]
        ladder = replay(step for _, _, step in sorted(steps, key=lambda each: each[:2]))
        places = {player: (place,) for place, player in enumerate(ladder)}
        unranked = {
            player: "off the ladder until their next win" if own else "no win yet"
            for player, own in entries
            if player not in places
        }
        return Arrangement(places=places, unranked=unranked)

    def check_meeting(self, event: Event, home: Player, away: Player) -> None:
        if not event.rematch_days:
            return
        met = event.fixtures.of(home).of(away).exclude(match__ending=Match.Ending.VOID)
        last = met.aggregate(day=Max("match__played_on"))["day"]
        if last and (timezone.localdate() - last).days < event.rematch_days:
            again = last + timedelta(days=event.rematch_days)
            raise ValidationError(
                f"{home} and {away} played on {dateformat.format(last, 'j F')}. "
                f"On this ladder they can meet again on {dateformat.format(again, 'j F')}.",
                code="too_soon",
            )

    def follow_leaving(self, event: Event, players: Collection[int]) -> None:
        today = timezone.localdate()
        drop = [today.isoformat(), event.fixtures.filter(match__played_on=today).count()]
        for pk, drops in event.entries.filter(player__in=players).values_list("pk", "drops"):
            event.entries.filter(pk=pk).update(drops=drops if drop in drops else [*drops, drop])

    def idle(self, event: Event) -> list[Player]:
        if not event.idle_days or event.finished:
            return []
        lately = event.fixtures.filter(match__played_on__gt=timezone.localdate() - timedelta(days=event.idle_days))
        lately = lately.exclude(match__ending=Match.Ending.VOID)
        placed = event.league.players.filter(pk__in=self.arrangement(event).places or ())
        here = placed.filter(entries__event=event, entries__withdrawn=False)
        return list(here.exclude(pk__in=lately.values("home")).exclude(pk__in=lately.values("away")))


def _wins(event: Event) -> Iterator[tuple[date, int, Win]]:
    """Each with its day, and its match's number among those of that day."""
    so_far: Counter[date] = Counter()
    begun = event.fixtures.filter(match__played_on__isnull=False).order_by("pk")
    for day, *players, winner in begun.values_list("match__played_on", "home", "away", "match__winner"):
        assert day is not None
        so_far[day] += 1
        if winner is not None:
            yield day, so_far[day], Win(players[winner], players[1 - winner])
