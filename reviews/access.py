"""What can be reviewed, and who may see that: whoever may see its replays, once it is over."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, QuerySet
from django.http import Http404, HttpRequest
from django.urls import reverse

from bots.models import Duel
from cardroom import access, replay
from cardroom.models import Table
from core.ids import parse_id
from games.models import Hand
from league.models import Fixture
from reviews.figures import Figures
from reviews.models import Review
from upcard_kit.gin.rules import Rules
from upcard_kit.review import storage
from upcard_kit.review.hands import HandReview


@dataclass(frozen=True)
class Subject:
    """A refereed match or a casual table, by way of the page that leads to its replays."""

    source: Duel | Fixture | Table

    @property
    def id(self) -> str:
        return self.source.key if isinstance(self.source, Table) else str(self.source.match_id)

    @property
    def url(self) -> str:
        return reverse("reviews:match", args=[self.id])

    @cached_property
    def names(self) -> Sequence[str]:
        return list(map(str, self.source.players)) if isinstance(self.source, Fixture) else self.source.names

    @property
    def played_at(self) -> Any:
        """The `Match` or the casual `Table`. Either has the rules, the length and the reviews."""
        return self.source.match or self.source

    @property
    def rules(self) -> Rules:
        rules: Rules = self.played_at.rules
        return rules

    @property
    def over(self) -> bool:
        """A league's table goes on if its match is voided and put back before anyone looks, so both must be over."""
        if (match := self.source.match) is None:
            return isinstance(self.source, Table) and self.source.over
        return match.over and not Table.objects.unfinished().filter(match=match, stored_game__isnull=False).exists()

    def replay_url(self, game: int, hand: int) -> str:
        return reverse(
            "cardroom:hand" if isinstance(self.source, Table) else "cardroom:replay", args=[self.id, game, hand]
        )

    def numbers(self) -> QuerySet[Any, int]:
        """Of the games that have a hand to review."""
        if match := self.source.match:
            dealt = Exists(Hand.objects.filter(game=OuterRef("pk")).exclude(moves=None))
            return match.games.filter(dealt).order_by("number").values_list("number", flat=True)
        numbers: QuerySet[Any, int] = self.played_at.hands.order_by("game").values_list("game", flat=True).distinct()
        return numbers

    def has_game(self, number: int) -> bool:
        return self.numbers().filter(**{"number" if self.source.match else "game": number}).exists()

    def games(self, numbers: Iterable[int]) -> list["Played"]:
        numbers = list(numbers)
        reviews = {review.game: review for review in self.played_at.reviews.for_lists().filter(game__in=numbers)}
        return [Played(self, number, reviews.get(number)) for number in numbers]


@dataclass(frozen=True)
class Played:
    """One game, with its review if that has been asked for."""

    subject: Subject
    number: int
    review: Review | None

    @property
    def url(self) -> str:
        return reverse("reviews:game", args=[self.subject.id, self.number])

    @property
    def state(self) -> str:
        return self.review.state if self.review else "unasked"

    @property
    def worth_asking(self) -> bool:
        return self.state in ("unasked", "failed", "outdated")

    @cached_property
    def figures(self) -> list[Figures]:
        """By seat. Empty until it has been reviewed."""
        return [Figures(**each) for each in self.review.figures] if self.review else []

    @cached_property
    def hands(self) -> list[HandReview]:
        packed = self.review and Review.objects.filter(pk=self.review.pk).values_list("packed", flat=True).first()
        return storage.unpack(bytes(packed), self.subject.rules) if packed else []


def find(request: HttpRequest, id: str) -> Subject:
    """By a match's id or a table's."""
    match = parse_id(id)
    subject = Subject(access.find(request, id)[0] if match is None else replay.find(request, match).source)
    if not subject.over:
        raise PermissionDenied("The review appears when the match is over.")
    return subject


def find_game(request: HttpRequest, id: str, number: int) -> Played:
    subject = find(request, id)
    if not subject.has_game(number):
        raise Http404("No hand of that game was finished, so there is nothing to review.")
    return subject.games([number])[0]
