"""Who may have a review and when, who pays for it, and what becomes of it."""

import pytest
from django.db.models.functions import Now
from django.test import Client
from django.utils import timezone

from bots import replays
from bots.competitions import duels
from cardroom import play, tasks
from core.ratelimit import RateLimit
from games import actions
from games.models import Match
from jobs.models import MAX_ATTEMPTS, Share
from league import deletion, links
from league.models import Event, Fixture
from league.results import writes
from reviews import access, jobs
from reviews.models import Review
from tests.cardroom.callers import Caller, let_pass
from tests.reviews.games import SHORT, against_simple, house, online, play_out, reviewed, work
from tests.support.jobs import run_next_job
from upcard_kit.review import EVALUATOR


def test_a_worker_makes_it_once_at_the_cost_of_whoever_asked(ann, member, lost):
    address = f"/reviews/{lost.key}/1/"
    assert "Review this game" in ann.get(address).text
    assert not Review.objects.exists()
    waiting = [ann.post(address, follow=True) for _ in range(2)][-1]
    assert "No worker is running" in waiting.text
    work()
    review = Review.objects.get()
    assert (review.state, review.evaluator, review.account) == ("ready", EVALUATOR, member)
    assert Share.objects.get(pk=member.pk).seconds > 0
    assert len(review.packed) < 1000 * lost.hands.count()
    ann.post(address)
    assert not run_next_job()


@pytest.mark.parametrize(("kind", "count", "games"), [("games", 2, 2), ("hollywood", 1, 1), ("hands", 3, 1)])
def test_there_is_none_until_the_whole_match_is_over(ann, fixture, kind, count, games):
    table = online(fixture, length_kind=kind, length_count=count)
    play_out(table, until=lambda table: table.results if kind == "games" else table.last_hand)
    assert not table.over
    for id in (table.key, fixture.match_id):
        addresses = [f"/reviews/{id}/", f"/reviews/{id}/1/", f"/api/v1/reviews/{id}/1/"]
        assert {call(address).status_code for address in addresses for call in (ann.get, ann.post)} == {403}
    assert "/reviews/" not in ann.get(f"/tables/{table.key}/hands/1/1/").text
    assert not ann.post(f"/players/{fixture.home_id}/accuracy/", follow=True).context["record"].sides
    assert not Review.objects.exists()

    play_out(table)
    by_table = reviewed(ann, f"/reviews/{table.key}/").context["figures"]
    assert by_table == reviewed(ann, f"/reviews/{fixture.match_id}/").context["figures"]
    assert (Review.objects.count(), by_table[0].games, by_table[0].hands) == (games, games, table.hands.count())
    assert by_table[0].mistake_count > by_table[1].mistake_count


def test_a_match_that_is_voided_in_play_has_one_once_that_has_ended_its_table(ann, fixture, organiser):
    table = play_out(online(fixture, length_kind="hands", length_count=3), until=lambda table: table.last_hand)
    assert ann.post(f"/reviews/{fixture.match_id}/").status_code == 403
    writes.void(fixture, by=organiser)
    table.refresh_from_db()
    assert table.over
    moment = reviewed(ann, f"/reviews/{fixture.match_id}/").context["chart"].points[0]
    assert ann.get(moment.url).status_code == 200


def test_a_casual_game_has_none_in_play_and_none_without_a_finished_hand(ann, member):
    table = against_simple(member)
    assert ann.post(f"/reviews/{table.key}/").status_code == 403
    play.resign(table, 0)
    assert "nothing to review" in ann.post(f"/reviews/{table.key}/", follow=True).text
    for address in (f"{table.key}/1", f"{table.key}/{2**61}", f"{2**70}/1", "٣/1", f"{10**17}/1"):
        assert ann.post(f"/reviews/{address}/").status_code == 404
    assert not Review.objects.exists()


def test_a_hidden_event_hides_its_reviews_as_it_does_its_replays(ann, fixture, organiser):
    play_out(online(fixture))
    reviewed(ann, f"/reviews/{fixture.match_id}/")
    Event.objects.update(hidden=True)
    stranger, desk = Client(), Client()
    desk.force_login(organiser)
    for address in (f"/matches/{fixture.match_id}/replay/1/1/", f"/reviews/{fixture.match_id}/1/"):
        assert (stranger.get(address).status_code, desk.get(address).status_code) == (404, 200)
    page = f"/players/{fixture.home_id}/"
    assert ["Accuracy online" in each.get(page).text for each in (stranger, desk)] == [False, True]


def test_a_newer_evaluator_makes_it_again_when_asked_and_the_old_one_stays_meanwhile(ann, lost):
    address = f"/reviews/{lost.key}/1/"
    reviewed(ann, address)
    Review.objects.update(evaluator=EVALUATOR - 1)
    assert "older evaluator" in ann.get(address).text
    assert not run_next_job()
    meanwhile = ann.post(address, follow=True)
    assert (meanwhile.context["progress"].waiting, bool(meanwhile.context["figures"])) == (1, True)
    work()
    assert Review.objects.get().evaluator == EVALUATOR


def test_a_failure_is_shown_and_can_be_tried_again(ann, lost):
    address, hand = f"/reviews/{lost.key}/1/", lost.hands.first()
    lost.hands.filter(pk=hand.pk).update(moves=b"\1")
    ann.post(address)
    for _ in range(MAX_ATTEMPTS):
        assert "waiting for review" in ann.get(address).text
        Review.objects.update(due_at=Now())
        assert run_next_job()
    assert "keeps failing" in ann.get(address).text
    hand.save()
    assert reviewed(ann, address).context["figures"]


def test_those_with_no_account_use_the_sites_share_and_a_link_has_its_own_rate_limit(fixture, monkeypatch):
    monkeypatch.setattr(jobs, "EACH", RateLimit("games reviewed for you", 1, 3600))
    play_out(online(fixture, length_count=3))
    guest, neighbour, bob = Client(), Client(), Client()
    bob.get(links.link_of(fixture.away).get_absolute_url())
    asked = [(guest, 1), (guest, 1), (neighbour, 2), (bob, 2), (bob, 3)]
    answers = [who.post(f"/reviews/{fixture.match_id}/{game}/").status_code for who, game in asked]
    assert answers == [302, 302, 429, 302, 429]
    assert list(Review.objects.values_list("account", flat=True)) == [None, None]


def test_the_operators_quota_holds_for_each_share(ann, fixture, settings):
    settings.UPCARD_MAX_QUEUED_REVIEWS = 1
    play_out(online(fixture, length_count=2))
    address = f"/reviews/{fixture.match_id}/"
    ann.post(address)
    assert "UPCARD_MAX_QUEUED_REVIEWS" in ann.post(address, follow=True).text
    assert Review.objects.count() == 1
    Client().post(address)
    assert Review.objects.count() == 2


def test_two_who_ask_at_once_do_not_take_it_from_its_worker(ann, lost):
    reviewed(ann, f"/reviews/{lost.key}/")
    Review.objects.update(evaluator=EVALUATOR - 1)
    first, second = (access.Subject(lost).games([1]) for _ in range(2))
    jobs.ask(jobs.Requester(None, {}), first)
    work()
    jobs.ask(jobs.Requester(None, {}), second)
    assert Review.objects.get().state == "ready"


def test_it_goes_ahead_of_its_accounts_blocks_waits_for_its_other_leg_and_is_pruned(admin_client, admin_user):
    done, playing = (duels.challenge(admin_user, house("random"), house("simple"), "classic", 2) for _ in range(2))
    Match.objects.update(rule_settings=SHORT.to_dict())
    assert admin_client.post(f"/reviews/{done.pk}/").status_code == 403
    run_next_job()
    admin_client.post(f"/reviews/{done.pk}/1/")
    assert isinstance(run_next_job(), Review)
    actions.void_match(playing.match, "test")
    assert replays.prune(timezone.now()) == 2
    assert not Review.objects.exists()
    assert admin_client.post(f"/reviews/{done.pk}/1/").status_code == 403
    assert "/reviews/" not in admin_client.get(done.get_absolute_url()).text


def test_it_is_deleted_with_its_table_or_its_match(ann, fixture, lost):
    play_out(online(fixture))
    reviewed(ann, "/play/accuracy/")
    assert Review.objects.count() == 2
    let_pass(tasks.KEPT_FOR_ACCOUNTS.total_seconds() + 1)
    tasks.prune()
    assert Review.objects.get().match == fixture.match
    deletion.purge_fixtures(Fixture.objects.all())
    assert not Review.objects.exists()


def test_a_program_asks_and_reads(member, lost):
    caller, address = Caller(member).client, f"/api/v1/reviews/{lost.key}/1/"
    assert caller.get(address).json() == {"state": "unasked", "evaluator": None, "hands": 0, "players": []}
    assert caller.post(address).status_code == 202
    work()
    answer = caller.post(address)
    ann, simple = answer.json()["players"]
    assert (answer.status_code, answer.json()["state"], ann["name"]) == (200, "ready", "member")
    assert ann["loss_a_hand"] > simple["loss_a_hand"]
    assert "part of a meld" in ann["costliest"][0]["why"]
