"""Gather reviews across matches: a person's latest games, and a bot's losses."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest
from django.utils import timezone
from django.utils.functional import cached_property

from bots import access as bot_access
from bots.models import Version
from cardroom import access as table_access
from cardroom.models import PlayedHand
from games.models import Game
from league import access
from league.models import Fixture, Player
from reviews import decisions
from reviews.access import Played, Subject
from reviews.decisions import Moment
from reviews.figures import Figures
from reviews.models import Review

LATEST_GAMES = 30
MOST_LOSSES, LOSSES_AT_ONCE = 40, 20
POSITIONS = 10


class Side(NamedTuple):
    game: Played
    seat: int
    day: date | None

    @property
    def figures(self) -> Figures:
        return self.game.figures[self.seat] if self.game.figures else Figures()

    @property
    def opponent(self) -> str:
        return self.game.subject.names[1 - self.seat]


@dataclass(frozen=True)
class Record:
    sides: list[Side]
    """The latest first."""

    @property
    def games(self) -> list[Played]:
        return [side.game for side in self.sides]

    @cached_property
    def figures(self) -> Figures:
        return Figures.total(side.figures for side in self.sides)

    def latest_mistakes(self, kind: str) -> list[Moment]:
        def found() -> Iterator[Moment]:
            for side in self.sides:
                if kind in side.figures.mistakes:
                    yield from (each for each in decisions.mistakes(side.game, side.seat) if each.decision.kind == kind)

        return list(islice(found(), POSITIONS))

    def costliest(self) -> list[Moment]:
        worst = sorted(self.sides, key=lambda side: -side.figures.worst)[:POSITIONS]
        return decisions.costliest(
            [each for side in worst for each in decisions.mistakes(side.game, side.seat)], POSITIONS
        )


def of_player(request: HttpRequest, player: Player) -> Record:
    """Their league games that were played online, of those that the visitor may see."""
    return Record(_in_leagues(request, [player.pk]))


def of_visitor(request: HttpRequest) -> Record:
    """Their games at casual tables, and an account's in its leagues."""
    sides = _at_casual_tables(request)
    if request.user.is_authenticated:
        sides += _in_leagues(request, list(Player.objects.filter(user=request.user).values_list("pk", flat=True)))
    return Record(sorted(sides, key=lambda side: side.day or date.min, reverse=True)[:LATEST_GAMES])


def _in_leagues(request: HttpRequest, own: list[int]) -> list[Side]:
    fixtures = access.fixtures(request).involving_any(own)
    online = fixtures.filter(match__refereed=True, match__over=True, match__duel=None, match__hand_count__gt=0)
    latest = online.exclude(match__card_table__ending="").order_by("-match__played_on", "-pk")
    if not (ids := list(latest.values_list("pk", flat=True)[:LATEST_GAMES])):
        return []
    shown = Fixture.objects.for_display().in_bulk(ids)
    found = {shown[pk].match_id: shown[pk] for pk in ids if pk in shown}
    order = list(found)
    numbers = Game.objects.filter(match__in=found, hand_count__gt=0).order_by("-number").values_list("match", "number")
    reviews = {(each.match_id, each.game): each for each in Review.objects.for_lists().filter(match__in=found)}
    sides = []
    for match, number in sorted(numbers, key=lambda each: order.index(each[0]))[:LATEST_GAMES]:
        fixture = found[match]
        assert fixture.match is not None
        game = Played(Subject(fixture), number, reviews.get((match, number)))
        sides.append(Side(game, int(fixture.home_id not in own), fixture.match.played_on))
    return sides


def _at_casual_tables(request: HttpRequest) -> list[Side]:
    dealt = Exists(PlayedHand.objects.filter(table=OuterRef("pk")))
    ended = table_access.own_tables(request).filter(dealt, match=None).exclude(ending="").order_by("-changed_at")
    sides = []
    for table in ended[:LATEST_GAMES]:
        subject, seat = Subject(table), table_access.seat_at(request, table) or 0
        sides += [Side(game, seat, timezone.localdate(table.changed_at)) for game in subject.games(subject.numbers())]
    return sides


class Losses:
    """The games that a version played out and lost, in the matches whose replays the visitor may see."""

    def __init__(self, request: HttpRequest, version: Version) -> None:
        own = bot_access.duels(request).filter(Q(home=version) | Q(away=version))
        self._duels = own.counted().filter(match__over=True, pruned=False)
        lost = Q(match__duel__home=version, winner=1) | Q(match__duel__away=version, winner=0)
        self._games = Game.objects.filter(lost, forfeited_by=None)
        self._review = Review.objects.filter(match=OuterRef("match"), game=OuterRef("number"))

    def asked(self) -> Record:
        """The losses whose reviews were asked for most recently."""
        loss = self._games.filter(match=OuterRef("match"), number=OuterRef("game"))
        reviews = Review.objects.for_lists().filter(Exists(loss), match__in=self._duels.values("pk"))
        latest: list[Any] = list(reviews.annotate(winner=loss.values("winner")[:1]).order_by("-pk")[:MOST_LOSSES])
        duels = self._duels.in_bulk([review.match_id for review in latest])
        return Record(
            [Side(Played(Subject(duels[each.match_id]), each.game, each), 1 - each.winner, None) for each in latest]
        )

    def unasked(self) -> list[Played]:
        """The next losses to review, spread over its latest matches."""
        games = self._games.filter(~Exists(self._review))
        latest = self._duels.filter(Exists(games.filter(match=OuterRef("pk")))).order_by("-pk")[:LOSSES_AT_ONCE]
        duels = {duel.pk: duel for duel in latest}
        chosen = games.filter(match__in=duels).order_by("number", "-match_id")[:LOSSES_AT_ONCE]
        return [Played(Subject(duels[game.match_id]), game.number, None) for game in chosen]
