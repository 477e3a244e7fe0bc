"""A small club, and chance choices among its rows. Each is read afresh, as a request would read it."""

from itertools import count
from random import Random

from accounts.models import User
from games.models import Hand
from league import leagues
from league.models import Event, Fixture, League, Round
from league.models.events import OPEN_STATES
from tests.league.factories import CANCELLED, knock, points
from tests.league.machine.recount import in_play

NAMES = ["Ann", "Bob", "Cy", "Di", "Émile", "Flo", "Gus", "Hal"]
MEMBERS = 5


class NotNow(Exception):
    """The club has nothing that a step could be taken on."""


class Club:
    def __init__(self, seed):
        self.organiser = User.objects.create(username="organiser")
        self.pk = leagues.create_league("Tuesday Club", organiser=self.organiser, roster=NAMES[:MEMBERS]).pk
        self.dice = Random(seed)
        self.books = None  # As of the last change. They tell without a query that a step is not possible.

    def one_of(self, choices):
        if not (choices := list(choices)):
            raise NotNow
        return self.dice.choice(choices)

    def some_of(self, choices, least, most=None):
        if len(choices := list(choices)) < least:
            raise NotNow
        return self.dice.sample(choices, self.dice.randint(least, min(most or len(choices), len(choices))))

    def chance(self, probability):
        return self.dice.random() < probability

    def usually(self, rows, *conditions, **filters):
        """One of the rows that suit, or now and then any of them, which the product should refuse or cope with."""
        return self.one_of(rows if self.chance(0.1) else rows.filter(*conditions, **filters).distinct())

    def require_event(self, **fields):
        """Give up on a step unless a running event has one of the given values in each of these fields."""
        running = (event for event in self.books.events.values() if not event.finished)
        if not any(all(getattr(event, name) in values for name, values in fields.items()) for event in running):
            raise NotNow

    def league(self):
        return League.objects.get(pk=self.pk)

    def players(self):
        return self.league().players.people().order_by("pk")

    def events(self):
        return Event.objects.filter(season__league=self.pk).select_related("season__league").order_by("pk")

    def running_event(self, **filters):
        return self.usually(self.events(), state__in=OPEN_STATES, **filters)

    def latest_round(self):
        rounds = Round.objects.filter(event=self.running_event(rounds__number=1)).order_by("number")
        opened = list(rounds.exclude(status=Round.Status.SCHEDULED))
        return self.one_of(rounds if self.chance(0.1) else opened[-1:])

    def fixtures(self):
        return Fixture.objects.filter(event__season__league=self.pk).for_display().order_by("pk")

    def matches(self):
        return self.fixtures().exclude(match=None)

    def match_in_play(self, **filters):
        playing = [pk for pk, fixture in self.books.fixtures.items() if in_play(fixture)]
        if self.chance(0.1):
            return self.one_of(self.matches())
        return self.one_of(self.matches().filter(pk__in=playing, **filters) if playing else ())

    def scored_match(self):
        return self.usually(self.matches(), match__played_on__isnull=False)

    def stored_hand(self):
        """A fixture, and one of its hands."""
        fixture = self.one_of(self.matches().filter(match__games__hands__isnull=False).distinct())
        return fixture, self.one_of(Hand.objects.filter(game__match=fixture.match))

    def seat(self):
        return self.dice.randrange(2)

    def hand(self):
        """Mostly large, so that games end, and of few values, so that players tie."""
        seat = self.seat()
        showdowns = [knock(seat, 0, 75), knock(seat, 4, 64), knock(seat, 8, 6), knock(seat, 5, 5)]
        impossible = knock(seat, 11, 40)
        return self.one_of([*showdowns, points(seat, 40), points(seat, 60), points(seat, 100), CANCELLED, impossible])

    def totals(self):
        return self.one_of([(100, 50), (50, 100), (100, 50), (50, 100), (120, 0), (90, 110), (70, 70)])

    def winning_hands(self):
        """Without end, and of its own dice, so that it gives the same hands whenever they are asked for."""
        dice = Random(self.dice.random())
        return (points(dice.randrange(2), dice.choice([60, 100, 100, 100])) for _ in count())
