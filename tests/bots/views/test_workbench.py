"""What the site does for an author who compares and debugs, and for a teacher who suspects a copy."""

import re
import sys
from html import unescape
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models import User
from bots import versions
from bots.competitions import duels, entries
from bots.models import Duel, Fingerprint, Version
from games.models import Hand
from jobs.models import MAX_ATTEMPTS, Worker
from tests.bots.classes import hand_in, make_contest
from tests.bots.leagues import work
from tests.kit.sources import source, zipped
from upcard_kit.arena import likeness
from upcard_kit.gin.scoring import score_hand
from upcard_kit.house import patient, simple

pytestmark = pytest.mark.django_db


@pytest.fixture
def ann(client):
    client.force_login(user := User.objects.create(username="ann"))
    return user


def test_the_site_lists_what_all_its_workers_offer_and_refuses_a_requirement_for_more(client, ann):
    Worker.objects.create(name="a", queues="matches", packages={"numpy": "2.4", "scipy": "1.17", "torch": "2"})
    Worker.objects.create(name="b", queues="matches", packages={"numpy": "2.4", "scipy": "1.17"})
    assert "numpy 2.4, scipy 1.17." in client.get("/bots/").text

    def send(asked):
        file = SimpleUploadedFile("mine.zip", zipped({"bot.py": source(), "requirements.txt": asked}))
        return client.post("/bots/upload/", {"file": file})

    assert "asks for torch, which this site does not offer" in send("scipy\ntorch").text
    assert not Version.objects.filter(bot__owner=ann).exists()
    assert send("scipy").status_code == 302
    Worker.objects.all().delete()
    assert "onnxruntime" in versions.offered_packages()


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


@pytest.mark.needs("sandbox")
def test_a_teacher_is_shown_the_entries_that_play_alike_or_like_the_house(client, admin_client, ann, monkeypatch):
    quick = entries.house_bots().filter(name__in=["simple", "patient"])
    monkeypatch.setattr(likeness, "HANDS", 14)
    monkeypatch.setattr(entries, "house_bots", lambda: quick)
    league = make_contest(ann)
    codes = {
        "bob": Path(patient.__file__).read_text().replace("Patient", "AllMyOwn"),
        "cat": source(),
        "dan": source("ignored = 1", top="# Quite different."),
        "eve": source("return False"),
    }
    for name, code in codes.items():
        hand_in(User.objects.create(username=name), league, code)
    address = f"/leagues/{league.slug}/contest/"
    assert "6 to go" in client.get(address).text
    Fingerprint.objects.filter(version__bot__owner__username="bob").update(attempts=MAX_ATTEMPTS)
    work()
    assert "Comparing bot v1 keeps failing on our side" in client.get(address).text
    assert "1: retry" in admin_client.get("/admin/bots/worker/").text
    stuck = Fingerprint.objects.stuck().get()
    assert stuck.seed not in admin_client.get(f"/admin/bots/fingerprint/{stuck.pk}/change/").text
    admin_client.post("/admin/bots/fingerprint/", {"action": "retry", "_selected_action": stuck.pk})
    work()
    page = client.get(address)
    found = page.context["likenesses"]
    assert {
        version.bot.owner.username: [f"{o}{o.bot.byline}" for o, _ in others] for version, others in found.alike
    } == {
        "bob": ["house:patient"],
        "cat": ["bot v1 by dan"],
        "dan": ["bot v1 by cat"],
    }
    assert (found.waiting, found.untold) == (0, [])
    assert "plays nearly the same as house:patient" in page.text
    assert Fingerprint.objects.values_list("seed", flat=True).distinct().get() not in page.text
