"""How long an event of bots will take: from the bots' trials at first, then from its own blocks."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import fmean

from django.conf import settings
from django.db.models import Sum
from django.utils import timezone

from bots.competitions import block_queue
from bots.competitions.entries import Lineup
from bots.models import Block, Bot, Duel
from jobs.models import Queue, Worker
from league.draw import rounds
from league.draw.formats import FORMATS, get_format
from league.models import Event, League
from league.models.formats import FORMAT_SPECS
from upcard_kit.arena.blocks import split
from upcard_kit.house import HOUSE_BOTS

REFEREE_SECONDS_A_GAME = 0.015
START_SECONDS = {"house": 0.0, "java": 0.4, "eaai": 0.6}
USUAL_START_SECONDS = 0.1
SIZES = {
    Event.Format.ROUND_ROBIN: (1000, 200, 100, 50, 20, 10),
    Event.Format.SWISS: (1000, 100, 20),
    Event.Format.DOUBLE_KNOCKOUT: (1000, 100),
    Event.Format.KNOCKOUT: (1000, 100),
}
BEST_FIRST = [
    *((Event.Format.ROUND_ROBIN, games) for games in (200, 100, 50, 20)),
    (Event.Format.SWISS, 100),
    (Event.Format.ROUND_ROBIN, 10),
    (Event.Format.SWISS, 20),
]
"""The plans that are recommended. A knockout does not rank those whom it puts out."""


@dataclass(frozen=True)
class Size:
    format: Event.Format
    games_a_match: int
    games: int
    duration: timedelta

    @property
    def choice(self) -> str:
        return f"{self.format} {self.games_a_match}"


def _block_count(games: int, seconds_a_game: float) -> int:
    """How many workers one match can keep busy."""
    return sum(len(block_queue.sizes(len(part), seconds_a_game)) for part in split(games))


class Field:
    """The bots that would play if an event began now."""

    def __init__(self, league: League, yardsticks: Collection[Bot] = ()) -> None:
        lineup = Lineup(league)
        versions = list(lineup.versions.values())
        self.count = len({*lineup.versions, *lineup.awaited})
        self.unchecked = len(lineup.awaited)
        self._a_game = fmean([version.seconds_a_game or 0 for version in versions] or [0])
        self._a_start = fmean([START_SECONDS.get(version.runtime, USUAL_START_SECONDS) for version in versions] or [0])
        self.yardstick_matches = (self.count - sum(version.bot.house for version in versions)) * len(yardsticks)
        self._a_yardstick_game = fmean([HOUSE_BOTS[bot.name].seconds_a_game for bot in yardsticks] or [0])

    def seconds_a_match(self, games: int) -> float:
        return 2 * self._seconds_a_side(games) + games * REFEREE_SECONDS_A_GAME

    def _seconds_a_side(self, games: int) -> float:
        return games * self._a_game + 2 * self._a_start * -(-games // 100)

    def _yardstick_seconds(self, games: int) -> float:
        a_match = self._seconds_a_side(games) + games * (self._a_yardstick_game + REFEREE_SECONDS_A_GAME)
        return self.yardstick_matches * a_match

    def sizes(self) -> list[Size]:
        found, cores = [], Worker.objects.slots(Queue.Name.MATCHES)
        for format, lengths in SIZES.items():
            if self.count > FORMAT_SPECS[format].most_players:
                continue
            for games in lengths:
                matches = FORMATS[format].match_count(self.count)
                blocks = _block_count(games, 2 * self._a_game)
                seconds = matches * self.seconds_a_match(games) / min(cores, blocks * max(self.count // 2, 1))
                seconds += self._yardstick_seconds(games) / min(cores, blocks * max(self.yardstick_matches, 1))
                found.append(
                    Size(format, games, (matches + self.yardstick_matches) * games, timedelta(seconds=seconds))
                )
        most, longest = settings.UPCARD_MAX_QUEUED_GAMES, settings.UPCARD_MAX_MATCH_GAMES
        return [size for size in found if size.games <= most and size.games_a_match <= longest]


def recommended(sizes: Collection[Size], time: timedelta) -> Size | None:
    """The plan that ranks best and leaves a quarter of the time spare, or else the quickest."""
    in_time = {(size.format, size.games_a_match): size for size in sizes if size.duration <= 0.75 * time}
    best = next((in_time[plan] for plan in BEST_FIRST if plan in in_time), None)
    return best or min(sizes, key=lambda size: size.duration, default=None)


@dataclass(frozen=True)
class Progress:
    played: int
    games: int
    finish: datetime


def progress(event: Event) -> Progress:
    bots = len(rounds.field(event))
    duels = event.duels.all()
    played = duels.aggregate(games=Sum("match__game_count"))["games"] or 0
    matches = get_format(event).match_count(bots, event) + duels.filter(kind=Duel.Kind.YARDSTICK).count()
    games = max(played, matches * event.length_count)
    spent = Block.objects.filter(duel__event=event, done=True).aggregate(seconds=Sum("seconds"))["seconds"]
    a_game = spent / played if played and spent else Field(event.league).seconds_a_match(100) / 100
    blocks = max(bots // 2, 1) * _block_count(event.length_count, a_game)
    left = (games - played) * a_game / min(Worker.objects.slots(Queue.Name.MATCHES), blocks)
    return Progress(played, games, timezone.now() + timedelta(seconds=left))
