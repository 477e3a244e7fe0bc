"""A teacher's bot never reaches a student, and the final deals do not while a classmate has yet to play them."""

from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone

from bots.competitions import entries
from bots.courses import assignments
from bots.models import Assignment, Duel
from tests.bots.classes import hand_in, make_contest, mark, set_assignment
from tests.bots.courses.course import api_of, end_extensions, enrol, reach_deadline, tomorrow
from tests.bots.leagues import ready, work
from tests.kit.sources import source

pytestmark = [pytest.mark.django_db, pytest.mark.needs("sandbox"), pytest.mark.usefixtures("short_marking")]

TELLS_ALL = source("print('saw', view.hand, view.top_discard)")


@pytest.fixture(autouse=True)
def no_fingerprints(monkeypatch):
    monkeypatch.setattr("bots.courses.integrity.queue_fingerprints", lambda *arguments: None)


@pytest.fixture
def contest(organiser):
    return make_contest(organiser)


@pytest.fixture
def ann(contest):
    hand_in(ann := enrol(contest, "Ann"), contest, TELLS_ALL)
    return ann


def opened(client, user, duel):
    """The statuses of every way to a duel's moves, logs or seed."""
    client.force_login(user)
    addresses = [
        *(reverse(name, args=[duel.pk]) for name in ("bots:duel", "bots:transcript", "reviews:match")),
        reverse("cardroom:replay", args=[duel.pk, 1, 1]),
        *(f"/api/v1/{path}/" for path in (f"duels/{duel.pk}", f"duels/{duel.pk}/replays/1/1", f"reviews/{duel.pk}/1")),
    ]
    return {client.get(address).status_code for address in addresses}


def a_week_passes():
    Assignment.objects.exclude(marked_at=None).update(marked_at=timezone.now() - timedelta(days=7, seconds=1))


def test_no_game_against_a_teachers_bot_ever_opens_to_a_student(client, contest, ann, organiser):
    first = set_assignment(contest, mark(ready(organiser, "Secret")))
    work()
    reach_deadline(first)
    a_week_passes()
    provisional, final = Duel.objects.order_by("pk")
    assert opened(client, ann, provisional) == opened(client, ann, final) == {404}
    assert api_of(ann).get("/api/v1/duels/").json()["results"] == []
    assert opened(client, organiser, final) == {200}


def test_a_student_cannot_find_read_challenge_or_play_a_teachers_bot(client, contest, ann, organiser):
    secret, api = ready(organiser, "Secret"), api_of(ann)
    first = set_assignment(contest, mark(secret))
    client.force_login(ann)
    pages = [secret.bot.get_absolute_url(), secret.get_absolute_url(), reverse("bots:source", args=[secret.bot_id, 1])]
    assert {client.get(page).status_code for page in [*pages, f"/api/v1/versions/{secret.pk}/"]} == {404}
    assert "Secret" not in client.get(reverse("bots:challenge")).text
    assert (
        api.post("/api/v1/duels/", {"version": ann.bots.get().versions.get().pk, "opponent": secret.pk}).status_code
        == 400
    )
    assert api.post("/api/v1/tables/", {"opponent": str(secret.pk)}).status_code == 400
    assert api.get(f"/api/v1/assignments/{first.pk}/").json()["marks"][0]["opponent"] is None


def test_a_private_yardstick_cannot_be_entered_by_accident(contest, organiser):
    set_assignment(contest, mark(secret := ready(organiser, "Secret")))
    with pytest.raises(ValidationError, match="private yardstick of First"):
        entries.enter(secret.bot, contest)


def test_a_provisional_game_against_a_house_bot_opens_to_its_authors_alone(client, contest, ann):
    set_assignment(contest)
    work()
    assert opened(client, ann, Duel.objects.get()) == {200}
    assert opened(client, enrol(contest, "Bob"), Duel.objects.get()) == {404}


def test_the_final_deals_open_a_week_after_the_last_extension(client, contest, ann):
    first, bob = set_assignment(contest), enrol(contest, "Bob")
    assignments.extend(first, bob.studies.get(), tomorrow() + timedelta(days=30))
    reach_deadline(first)
    a_week_passes()
    final = Duel.objects.get()
    assert opened(client, ann, final) == {404}
    end_extensions(first)
    assert opened(client, ann, final) == {404}
    a_week_passes()
    assert opened(client, ann, final) == {200}


@pytest.mark.parametrize("seen", [False, True])
def test_a_late_extension_gets_the_classs_deals_unless_they_have_been_opened(contest, ann, seen):
    first, bob = set_assignment(contest), enrol(contest, "Bob")
    reach_deadline(first)
    if seen:
        a_week_passes()
    assignments.extend(first, bob.studies.get(), tomorrow())
    hand_in(bob, contest)
    end_extensions(first)
    early, late = Duel.objects.filter(submission__final=True)
    assert (early.seed != late.seed) == seen


def test_the_duels_of_a_changed_assignment_stay_closed_until_they_are_deleted(client, contest, ann):
    reach_deadline(first := set_assignment(contest))
    assignments.change(first, games=4)
    assert opened(client, ann, Duel.objects.get()) == {404}
