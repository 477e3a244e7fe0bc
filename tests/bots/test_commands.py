"""The kit's commands against a site that is really served."""

import hashlib
import json
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from accounts import tokens
from bots.competitions import duels, ladder, tournaments
from bots.models import Duel
from core import downloads
from core.ratelimit import RateLimitExceeded
from tests.bots.leagues import bot_league, play_next, ready, work
from tests.kit.sources import source
from tests.support.commands import kit_command
from upcard_kit import read_hands
from upcard_kit.commands import client
from upcard_kit.version import VERSION

pytestmark = pytest.mark.needs("sandbox")

CODE = source("print('caution is', self.caution)", more="caution = 0")


@pytest.fixture
def author(transactional_db, django_user_model, monkeypatch, tmp_path):
    user = django_user_model.objects.create_user("ada")
    monkeypatch.setenv("UPCARD_TOKEN", tokens.issue(user, "script"))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.chdir(tmp_path)
    return user


@pytest.fixture
def site(live_server, author, monkeypatch):
    """A server with no workers, for which `work` stands in."""
    monkeypatch.setenv("UPCARD_SERVER", live_server.url)


@pytest.fixture
def league(site, author):
    """A finished round robin of three matches."""
    league = bot_league("simple", "patient")
    ready(author, code=CODE, league=league)
    tournaments.launch(league, "Cup", format="round_robin")
    work()
    return league


def files():
    return sorted(Path("matches").iterdir())


@pytest.mark.slow
def test_an_author_submits_challenges_reads_and_downloads(author, served, monkeypatch):
    monkeypatch.setenv("UPCARD_SERVER", served.url)
    bot_league()
    Path("mine.py").write_text(CODE)
    assert kit_command("submit", "mine.py,caution=3", "--league=arena", "--note=Bolder").status == 0

    played = kit_command("challenge", "mine", "house:random", "--games=20")
    assert "mine v1 is better than house:random." in played.out
    assert played.status == 0

    status = kit_command("status").out
    assert "caution=3  Bolder" in status
    assert "Arena: v1 plays." in status
    assert "–0 house:random (challenge)" in status
    assert "[mine v1, game 20, hand 1] caution is 3" in kit_command("logs").out

    assert kit_command("download", "--bot=mine").out == "Fetched 1 match into matches.\n"
    assert {hand.game_winner for hand in read_hands("matches")} == {"mine v1"}


def test_a_public_league_downloads_with_no_token_and_says_what_played(league, monkeypatch):
    monkeypatch.delenv("UPCARD_TOKEN")
    assert kit_command("download", "--league=arena").status == 0
    assert [kit_command("verify", file).status for file in files()] == [0, 0, 0]
    headings = [json.loads(file.read_text().splitlines()[0]) for file in files()]
    assert {heading["kit_version"] for heading in headings} == {VERSION}
    assert {each for heading in headings for each in heading["bot_hashes"]} == {
        hashlib.sha256(CODE.encode()).hexdigest(),
        None,
    }


def test_a_download_fetches_only_what_is_missing_or_cut_off(league):
    assert "Fetched 2 matches" in kit_command("download", "--bot=house:patient").out
    whole = (cut := files()[0]).read_bytes()
    cut.write_bytes(whole[: len(whole) // 2])
    assert "Fetched 2 matches into matches. 1 had been" in kit_command("download", "--league=arena").out
    assert cut.read_bytes() == whole
    assert len(files()) == 3


def test_a_download_leaves_out_pruned_matches_and_keeps_another_sites(league):
    Duel.objects.filter(pk=Duel.objects.latest("pk").pk).update(pruned=True)
    assert "void or pruned: 1 match" in kit_command("download", "--league=arena").out
    files()[0].write_text('{"seed_hash": "other"}')
    assert "is another site's match" in kit_command("download", "--league=arena").err


def test_a_download_waits_out_a_rate_limit(league, monkeypatch):
    refusals, pauses = [RateLimitExceeded("downloads", 7)], []

    def check(who):
        if refusals:
            raise refusals.pop()

    monkeypatch.setattr(downloads, "check", check)
    monkeypatch.setattr(client, "time", SimpleNamespace(sleep=pauses.append, monotonic=time.monotonic))
    assert "Fetched 3 matches" in kit_command("download", "--league=arena").out
    assert pauses == [7]


def test_the_client_reads_every_page(league, live_server):
    site = client.Client(SimpleNamespace(server=live_server.url, token=""), needs_token=False)
    assert len(list(site.each("duels/", page_size=1, league=league.pk))) == 3


def test_status_gives_a_place_on_a_ladder(site, author):
    ready(author, league=(league := bot_league("random")))
    event = tournaments.launch(league, "Open", format="ladder")
    ladder.advance(event)
    play_next()
    ladder.advance(event)
    assert "Open: v1 has place 1, rated" in kit_command("status", "mine.py").out


def test_logs_give_my_faults_and_nothing_of_my_opponents(site, author, django_user_model):
    rival = ready(django_user_model.objects.create_user("bob"), "Rival", source("print('private')"))
    mine = ready(author, code=source("assert view.rules.target == 100"))
    duel = duels.challenge(author, mine, rival, "oklahoma", 20)
    work()
    logs = kit_command("logs", "--match", duel.pk).out
    assert "Mine v1 forfeited game 1." in logs
    assert "AssertionError" in logs
    assert "private" not in logs


def test_a_challenge_with_no_opponent_is_a_version_test(site, author):
    ready(author), ready(author, code=CODE)
    done = kit_command("challenge", "mine", "--margin=5", "--wait=0", "--json")
    assert done.status == 3
    assert json.loads(done.out)["names"] == ["Mine v2", "Mine v1"]
    assert json.loads(done.out)["test"]["margin"] == 5


def test_mistakes_are_explained(site, author):
    assert "You have no bot on this site" in kit_command("status").err
    ready(author)
    assert "no bot called other. Yours are Mine" in kit_command("logs", "other").err
    assert "has no v4" in kit_command("logs", "--version=4").err
    assert "no bot called house:whale" in kit_command("challenge", "mine", "house:whale").err
    assert "Choose one of 20, 100" in kit_command("challenge", "mine", "house:simple", "--games=30").err
    assert "The league absent cannot be read" in kit_command("download", "--league=absent").err
    assert "mistyped or revoked" in kit_command("status", "--token=wrong").err
