"""The defences against a bot that remembers a first leg's cards."""

import json
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import call_command

from bots import replays
from bots.competitions import entries, tournaments
from bots.competitions.block_queue import planned
from bots.courses import contests, integrity
from bots.jobs.block_results import store_block
from bots.models import Block, Duel, Version
from jobs import leases
from tests.bots.leagues import work
from tests.support.site import environment, upcard
from upcard_kit.arena import blocks
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Referee, Terms
from upcard_kit.arena.statistics import Tally
from upcard_kit.arena.transcripts import Audit, Mismatch

pytestmark = pytest.mark.django_db


@pytest.fixture
def contest(organiser):
    league = contests.create("CS", organiser, preset="classic", public=True)
    entries.enter(entries.house_bots().get(name="simple"), league)
    return league


@pytest.fixture
def version(contest, member):
    version = member.bots.create(name="Peeker").versions.create(number=1, runtime="python", status=Version.Status.READY)
    entries.enter(version.bot, contest)
    return version


def store(duel, games):
    store_block(leases.claim(Block.objects.claimable()), games, 0)
    duel.refresh_from_db()


def play_as(duel, version, first, second):
    """Store the match with a house bot standing in for `version` in each leg, against the other of the two."""
    games = []
    for number in planned(duel, 1):
        own, other = (first, second) if number % 2 else (second, first)
        seats = tuple(Contestant(own if each == version else other) for each in duel.versions)
        with Referee(Terms(seats, duel.match.rules, duel.parsed_seed)) as referee:
            games.append(referee.play_game(number))
    store(duel, blocks.PlayedBlock(games, Tally()))


def test_the_organiser_alone_is_told_of_a_bot_that_wins_its_second_legs(client, contest, version, organiser, member):
    event = tournaments.launch(contest, "Final", format="round_robin", length_count=50, independent_deals=False)
    play_as(event.duels.get(), version, "random", "simple")
    [found] = integrity.in_event(event)
    assert (found.version, found.first_only < 3, found.second_only > 20) == (version, True, True)
    for user, told in ((organiser, True), (member, False)):
        client.force_login(user)
        assert ("may be remembering cards" in client.get(event.get_absolute_url()).text) == told

    Duel.objects.update(won_first_only=0, won_second_only=0)
    call_command("rebuild")
    assert integrity.in_event(event) == [found]


def test_an_opponent_that_gives_up_between_the_legs_raises_no_flag(contest, version):
    event = tournaments.launch(contest, "Final", format="round_robin", length_count=50, independent_deals=False)
    duel = event.duels.get()
    seats = tuple(Contestant("random" if each == version else "simple") for each in duel.versions)
    with Referee(Terms(seats, duel.match.rules, duel.parsed_seed)) as referee:
        first_legs = {number: referee.play_game(number) for number in planned(duel, 1)[::2]}
    quitter = int(duel.home == version)
    store(duel, blocks.forfeit_block(duel.match.rules, duel.parsed_seed, planned(duel, 1), quitter, first_legs))
    assert (duel.match.over, integrity.in_event(event)) == (True, [])


def first_deals(lines):
    return [json.dumps(line["stock"]) for line in lines if line.get("hand") == 1]


@pytest.mark.parametrize(("ticked", "deals"), [({}, 4), ({"duplicate_deals": "on"}, 2)])
def test_an_event_deals_independently_unless_asked_and_its_matches_verify(client, contest, organiser, ticked, deals):
    entries.enter(entries.house_bots().get(name="random"), contest)
    client.force_login(organiser)
    client.post("/leagues/cs/contest/plan/", {"name": "Final", "size": "round_robin 4", **ticked})
    work()
    duel = Duel.objects.get()
    heading, *lines = replays.transcript(duel)
    assert len(set(first_deals(lines))) == deals
    assert client.get(f"/api/v1/duels/{duel.pk}/").json()["independent_deals"] != bool(ticked)
    assert ("twin deal" in client.get(f"/matches/{duel.pk}/replay/1/1/").text) == bool(ticked)

    audit = Audit.begin(heading, duel.seed_hash)
    for line in lines:
        audit.check(line)
    audit.finish()
    with pytest.raises(Mismatch, match="not the deal that the seed gives"):
        Audit.begin(heading | {"deals": "independent" if ticked else "duplicate"}).check(lines[0])


def test_the_duel_command_deals_independently_when_asked(tmp_path):
    env, saved = environment(tmp_path / "data"), tmp_path / "match.jsonl"
    upcard("duel", "house:simple", "house:random", "--games=4", "--independent-deals", "--save", saved, env=env)
    assert len(set(first_deals(map(json.loads, saved.read_text().splitlines())))) == 4
    assert "on independent deals" in upcard("verify", saved, env=env).stdout


def test_an_upgrade_counts_the_second_legs_of_older_matches(contest, version):
    event = tournaments.launch(contest, "Final", format="round_robin", length_count=50, independent_deals=False)
    play_as(event.duels.get(), version, "random", "simple")
    [found] = integrity.in_event(event)
    Duel.objects.update(won_first_only=0, won_second_only=0)
    import_module("bots.migrations.0017_count_split_pairs").count_split_pairs(apps, None)
    assert integrity.in_event(event) == [found]
