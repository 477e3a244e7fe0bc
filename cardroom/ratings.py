"""Where a person stands among bots: the rating that best explains their games, with each bot's held as it is."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from django.db.models import Count, QuerySet, Sum

from accounts.models import User
from bots.models import Rung, Version
from cardroom.models import BotGame, BotSeat, Table
from league.models import Event
from upcard_kit.arena.ranking import rate_against

HOUSE_RATINGS = {"random": 148, "simple": 1385, "patient": 1469, "shark": 1681, "orca": 1745}
"""docs/house-bots.md says how they were measured. A house bot that is not here is rated on ladders only."""
PRIOR_DEVIATION = 350
MOST_LADDERS = 10


class Place(NamedTuple):
    name: str
    rating: float
    is_you: bool = False


class Standing(NamedTuple):
    ladder: Event | None
    """None among the house bots."""
    rating: float
    margin: float
    games: int
    places: list[Place]


def record(table: Table) -> None:
    """Count a table that has ended, if it is rated and the person made a move.

    Against a bot that lost its memory only a loss can count, and only if the person's own delay had it restarted.
    Otherwise whoever was losing could keep their rating by waiting.
    """
    user = table.sitters[0].user
    if not (user and table.rated and "0" in table.answered) or table.ending == Table.Ending.CALLED_OFF:
        return
    score = 0.5 if table.winner is None else 1 - table.winner
    if (bot := bot_that_forgot(table)) is None or (bot.kept_waiting and score == 0):
        assert table.version_id is not None
        BotGame.objects.create(user=user, version_id=table.version_id, score=score)


def bot_that_forgot(table: Table) -> BotSeat | None:
    return BotSeat.objects.filter(table=table, forgot=True).only("kept_waiting").first() if table.hosted else None


def standings(user: User, events: QuerySet[Event]) -> Iterator[Standing]:
    """Among the house bots, and on each of these events' ladders that has a bot which they have played."""
    totals = user.bot_games.order_by().values_list("version").annotate(Count("pk"), Sum("score"))
    records = {version: (games, won) for version, games, won in totals}
    house = Version.objects.filter(bot__house=True, bot__name__in=HOUSE_RATINGS).values_list("pk", "bot__name")
    fields = [(None, {pk: Place(name.capitalize(), HOUSE_RATINGS[name]) for pk, name in house})]
    rungs = Rung.objects.filter(games__gt=0).select_related("player")
    ladders = events.filter(pk__in=rungs.filter(version__in=records).values("event"))[:MOST_LADDERS]
    on_ladders = [
        (ladder, {rung.version_id: Place(rung.player.name, rung.rating) for rung in rungs.filter(event=ladder)})
        for ladder in ladders
    ]
    for ladder, field in [*fields, *on_ladders]:
        if records.keys() & field.keys():
            yield _standing(ladder, field, records)


def _standing(ladder: Event | None, field: Mapping[int, Place], records: Mapping[int, tuple[int, float]]) -> Standing:
    met = [(field[version].rating, *record) for version, record in records.items() if version in field]
    rating, _, high = rate_against(met, PRIOR_DEVIATION)
    places = sorted([*field.values(), Place("You", rating, is_you=True)], key=lambda place: -place.rating)
    return Standing(ladder, rating, high - rating, sum(games for _, games, _ in met), places)
