"""The pages on which an author compares two versions and steps through their games."""

import re
import sys
from html import unescape
from types import SimpleNamespace

import pytest

from accounts.models import User
from bots.competitions import duels, entries
from bots.models import Duel
from games.models import Hand
from tests.bots.classes import hand_in, make_contest
from tests.bots.leagues import work
from tests.kit.sources import source
from upcard_kit.arena.statistics import Tally
from upcard_kit.gin.scoring import score_hand
from upcard_kit.house import simple

pytestmark = pytest.mark.django_db


@pytest.fixture
def ann(client):
    client.force_login(user := User.objects.create(username="ann"))
    return user


@pytest.mark.needs("sandbox")
def test_a_version_test_stops_by_its_own_bounds(client, ann):
    league = make_contest(ann)
    hand_in(ann, league, "from upcard_kit.house.random_bot import Random\nclass Old(Random):\n    tables = 25")
    new = hand_in(ann, league, source(more="tables = 25"))
    address = f"{new.get_absolute_url()}test/"
    assert "less than or equal to 49.9" in client.post(address, {"margin": "60", "error": "5"}).text
    page = client.post(address, {"margin": "30", "error": "20"})["Location"]
    Duel.objects.update(block_games=10)
    work()
    duel = Duel.objects.get()
    assert duel.match.game_count == 10
    assert "is better than" in client.get(page).text
    assert client.get(f"/api/v1/duels/{duel.pk}/").json()["win_rate"]["low"] < Tally.from_dict(duel.sums).win_rate.low
    assert client.get(f"/api/v1/duels/{duel.pk}/").json()["test"] == {"margin": 30, "error": 20, "verdict": "better"}

    def ask(**given):
        return client.post("/api/v1/duels/", {"version": new.pk, **given}, content_type="application/json")

    assert ask(margin=1.5).json()["test"] == {"margin": 1.5, "error": 5, "verdict": "undecided"}
    assert ask(margin=1.5).json()["id"] != ask().json()["id"]
    assert {ask(**bad).status_code for bad in ({"error": 0}, {"margin": "nan"}, {"margin": 2, "opponent": new.pk})} == {
        400
    }


def test_a_duel_splits_hands_by_player_and_every_step_of_its_replay_is_a_test(client, ann, monkeypatch):
    house = [entries.house_bots().get(name=name).versions.get() for name in ("simple", "patient")]
    duel = duels.challenge(ann, *house, "eaai", 20)
    work()
    ann.is_superuser = True
    ann.save()
    scores = [score_hand(hand.facts, duel.match.rules) for hand in Hand.objects.all()]
    won = [(score.winner, score.outcome.value) for score in scores]
    shown = re.findall(r'<td class="num">(\d+)</td>', client.get(duel.get_absolute_url()).text)[:6]
    assert shown == [str(won.count((seat, way))) for seat in (0, 1) for way in ("knock", "gin", "undercut")]

    monkeypatch.setitem(sys.modules, "mine", SimpleNamespace(MyBot=simple.Simple))
    last = len(client.get(f"/matches/{duel.pk}/replay/1/2/").context["moves"]) - 1
    for step in (0, 1, 2, last - 1, last):
        page = client.get(f"/matches/{duel.pk}/replay/1/2/?step={step}")
        code = unescape(re.search(r"<code>(from upcard_kit.*?)</code>", page.text, re.DOTALL)[1])
        exec(code.replace("assert str(ask(MyBot, view)) ==", "return view,"), names := {})
        view, move = next(test for name, test in names.items() if name.startswith("test_"))()
        assert len(view.log) == min(step, last - 1)
        assert view.scores in (page.context["totals"], page.context["totals"][::-1])
        assert move.startswith(("take", "draw", "pass")) == (view.phase != "discard")
