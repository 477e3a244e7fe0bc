import pytest
from django.core.management import call_command

from bots.competitions import duels, entries, tournaments
from bots.courses import contests
from bots.jobs import scheduler
from bots.models import Duel, Rung
from games.models import Game, Match
from league.models import Entry
from league.results import writes
from tests.bots.leagues import bot_league, work
from tests.support.jobs import run_next_job

pytestmark = pytest.mark.django_db


def caches():
    rungs = Rung.objects.values_list("version", "rank", "rating", "games")
    return [list(rungs), *(list(model.objects.order_by("pk").values()) for model in (Duel, Match, Game, Entry))]


def test_rebuild_makes_every_cache_of_bots_again(member, monkeypatch):
    monkeypatch.setattr("bots.competitions.ladder.SETTLED_AFTER_MATCHES", 1)
    league = bot_league("random", "simple", length_count=4)
    contests.change(league, block_games=2)
    forfeited = tournaments.launch(league, "Forfeited half way", format="round_robin")
    run_next_job()
    writes.forfeit(forfeited.fixtures.get(), 0, by=None)
    tournaments.launch(league, "Ladder", format="ladder")
    work()
    a, b = (bot.versions.get() for bot in entries.house_bots().filter(name__in=["random", "simple"]))
    unfinished = duels.create_unrated(a, b, league.rules, 4, league.contest, block_games=2, kind="challenge")
    run_next_job()
    before = caches()
    assert (Duel.objects.get(pk=unfinished.pk).tally.games, forfeited.duels.get().tally.games) == (2, 2)

    Duel.objects.update(sums=None, won_first_only=9, won_second_only=9)
    Match.objects.update(games_0=0, games_1=0, hand_count=0)
    Game.objects.update(winner=None, hand_points_0=0)
    Entry.objects.update(won=7)
    Rung.objects.update(rating=0, games=0)
    call_command("rebuild")
    scheduler.sweep()
    assert caches() == before
