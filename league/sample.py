"""A made-up club that shows what Upcard does. It is built by the same functions as a real one."""

import random
from collections.abc import Iterator
from datetime import date, timedelta

from django.db import transaction
from django.utils import timezone

from games.bulk import PlayedGame
from games.lengths import LengthKind
from games.models import Game, Hand, Match
from league import events, leagues, members, playoffs
from league.draw import entries, rounds
from league.models import Event, Fixture, League, Round
from league.results import writes
from league.standings import cuts, ratings
from upcard_kit.gin.hollywood import score_hollywood
from upcard_kit.gin.scoring import HandFacts, score_game

#: Strongest first.
NAMES = ["Ann", "Hal", "Cy", "Flo", "Bob", "Jo", "Di", "Lena", "Gus", "Kit", "Ed", "Ida"]
GUEST = "Max"
NIGHTS_A_SEASON, ROUNDS_A_NIGHT, PLAYOFF_SEATS = 3, 3, 6
ORGANISER = "The sample's organiser"


@transaction.atomic
def create() -> League:
    """Last season with its play-off, then this one, up to a night whose second round is in play."""
    luck = random.Random(52)
    days = _weekly(2 * NIGHTS_A_SEASON + 2)
    league = leagues.create_league("Sample Card Club", roster=NAMES, sample=True)
    leagues.change_season(league.current_season(), name="One")
    for number in range(1, NIGHTS_A_SEASON + 1):
        _play_through(_night(league, number, next(days), luck), luck)
    season = league.current_season()
    top = [row.player for row in cuts.cut(season, PLAYOFF_SEATS).rows[:PLAYOFF_SEATS]]
    playoff = playoffs.create_playoff(season, PLAYOFF_SEATS, "Play-off", players=top, date=next(days), third_place=True)
    _play_through(playoff, luck)

    leagues.roll_over(league, "Two", method="best", best_events=NIGHTS_A_SEASON, planned_events=NIGHTS_A_SEASON + 3)
    for number in range(1, NIGHTS_A_SEASON + 1):
        _play_through(_night(league, number, next(days), luck), luck)
    _hollywood(league, league.today() - timedelta(days=3))
    _tonight(_night(league, NIGHTS_A_SEASON + 1, next(days), luck), luck)
    ratings.refresh(league)
    return league


def _weekly(count: int) -> Iterator[date]:
    """So many days a week apart, of which the last is today."""
    return (timezone.localdate() - timedelta(weeks=ago) for ago in reversed(range(count)))


def _night(league: League, number: int, day: date, luck: random.Random) -> Event:
    event = events.create_event(league, f"Club night {number}", date=day, planned_rounds=ROUNDS_A_NIGHT)
    entries.seed(event, luck.sample(list(league.players.filter(guest=False)), luck.randint(8, 10)))
    return event


def _play_through(event: Event, luck: random.Random) -> None:
    while not rounds.why_no_more(event):
        _play_round(rounds.open_next_round(event), luck)
    events.finish_event(event)


def _play_round(round: Round, luck: random.Random) -> None:
    for fixture in round.fixtures.in_play().for_display().order_by("table"):
        Match.objects.filter(fixture=fixture).update(played_on=round.event.date)
        game = Game(number=1, first_dealer=luck.randrange(2))
        writes.record_games(fixture, [PlayedGame(game, _hands(fixture, luck))])


def _hollywood(league: League, day: date) -> None:
    event = events.create_event(
        league,
        "Hollywood evening",
        date=day,
        length_kind=LengthKind.HOLLYWOOD,
        planned_rounds=1,
        counts_for_season=False,
    )
    entries.seed(event, list(league.players.filter(name__in=NAMES[:4])))
    _play_through(event, random.Random(3))


def _tonight(event: Event, luck: random.Random) -> None:
    """A guest, a typo put right, a disputed result, and tables that are still playing."""
    members.walk_in(event, GUEST)
    first = rounds.open_next_round(event)
    mistyped = first.fixtures.for_display().get(table=1)
    writes.set_first_dealer(mistyped, 0, by=ORGANISER)
    right, *rest = _hands(mistyped, luck)
    typo = _record(mistyped, [right._replace(defender_deadwood=(right.defender_deadwood or 0) + 10)])[0]
    writes.correct_hand(mistyped, typo, right, by=ORGANISER)
    _record(mistyped, rest)
    _play_round(first, luck)

    disputed, *playing = rounds.open_next_round(event).fixtures.in_play().for_display().order_by("table")
    for fixture in (disputed, *playing):
        writes.set_first_dealer(fixture, 0, by=ORGANISER)
    _record(disputed, _hands(disputed, luck))
    disputed.disputed_by = disputed.away if disputed.winner == disputed.home else disputed.home
    disputed.dispute = "I laid off a four in the last hand."
    disputed.save(update_fields=["disputed_by", "dispute"])
    for fixture in playing:
        _record(fixture, _hands(fixture, luck)[:-1][:3])


def _record(fixture: Fixture, hands: list[HandFacts]) -> list[Hand]:
    return [writes.record_hand(fixture, facts, by=f"{fixture.home}'s link").hand for facts in hands]


def _hands(fixture: Fixture, luck: random.Random) -> list[HandFacts]:
    """A whole game, in which the stronger player knocks a little more often."""
    home, away = ([*NAMES, GUEST].index(player.name) for player in fixture.players)
    rules = fixture.event.rules
    hands: list[HandFacts] = []
    score = score_hollywood if fixture.event.length.hollywood else score_game
    while not score(hands, rules).over:
        hands.append(
            HandFacts(
                knocker=int(luck.random() > 0.5 + (away - home) / 60),
                knocker_deadwood=0 if luck.random() < 0.12 else luck.randint(1, 10),
                defender_deadwood=round(luck.triangular(1, 45, 8)),
            )
        )
    return hands
