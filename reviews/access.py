"""What can be reviewed, and who may see that: whoever may see its replays, once it is over."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.urls import reverse
from django.utils.functional import cached_property

from bots.models import Duel
from cardroom import access, replay
from cardroom.models import Table
from core.ids import parse_id
from games.models import Match
from league.models import Fixture
from reviews.figures import Figures
from reviews.hands import stored_hands
from reviews.models import Review
from upcard_kit.gin.rules import Rules
from upcard_kit.review import storage
from upcard_kit.review.hands import HandReview


@dataclass(frozen=True)
class Subject:
    """What a review is of: a duel, a league's refereed match, or a casual table."""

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
    def played_at(self) -> Match | Table:
        """The `Match` or the casual `Table`. Either has the rules, the length and the reviews."""
        played_at = self.source.match or self.source
        assert isinstance(played_at, Match | Table)
        return played_at

    @property
    def rules(self) -> Rules:
        return self.played_at.rules

    @property
    def over(self) -> bool:
        """Whether no card of it can still matter. At a league's table, both the table and the match must be over."""
        if (match := self.source.match) is None:
            return isinstance(self.source, Table) and self.source.over
        return match.over and not Table.objects.unfinished().filter(match=match, stored_game__isnull=False).exists()

    def replay_url(self, game: int, hand: int) -> str:
        return reverse(
            "cardroom:hand" if isinstance(self.source, Table) else "cardroom:replay", args=[self.id, game, hand]
        )

    def numbers(self) -> QuerySet[Any, int]:
        """The numbers of the games that have a hand to review."""
        return stored_hands(self.played_at).game_numbers()

    def has_game(self, number: int) -> bool:
        return stored_hands(self.played_at).has_game(number)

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
    """Find a subject by a match's id or a table's key. It must be over, and visible to the visitor."""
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
