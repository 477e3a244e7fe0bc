import pytest
from django.core.exceptions import ValidationError
from rest_framework.test import APIClient

from bots.competitions import duels, tournaments
from bots.competitions.entries import enter, house_bots
from bots.courses import contests
from bots.models import Contest, Duel, Run, Sponsor
from league import events, leagues, members
from league.draw import entries, manual_pairings
from league.models import Event, League
from tests.bots.leagues import upload, work

pytestmark = pytest.mark.django_db

FORM = {"name": "CS", "preset": "eaai", "admission": "open", "time_zone": "UTC", "bots_per_author": 1}
FORM |= {"block_games": 100, "cpu_seconds": 30, "memory_mb": 512}


def start(user, name="CS", house=("random", "simple")):
    league = contests.create(name, user, preset="classic", public=True)
    for bot in house_bots().filter(name__in=house):
        enter(bot, league)
    return league


@pytest.fixture
def contest(organiser):
    return start(organiser)


@pytest.fixture
def api(organiser):
    client = APIClient()
    client.force_authenticate(organiser)
    return client


@pytest.mark.parametrize(("field", "asked"), [("cpu_seconds", 600), ("memory_mb", 8192)])
def test_a_contests_limits_stay_under_the_operators(client, organiser, settings, field, asked):
    client.force_login(organiser)
    setting = f"UPCARD_MAX_{field.upper()}"
    assert setting in client.post("/contests/new/", FORM | {field: asked}).text
    assert not League.objects.exists()
    setattr(settings, setting, asked)
    client.post("/contests/new/", FORM | {field: asked})
    assert getattr(Contest.objects.get(), field) == asked


def test_limits_that_were_set_before_a_quota_come_down_to_it(contest, settings):
    Contest.objects.update(cpu_seconds=600, memory_mb=8192)
    settings.UPCARD_MAX_MEMORY_MB = 256
    contests.change(contest, bots_per_author=2)
    duel = tournaments.launch(contest, "Cup", format="round_robin").duels.get()
    assert (duel.cpu_seconds, duel.memory_mb) == (60, 256)


def test_long_matches_are_refused_on_the_page_in_the_admin_and_by_the_api(
    contest, client, admin_client, api, organiser
):
    client.force_login(organiser)
    event = events.create_event(contest, "Cup", format="round_robin")
    shown = admin_client.get(f"/admin/league/event/{event.pk}/change/").context["adminform"].form
    typed = {field.name: field.value() for field in shown if field.value() is not None and field.value() is not False}
    answers = [
        client.post("/leagues/cs/contest/plan/", {"name": "Long", "size": "round_robin 9998"}),
        admin_client.post(f"/admin/league/event/{event.pk}/change/", typed | {"length_count": 9998}, follow=True),
        api.post("/api/v1/events/", {"league": contest.pk, "name": "Long", "length_count": 9998}),
        api.patch(f"/api/v1/events/{event.pk}/", {"length_count": 9998}),
        api.patch(f"/api/v1/leagues/{contest.slug}/", {"length_count": 9998}),
    ]
    assert ["UPCARD_MAX_MATCH_GAMES" in answer.text for answer in answers] == [True] * 5
    assert list(Event.objects.values_list("length_count", flat=True)) == [100]


def test_bots_do_not_play_to_ten_thousand_points_but_people_may(api, contest):
    rules = {"house_rules": {"target": 10_000}}
    assert "UPCARD_MAX_TARGET" in api.patch(f"/api/v1/leagues/{contest.slug}/", rules).text
    assert "UPCARD_MAX_TARGET" in api.post("/api/v1/leagues/", {"name": "Long", "kind": "bots", **rules}).text
    assert api.post("/api/v1/leagues/", {"name": "Club", **rules}).status_code == 201


def test_events_are_counted_over_all_of_an_accounts_leagues(contest, organiser, outsider, settings):
    settings.UPCARD_MAX_EVENTS = 2
    first, _ = (events.create_event(contest, name) for name in "AB")
    second = start(organiser, "Second")
    with pytest.raises(ValidationError, match="UPCARD_MAX_EVENTS"):
        events.create_event(second, "C")
    events.create_event(start(outsider, "Theirs"), "C")
    events.finish_event(first)
    events.create_event(second, "C")
    with pytest.raises(ValidationError, match="UPCARD_MAX_EVENTS"):
        events.reopen_event(first)


def test_no_way_of_adding_games_passes_the_quota_and_playing_them_makes_room(contest, settings):
    settings.UPCARD_MAX_QUEUED_GAMES = 5
    cup = tournaments.launch(contest, "Cup", format="double_round_robin", length_count=2)
    latecomer = enter(house_bots().get(name="patient"), contest).player
    for more in (
        lambda: tournaments.launch(contest, "Another", format="knockout", length_count=2),
        lambda: entries.enter(cup, latecomer),
        lambda: events.change_event(cup, length_count=4),
        lambda: [manual_pairings.add_match(cup, *contest.players.exclude(pk=latecomer.pk)) for _ in range(2)],
    ):
        with pytest.raises(ValidationError, match="UPCARD_MAX_QUEUED_GAMES"):
            more()
    work()
    tournaments.launch(contest, "Another", format="knockout", length_count=2)


def test_an_event_that_is_over_a_new_quota_can_be_renamed_and_plays_to_its_end(contest, settings):
    cup = tournaments.launch(contest, "Cup", format="double_round_robin", length_count=4)
    settings.UPCARD_MAX_QUEUED_GAMES = settings.UPCARD_MAX_MATCH_GAMES = settings.UPCARD_MAX_TARGET = 2
    events.change_event(cup, name="Trophy")
    leagues.change_league(contest, name="CS 2")
    work()
    assert Event.objects.get().finished


def test_the_defaults_fit_a_class_of_sixty_with_a_ladder_and_a_double_round_robin(organiser):
    league = start(organiser, house=())
    Run.objects.create(event=events.create_event(league, "Practice", format="ladder"))
    final = events.create_event(league, "Final", format="double_round_robin")
    Run.objects.create(event=final).yardsticks.set(house_bots())
    entries.change_field(final, arriving=members.add_players(league, [f"Bot {number}" for number in range(60)]))
    assert (final.entries.count(), final.length_count) == (60, 100)
    with pytest.raises(ValidationError, match="leave 768,000 games"):
        events.change_event(final, length_count=200)


def test_where_only_administrators_start_contests_their_teacher_runs_it(client, api, organiser, admin_user, settings):
    settings.UPCARD_CONTESTS = "administrators"
    client.force_login(organiser)
    for answer in (client.post("/contests/new/", FORM), api.post("/api/v1/leagues/", {"name": "CS", "kind": "bots"})):
        assert "only an administrator can start" in answer.text
    assert not League.objects.exists()
    assert api.post("/api/v1/leagues/", {"name": "Club"}).status_code == 201
    leagues.appoint(league := start(admin_user), organiser)
    assert client.post("/leagues/cs/contest/plan/", {"name": "Final", "size": "round_robin 2"}).status_code == 302
    assert Sponsor.of(league) == organiser.pk


def test_an_account_has_only_so_many_trials_waiting(member, settings):
    settings.UPCARD_MAX_QUEUED_TRIALS = 1
    first = upload(member)
    assert upload(member) == first
    with pytest.raises(ValidationError, match="UPCARD_MAX_QUEUED_TRIALS"):
        upload(member, "Second")
    assert member.bots.count() == 1


def test_a_challenge_is_under_the_same_quotas(member, settings):
    settings.UPCARD_MAX_MATCH_GAMES, settings.UPCARD_MAX_CPU_SECONDS = 100, 5
    a, b = (bot.versions.get() for bot in house_bots()[:2])
    with pytest.raises(ValidationError, match="UPCARD_MAX_MATCH_GAMES"):
        duels.challenge(member, a, b, "classic", 500)
    duels.challenge(member, a, b, "classic", 100)
    assert Duel.objects.get().cpu_seconds == 5
