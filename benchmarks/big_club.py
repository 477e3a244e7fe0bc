"""A made-up season in every format, with 100 matches for each player and ten hands or so in each match."""

import random
from datetime import date, timedelta

from django.db import connection, transaction
from django.db.models import Max, Min

from games import bulk
from games.actions import new_match
from games.models import Game
from league import divisions, events, leagues, links
from league.draw import pairs, rounds, sections
from league.draw.algorithms.pairing import Pairing
from league.draw.formats import get_format
from league.models import Entry, Event, Fixture, League, Round
from league.standings import ratings
from upcard_kit.gin.scoring import HandFacts

#: Each event's rounds, which a bracket decides for itself, and its settings.
EVENTS = {
    **{f"Swiss {number}": (20, {}) for number in range(1, 8)},
    "Sections": (20, {"sections": 4, "qualifiers": 4}),
    "Ladder": (20, {"format": "challenge_ladder"}),
    "Hollywood": (8, {"length_kind": "hollywood"}),
    "Partners": (12, {"partners": "drawn", "counts_for_season": False}),
    "Knockout": (None, {"format": "knockout", "third_place": True}),
    "Double knockout": (None, {"format": "double_knockout"}),
}
luck = random.Random(1)


def fill(size, name="Big"):
    league = leagues.create_league(name, roster=[f"Player {number}" for number in range(size)])
    leagues.change_season(league.current_season(), planned_events=len(EVENTS) + 5)
    for title in EVENTS:
        add_event(league, title)
    ratings.refresh(league)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE" if connection.vendor == "postgresql" else "PRAGMA optimize")


@transaction.atomic
def add_event(league, title):
    (count, settings), people = EVENTS[title], list(league.players.people().order_by("pk"))
    day = date.today() - timedelta(days=365 - 28 * list(EVENTS).index(title))
    event = events.create_event(league, title, date=day, **settings)
    couples = pairs.get_or_create(league, list(zip(people[::2], people[1::2], strict=True))) if event.partners else []
    Entry.objects.bulk_create(Entry(event=event, player=player) for player in [*people, *couples])
    if count:
        _play_at_random(event, count)
    else:
        _play_bracket(event)
    rounds.update_standings(event)


def ids(slug="big"):
    """By name, each event's id and those of its first and last matches."""
    own = Event.objects.filter(season__league__slug=slug).values_list("name", "pk")
    return {name: rest for name, *rest in own.annotate(Min("fixtures__match"), Max("fixtures__match"))}


def cards(slug="big"):
    """By each player's id, the code on their card. A pair has its first partner's."""
    league = League.objects.get(slug=slug)
    own = links.links_of(league, list(league.players.people()))
    return {side.pk: own[side.people_ids[0]].code for side in league.players.all()}


def divide(slug="big"):
    """Put the season into four divisions."""
    season = League.objects.get(slug=slug).current_season()
    leagues.change_season(season, divisions=4)
    divisions.place(season, {player: 1 + player.pk % 4 for player in divisions.members(season)})
    ratings.refresh(season.league)


def _play_at_random(event, count):
    sections.assign(event)
    field, dealt = rounds.field(event), sections.by_player(event)
    for number in range(1, count + 1):
        luck.shuffle(field)
        field.sort(key=lambda player: dealt.get(player, 1))
        _play_round(event, number, list(map(Pairing, field[::2], field[1::2])))


def _play_bracket(event):
    last = None
    while not get_format(event).why_no_more(event, last):
        [tables] = get_format(event).pair(event, last)
        last = _play_round(event, last.number + 1 if last else 1, tables)


def _play_round(event, number, tables):
    round = event.rounds.create(number=number, status=Round.Status.FINISHED) if event.has_rounds else None
    rules, fixtures, matches = event.rules, [], []
    for place, table in enumerate(tables, start=1):
        if table:
            fixtures.append(Fixture(event=event, round=round, table=round and place, home_id=table.first))
        if table and not table.is_bye:
            match = new_match(rules, event.length)
            match.played_on, match.rules = event.date + timedelta(days=number), rules
            fixtures[-1].away_id, fixtures[-1].match = table.second, match
            matches.append((match, [_game(event.length)]))
    bulk.create_matches(matches)
    Fixture.objects.bulk_create(fixtures)
    return round


def _game(length):
    """Small hands, and then as many large ones as it takes to end the match."""
    hands = [HandFacts(luck.randrange(2), 5, luck.randint(6, 15)) for _ in range(4 if length.partners else 9)]
    hands += [HandFacts(luck.randrange(2), 0, 80)] * (3 if length.hollywood else 1)
    beside = [HandFacts(hand.knocker, 5, 7) for hand in hands] if length.partners else []
    return bulk.PlayedGame(Game(number=1), hands, beside=beside)
