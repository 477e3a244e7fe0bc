import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from bots import versions
from bots.competitions import tournaments
from bots.courses import contests, roster
from bots.models import Contest, Duel, HeldUpload, Version
from jobs.models import Worker
from league.models import League
from tests.bots.leagues import bot_league, ready, work
from tests.kit.arena.test_eaai import ENTRY, framework
from tests.kit.sources import source, zipped
from upcard_kit.arena.packaging import packages

pytestmark = pytest.mark.django_db


def send(client, name, content, **fields):
    data = content.encode() if isinstance(content, str) else content
    return client.post("/bots/upload/", {"file": SimpleUploadedFile(name, data), **fields})


def test_the_web_process_stores_an_upload_and_does_not_run_it(client, member, tmp_path):
    client.force_login(member)
    response = send(client, "mine.py", source(top=f"open('{tmp_path}/ran', 'w')"), league=bot_league().slug)
    version = Version.objects.get()
    assert (response.url, version.status, version.bot.name) == (version.get_absolute_url(), "pending", "mine")
    assert (version.bot.entrants.count(), list(tmp_path.iterdir())) == (1, [])


def test_the_form_asks_which_class_and_for_the_framework_and_keeps_the_file(client, member):
    client.force_login(member)
    asked = send(client, "entry.zip", zipped({"A.java": ENTRY, "B.java": "class Bolder extends Teller {}"}))
    assert "Which one plays?" in asked.text
    kept = {"held": HeldUpload.objects.get().pk, "entry": "Bolder"}
    assert "The EAAI framework" in client.post("/bots/upload/", kept).text
    client.post("/bots/upload/", {**kept, "framework": SimpleUploadedFile("fw.zip", zipped(framework()))})
    assert (Version.objects.get().entry, HeldUpload.objects.count()) == ("Bolder", 0)


def test_a_refused_upload_names_its_cause(client, member):
    client.force_login(member)
    assert "leads outside" in send(client, "bot.zip", zipped({"../bot.py": ""})).text
    assert "Choose your bot" in client.post("/bots/upload/", {"name": "x"}).text


def test_sixty_students_sign_up_join_and_upload_from_one_address(organiser, settings, monkeypatch):
    monkeypatch.setattr(packages, "build", packages.pack)  # Sixty interpreters would take ten seconds to start.
    settings.UPCARD_SIGNUP = "invitation"
    league = contests.create("CS 101", organiser, preset="eaai", public=False, admission="code")
    for number in range(60):
        student, code = Client(), league.contest.code
        passwords = {"password1": "a long password", "password2": "a long password"}
        student.post("/accounts/signup/", {"username": f"s{number}", "code": code, **passwords})
        student.post("/join/", {"code": code})
        assert send(student, "bot.py", source(), league=league.slug).status_code == 302
    assert league.players.count() == 60


def test_a_deadline_is_typed_and_shown_in_the_contests_zone(client, organiser):
    client.force_login(organiser)
    limits = {"cpu_seconds": 5, "memory_mb": 256, "bots_per_author": 1, "block_games": 100, "admission": "code"}
    when = {"deadline": "2027-03-01T23:59", "time_zone": "America/New_York"}
    client.post("/contests/new/", {"name": "CS", "preset": "eaai", "public": "on", **limits, **when})
    assert Contest.objects.get().deadline.isoformat() == "2027-03-02T04:59:00+00:00"
    assert "23:59 EST (America/New_York)" in client.get("/leagues/cs/").text
    assert 'value="2027-03-01T23:59"' in client.get("/leagues/cs/contest/settings/").text


@pytest.mark.needs("sandbox")
def test_a_teacher_plans_a_hidden_final_downloads_it_and_reveals_it(client, organiser, member, outsider):
    league = contests.create("CS", organiser, preset="classic", public=True)
    roster.join(member, league.contest.code)
    for user in (member, outsider):
        ready(user, league=league)
    client.force_login(organiser)
    assert "Round robin, 100" in client.get("/leagues/cs/contest/plan/").text
    final = client.post("/leagues/cs/contest/plan/", {"name": "Final", "size": "round_robin 10", "hidden": "on"}).url
    work()
    student = Client()
    student.force_login(member)
    hidden = [final, f"/duels/{Duel.objects.get().pk}/", f"/api/v1/duels/{Duel.objects.get().pk}/"]
    assert [student.get(address).status_code for address in hidden] == [404] * 3
    assert "Final" not in student.get(member.bots.get().get_absolute_url()).text
    assert b"".join(client.get(f"{final}grades.csv")).count(b"\n") == 3
    sources = zipfile.ZipFile(io.BytesIO(b"".join(client.get(f"{final}sources.zip"))))
    assert [name.rpartition("/")[2] for name in sources.namelist()] == ["bot.py", "left-out.txt"]
    assert b"outsider: did not join by a code" in sources.read("left-out.txt")
    client.post(f"{final}control/", {"action": "reveal"})
    assert [student.get(address).status_code for address in hidden] == [200] * 3


@pytest.mark.needs("sandbox")
def test_seeds_wait_for_the_end_and_logs_and_reasons_are_the_owners_alone(client, member):
    league = bot_league("simple", preset="eaai")
    faulty = source(
        "print('<b>my secret</b>')\nif view.rules.opening == 'offer' and view.turn > 2: raise KeyError('hush')"
    )
    version = ready(member, code=faulty)
    client.force_login(member)
    client.post(f"/bots/{version.bot_id}/enter/", {"league": League.objects.get().pk})
    tournaments.launch(league, "Cup", format="round_robin")
    duel = Duel.objects.get()
    page = client.get(duel.get_absolute_url()).text
    assert (duel.seed_hash in page, duel.seed in page) == (True, False)
    assert client.get(f"/duels/{duel.pk}/match.jsonl").status_code == 403
    work()
    fault = duel.faults.first()
    replay = f"/matches/{duel.pk}/replay/{fault.game}/{fault.hand}/?step={fault.move}"
    assert replay in client.get(duel.get_absolute_url()).text
    assert "&lt;b&gt;my secret" in client.get(replay).text
    assert "hush" in client.get(replay).text
    for address in (replay, duel.get_absolute_url(), version.get_absolute_url(), f"/api/v1/versions/{version.pk}/"):
        seen = Client().get(address)
        assert (seen.status_code, "my secret" in seen.text, "hush" in seen.text) == (200, False, False)


def test_the_site_lists_what_all_its_workers_offer_and_refuses_a_requirement_for_more(client, member):
    client.force_login(member)
    Worker.objects.create(name="a", queues="matches", packages={"numpy": "2.4", "scipy": "1.17", "torch": "2"})
    Worker.objects.create(name="b", queues="matches", packages={"numpy": "2.4", "scipy": "1.17"})
    assert "numpy 2.4, scipy 1.17." in client.get("/bots/").text

    def send(asked):
        file = SimpleUploadedFile("mine.zip", zipped({"bot.py": source(), "requirements.txt": asked}))
        return client.post("/bots/upload/", {"file": file})

    assert "asks for torch, which this site does not offer" in send("scipy\ntorch").text
    assert not Version.objects.filter(bot__owner=member).exists()
    assert send("scipy").status_code == 302
    Worker.objects.all().delete()
    assert "onnxruntime" in versions.offered_packages()


def test_which_one_plays_preselects_nothing(client, member):
    base = b"from upcard_kit import Bot\nclass Base(Bot): pass\n"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("base.py", base)
        archive.writestr("smart.py", b"from base import Base\nclass Smart(Base): pass\n")
    client.force_login(member)
    page = client.post("/bots/upload/", {"file": SimpleUploadedFile("mine.zip", file.getvalue())})
    assert [value for value, _ in page.context["form"].fields["entry"].widget.choices] == ["", "base.py", "smart.py"]
