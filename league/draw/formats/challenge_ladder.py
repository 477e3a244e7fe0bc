"""People challenge each other when they like. Places are derived from the results, so a correction replays them.

A result's moment is the day on which its match first ended, and its number among that day's results. A drop has a
moment too, and comes just after the result that has the same one.
"""

from collections import Counter
from collections.abc import Collection
from datetime import date, timedelta

from django.core.exceptions import ValidationError
from django.db.models import BooleanField, ExpressionWrapper, Max, Q
from django.db.models.functions import Coalesce
from django.utils import dateformat

from games.models import Match
from league.draw import lineup
from league.draw.algorithms.challenge_ladder import Drop, Win, replay
from league.draw.formats.base import Format
from league.models import Event, Fixture, LadderOrder, Player
from league.tiebreaks import Arrangement

#: A match that is voided before any game is over may yet be resumed, and played to its end.
_ENDED = Q(match__over=True) & (~Q(match__ending=Match.Ending.VOID) | Q(match__game_count__gt=0))
_LAST_PLAYED = Coalesce("ended_on", "match__played_on")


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
        if changed is None:
            _number_imported(event)
        elif _number_if_just_ended(changed) and _apply_latest(changed):
            return
        if event.fixtures.numbered().exists():
            _replayed(event).save()
        else:
            LadderOrder.objects.filter(event=event).delete()

    def check_meeting(self, event: Event, home: Player, away: Player) -> None:
        if not event.rematch_days:
            return
        met = event.fixtures.involving(home).involving(away).exclude(match__ending=Match.Ending.VOID)
        last = met.aggregate(day=Max(_LAST_PLAYED))["day"]
        if last and (event.league.today() - last).days < event.rematch_days:
            again = last + timedelta(days=event.rematch_days)
            raise ValidationError(
                f"{home} and {away} played on {dateformat.format(last, 'j F')}. "
                f"On this ladder they can meet again on {dateformat.format(again, 'j F')}.",
                code="too_soon",
            )

    def on_withdrawal(self, event: Event, players: Collection[int]) -> None:
        today = event.league.today()
        drop = [today.isoformat(), _last_number(event, today)]
        for pk, drops in event.entries.filter(player__in=players).values_list("pk", "drops"):
            event.entries.filter(pk=pk).update(drops=drops if drop in drops else [*drops, drop])
        self.store_order(event)

    def idle(self, event: Event) -> list[Player]:
        if not event.idle_days or event.finished:
            return []
        since = event.league.today() - timedelta(days=event.idle_days)
        lately = event.fixtures.alias(day=_LAST_PLAYED).filter(day__gt=since).exclude(match__ending=Match.Ending.VOID)
        placed = event.league.players.filter(pk__in=self.arrangement(event).places or ())
        settled = placed.exclude(pk__in=event.entries.filter(placed_on__gt=since).values("player"))
        return list(settled.exclude(pk__in=lately.values("home")).exclude(pk__in=lately.values("away")))


def _drops(event: Event) -> list[tuple[date, int, Drop]]:
    dropped = event.entries.exclude(drops=[]).values_list("player", "drops")
    return [(date.fromisoformat(day), number, Drop(player)) for player, own in dropped for day, number in own]


def _last_number(event: Event, day: date) -> int:
    """Return the highest number that a result or a drop has on this day."""
    results = event.fixtures.filter(ended_on=day).aggregate(last=Max("ended_number", default=0))["last"]
    return max([results, *(number for when, number, _ in _drops(event) if when == day)])


def _number_if_just_ended(fixture: Fixture) -> bool:
    """Make a match that has ended for the first time today's latest result. Return whether it was such a match."""
    unnumbered = Fixture.objects.filter(_ENDED, pk=fixture.pk, ended_on=None)
    if not unnumbered.exists():
        return False
    today = fixture.league.today()
    fixture.ended_on, fixture.ended_number = today, _last_number(fixture.event, today) + 1
    unnumbered.update(ended_on=fixture.ended_on, ended_number=fixture.ended_number)
    return True


def _number_imported(event: Event) -> None:
    """Number the results whose file gave only their date. They follow that day's others, in the file's order.

    An unfinished match uses up a number too, because a drop in such a file counts the matches that had begun.
    """
    begun = event.fixtures.filter(ended_on=None, match__played_on__isnull=False)
    if not begun.filter(_ENDED).exists():
        return
    last = Counter(dict(event.fixtures.numbered().values_list("ended_on").annotate(Max("ended_number"))))
    rows = begun.order_by("pk").values_list("pk", "match__played_on", ExpressionWrapper(_ENDED, BooleanField()))
    numbered = []
    for pk, day, ended in rows:
        last[day] += 1
        if ended:
            numbered.append(Fixture(pk=pk, ended_on=day, ended_number=last[day]))
    Fixture.objects.bulk_update(numbered, ["ended_on", "ended_number"], batch_size=200)


def _replayed(event: Event) -> LadderOrder:
    """Compute the order from the starting order, and all of the event's results and drops."""
    results = event.fixtures.numbered().order_by("pk")
    steps: list[tuple[date, int, Win | Drop]] = [
        (day, number, (away, home) if winner else (home, away))
        for day, number, home, away, winner in results.values_list(
            "ended_on", "ended_number", "home", "away", "match__winner"
        )
        if day and number and winner is not None
    ]
    steps = sorted([*steps, *_drops(event)], key=lambda step: step[:2])  # It is stable, so drops follow results.
    players = replay((step for *_, step in steps), lineup.starting_order(event))
    return LadderOrder(event=event, players=players, last_day=steps[-1][0] if steps else date.min)


def _apply_latest(fixture: Fixture) -> bool:
    """Apply today's latest result to the stored order, unless that holds a later day's. Return whether it was."""
    order = LadderOrder.objects.filter(event=fixture.event, last_day__lte=fixture.ended_on).first()
    if not (order and fixture.winner and fixture.ended_on):
        return False
    loser = fixture.players[1 - fixture.seat_of(fixture.winner)]
    order.players, order.last_day = replay([(fixture.winner.pk, loser.pk)], order.players), fixture.ended_on
    order.save()
    return True
