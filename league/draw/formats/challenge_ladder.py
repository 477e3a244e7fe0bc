"""People challenge each other when they like. Places are derived from the results, so a correction replays them."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection
from datetime import date, timedelta
from operator import itemgetter

from django.core.exceptions import ValidationError
from django.db.models import BooleanField, ExpressionWrapper, Max, Q
from django.utils import dateformat, timezone

from games.models import Match
from league.draw.algorithms.challenge_ladder import Drop, Win, replay
from league.draw.formats.base import Format
from league.models import Event, Fixture, LadderOrder, Player
from league.tiebreaks import Arrangement


class ChallengeLadder(Format):
    def arrangement(self, event: Event) -> Arrangement:
        order = LadderOrder.objects.filter(event=event).first() or _replayed(event)
        places = {player: (place,) for place, player in enumerate(order.players)}
        unranked = {
            player: "off the ladder until their next win" if dropped else "no win yet"
            for player, dropped in event.entries.values_list("player", ExpressionWrapper(~Q(drops=[]), BooleanField()))
            if player not in places
        }
        return Arrangement(places=places, unranked=unranked)

    def store_order(self, event: Event, changed: Fixture | None = None) -> None:
        order = LadderOrder.objects.filter(event=event).first()
        if not (order and changed and _apply_result(order, changed)):
            order = _replayed(event)
        if order.last_day:
            order.save()
        else:
            LadderOrder.objects.filter(event=event).delete()

    def on_match_started(self, fixture: Fixture, on: date) -> None:
        """Keep that day's drops in their place among its matches.

        A drop records how many of the day's matches came before it, and this match may have been made before one of
        those.
        """
        event, day = fixture.event, on.isoformat()
        dropped = event.entries.exclude(drops=[]).values_list("pk", "drops")
        if that_day := [(pk, drops) for pk, drops in dropped if day in map(itemgetter(0), drops)]:
            number = event.fixtures.filter(match__played_on=day, pk__lte=fixture.pk).count()
            for pk, drops in that_day:
                moved = [[when, after + (when == day and after >= number)] for when, after in drops]
                event.entries.filter(pk=pk).update(drops=moved)

    def check_meeting(self, event: Event, home: Player, away: Player) -> None:
        if not event.rematch_days:
            return
        met = event.fixtures.involving(home).involving(away).exclude(match__ending=Match.Ending.VOID)
        last = met.aggregate(day=Max("match__played_on"))["day"]
        if last and (timezone.localdate() - last).days < event.rematch_days:
            again = last + timedelta(days=event.rematch_days)
            raise ValidationError(
                f"{home} and {away} played on {dateformat.format(last, 'j F')}. "
                f"On this ladder they can meet again on {dateformat.format(again, 'j F')}.",
                code="too_soon",
            )

    def on_withdrawal(self, event: Event, players: Collection[int]) -> None:
        today = timezone.localdate()
        drop = [today.isoformat(), event.fixtures.filter(match__played_on=today).count()]
        for pk, drops in event.entries.filter(player__in=players).values_list("pk", "drops"):
            event.entries.filter(pk=pk).update(drops=drops if drop in drops else [*drops, drop])
        self.store_order(event)

    def idle(self, event: Event) -> list[Player]:
        if not event.idle_days or event.finished:
            return []
        lately = event.fixtures.filter(match__played_on__gt=timezone.localdate() - timedelta(days=event.idle_days))
        lately = lately.exclude(match__ending=Match.Ending.VOID)
        placed = event.league.players.filter(pk__in=self.arrangement(event).places or ())
        here = placed.filter(entries__event=event, entries__withdrawn=False)
        return list(here.exclude(pk__in=lately.values("home")).exclude(pk__in=lately.values("away")))


def _replayed(event: Event) -> LadderOrder:
    """Compute the order from all of the event's results and drops."""
    begun = event.fixtures.filter(match__played_on__isnull=False).order_by("match__played_on", "pk")
    rows = list(begun.values_list("home", "away", "match__winner", "pk"))
    steps: list[Win | Drop | None] = [
        None if winner is None else (away, home) if winner else (home, away) for home, away, winner, _ in rows
    ]
    order = LadderOrder(event=event)
    if last := next((pk for *_, winner, pk in reversed(rows) if winner is not None), None):
        order.last_day = begun.values_list("match__played_on", flat=True).get(pk=last) or date.min
        order.last_fixture = last
    dropped = event.entries.exclude(drops=[]).values_list("player", "drops")
    if drops := sorted((date.fromisoformat(day), after, player) for player, own in dropped for day, after in own):
        days = [day for day in begun.values_list("match__played_on", flat=True) if day]
        for day, after, player in reversed(drops):
            steps.insert(min(bisect_left(days, day) + after, bisect_right(days, day)), Drop(player))
        if drops[-1][0] >= (order.last_day or date.min):
            order.last_day, order.last_fixture = drops[-1][0], None
    order.players = replay(filter(None, steps))
    return order


def _apply_result(order: LadderOrder, fixture: Fixture) -> bool:
    """Apply one result to the stored order, if it is a win that comes after all the others. Return whether it was."""
    match = fixture.match
    if not (match and match.winner is not None and match.played_on):
        return False
    if (match.played_on, fixture.pk) <= (order.last_day, order.last_fixture or fixture.pk):
        return False
    winner, loser = fixture.players[match.winner], fixture.players[1 - match.winner]
    order.players = replay([(winner.pk, loser.pk)], order.players)
    order.last_day, order.last_fixture = match.played_on, fixture.pk
    return True
