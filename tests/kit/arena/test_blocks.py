from dataclasses import replace

import pytest

from tests.kit.sources import source
from upcard_kit.arena import blocks
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Referee, Terms
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed


def terms(bot, **limits):
    return Terms((bot, Contestant("simple")), Rules(), Seed.from_text("blocks"), Limits(**limits))


def test_a_block_that_is_out_of_time_ends_after_a_pair_with_the_same_games():
    house = terms(Contestant("patient"))
    short = blocks.play_block(house, range(5, 11), seconds=0)
    assert (short.games, short.tally.games) == (blocks.play_block(house, range(5, 11)).games[:2], 2)


def test_a_block_ends_in_time_when_only_its_second_legs_are_slow(monkeypatch):
    now, play = [0], Referee.play_game

    def play_game(referee, number):
        now[0] += 1 if number % 2 else 25
        return play(referee, number)

    monkeypatch.setattr(blocks, "monotonic", lambda: now[0])
    monkeypatch.setattr(Referee, "play_game", play_game)
    played = blocks.play_block(terms(Contestant("simple")), range(1, 21), seconds=60)
    assert [game.number for game in played.games] == [1, 2, 3, 4, 5, 6]


@pytest.mark.needs("sandbox")
def test_a_bot_that_always_faults_gives_up_however_short_the_block(contestant):
    played = blocks.play_block(terms(contestant(source("raise SystemExit"))), range(1, 11), seconds=0)
    assert (played.gave_up, played.tally.losses) == (0, 10)


def independent(bot):
    return replace(terms(bot), seed=replace(Seed.from_text("blocks"), independent=True))


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize(("dealt", "starts"), [(terms, [1, 2]), (independent, [1])])
def test_only_duplicate_deals_start_a_fresh_process_for_the_second_legs(contestant, dealt, starts):
    played = blocks.play_block(dealt(contestant(source(top="print('started')"))), range(1, 7))
    assert [game.number for game in played.games if game.logs[0]] == starts


def test_independent_deals_that_are_out_of_time_end_after_a_whole_pair():
    house = independent(Contestant("patient"))
    assert blocks.play_block(house, range(5, 11), seconds=0).games == blocks.play_block(house, range(5, 11)).games[:2]


@pytest.mark.needs("sandbox")
def test_a_bot_that_always_faults_gives_up_on_independent_deals_too(contestant):
    assert blocks.play_block(independent(contestant(source("raise SystemExit"))), range(1, 11), seconds=0).gave_up == 0
