"""A bot that retires or keeps faulting loses what it does not play, and its opponent gains nothing in strength."""

import pytest

from bots import versions
from bots.competitions import duels, entries, ladder, tournaments
from bots.jobs import scheduler
from bots.models import Duel, Fault
from league.results import writes
from league.standings import tables
from tests.bots.classes import grades, hand_in, make_contest, students
from tests.bots.leagues import bot_league, play_next, work
from tests.kit.sources import source

pytestmark = [pytest.mark.django_db, pytest.mark.needs("sandbox")]


def rungs(event):
    return {rung.player.name: (round(rung.rating), rung.games) for rung in event.rungs.all()}


@pytest.mark.parametrize("by", ["retiring", "the organiser"])
def test_a_forfeited_match_does_not_move_the_opponent_on_a_ladder(member, client, monkeypatch, by):
    monkeypatch.setattr(ladder, "SETTLED_AFTER_MATCHES", 1)
    league = bot_league("simple", "patient", length_count=20)
    event = tournaments.launch(league, "Ladder", format="ladder")
    work()
    before, version = rungs(event), hand_in(member, league)
    scheduler.sweep()
    duels = list(event.duels.in_play())
    if by == "retiring":
        versions.retire(version.bot)
        work()
    else:
        for duel in duels:
            writes.forfeit(duel.match.fixture, duel.versions.index(version), by=None)
        tournaments.cancel(event, by=None)
    after = rungs(event)
    assert {name: after[name] for name in before} == before
    assert sorted(Duel.objects.get(pk=duels[0].pk).match.games_won) == [0, 20]
    page = client.get(duels[0].get_absolute_url()).text
    assert "bot v1 forfeited 20 games with no hand played." in page
    assert ("It was retired." in page, "games in a row" in page) == (by == "retiring", False)


def test_a_bot_that_forfeits_every_game_is_last_and_said_to(member, client, monkeypatch):
    monkeypatch.setattr(ladder, "SETTLED_AFTER_MATCHES", 1)
    league = bot_league("random", length_count=4)
    hand_in(member, league, source(top="1 / 0"))
    event = tournaments.launch(league, "Ladder", format="ladder")
    work()
    page = client.get(event.get_absolute_url()).text
    assert "forfeited every game" in page
    assert "too close to call:" not in page
    assert "It faulted in 3 games in a row." in client.get(event.duels.first().get_absolute_url()).text


def test_retiring_from_a_round_robin_loses_every_match_left_and_gives_no_points(organiser):
    league = make_contest(organiser)
    ann, *_ = students(league, "Ann", "Bob", "Cy")
    random = entries.house_bots().filter(name="random")
    event = tournaments.launch(league, "Final", format="round_robin", length_count=2, yardsticks=random)
    versions.retire(ann.bots.get())
    work()
    *others, last = tables.event_table(event)
    assert (last.player.user, last.record.lost, last.record.points_against) == (ann, 2, 400)
    played = event.fixtures.get(match__hand_count__gt=0).match
    assert sorted(row.record.points_for for row in others) == sorted(played.points)
    row = grades(event)["Ann"]
    assert (row["Win rate v house:random"], row["Faults"], row["Note"]) == (0, 0, "Retired during the event.")
    assert set(Fault.objects.values_list("reason", flat=True)) == {Fault.RETIRED}


def test_retiring_leaves_a_challenge_with_the_games_that_were_played(member):
    version = hand_in(member, bot_league())
    duel = duels.challenge(member, version, entries.house_bots().get(name="simple").versions.get(), "classic", 20)
    Duel.objects.update(block_games=2)
    play_next()
    versions.retire(version.bot)
    match = Duel.objects.get(pk=duel.pk).match
    assert (match.over, match.void, match.game_count) == (True, False, 2)
