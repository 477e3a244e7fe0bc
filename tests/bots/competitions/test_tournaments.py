from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.utils import timezone

from accounts.deletion import delete_account
from bots import replays
from bots.competitions import enrolment, entries, estimates, tournaments
from bots.competitions.duels import challenge, compare_with_last
from bots.courses import contests, roster
from bots.courses.grades import Grades
from bots.jobs import capabilities, package_cache
from bots.models import BotFile, Duel, Entrant, Fault, Log, Version
from games.models import Hand
from jobs import presence
from jobs.models import Worker
from league import leagues
from league.draw.formats import FORMATS
from league.models import Event
from league.standings import tables
from tests.bots.leagues import bot_league, play_next, ready, upload, validate_next, work
from tests.kit.sources import source
from tests.support.mail import delivered
from upcard_kit.arena.transcripts import Audit

pytestmark = [pytest.mark.django_db, pytest.mark.needs("sandbox")]

PASSES_ITS_TRIAL_ONLY = source("if view.rules.opening == 'offer': print('my secret'); 1 / 0")


def table(event):
    return [(row.player.name, row.record) for row in tables.event_table(event)]


@pytest.mark.parametrize(
    ("format", "matches"), [("round_robin", 3), ("double_round_robin", 6), ("swiss", 2), ("knockout", 2)]
)
def test_an_event_runs_itself_to_its_end(member, format, matches):
    league = bot_league("random", "simple")
    ready(member, league=league)
    event = tournaments.launch(league, "Cup", format=format)
    work()
    event.refresh_from_db()
    assert (event.finished, event.fixtures.decided().count(), Fault.objects.count()) == (True, matches, 0)


def test_a_stored_match_verifies_and_pruning_changes_no_result(member):
    league = bot_league("simple")
    ready(member, code=source("print('thinking')"), league=league)
    event = tournaments.launch(league, "Cup", format="round_robin", length_count=6)
    work()
    heading, *lines = replays.transcript(Duel.objects.get())
    audit = Audit.begin(heading, Duel.objects.get().seed_hash)
    for line in lines:
        audit.check(line)
    assert (audit.games, audit.hands, Log.objects.count()) == (6, Hand.objects.count(), 6)

    before = table(event)
    call_command("prune", days=0)
    call_command("rebuild")
    assert (table(event), Hand.objects.exclude(moves=None).count(), Log.objects.count()) == (before, 0, 0)


@pytest.mark.parametrize("follows_uploads", [False, True])
def test_an_event_plays_one_version_of_a_bot_unless_it_follows_uploads(member, follows_uploads):
    league = bot_league("simple")
    first = ready(member, league=league)
    event = tournaments.launch(league, "Cup", format="double_round_robin", follows_uploads=follows_uploads)
    second = ready(member, code=source("'better'"))
    work()
    last = second if follows_uploads else first
    assert [{first, second} & set(duel.versions) for duel in event.duels.order_by("pk")] == [{first}, {last}]
    grades = Grades(event)
    [row] = (dict(zip(grades.headings, row, strict=True)) for row in grades.rows())
    assert (row["Version"], row["Note"]) == (last.number, "Played as v1, v2." if follows_uploads else None)


def test_the_same_files_again_are_the_same_version_and_a_failed_one_is_passed_over(member):
    league = bot_league()
    first = ready(member, league=league)
    assert upload(member, "MINE") == first
    failed = ready(member, code=source("1 / 0"))
    assert (failed.number, failed.status, "ZeroDivisionError" in failed.validation.log) == (2, "failed", True)
    assert list(entries.Lineup(league).versions.values()) == [first]


def test_with_no_sandbox_uploads_wait_and_house_bots_play(member, monkeypatch):
    monkeypatch.setattr(capabilities, "sandbox_problem", lambda: "This kernel does not offer Landlock.")
    presence.report("matches", 1)
    version = upload(member)
    tournaments.launch(bot_league("simple", "random"), "Cup", format="round_robin")
    assert validate_next() is None
    assert play_next().match.over
    assert Duel.objects.get().match.over
    assert "does not offer Landlock" in Version.objects.get(pk=version.pk).validation.waiting


def test_a_language_is_offered_and_played_only_where_a_worker_has_it(member):
    league = bot_league("simple")
    version = ready(member, league=league)
    tournaments.launch(league, "Cup", format="round_robin")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(capabilities, "runtime_problems", lambda: {"node": ""})
        assert play_next() is None
    Worker.objects.create(name="w", queues="matches", runtimes=["node"])
    with pytest.raises(ValidationError, match="No worker of this site has Python"):
        upload(member, version.bot.name, source("2"))


def test_a_ladder_places_a_newcomer_ranks_it_and_then_rests(member, monkeypatch):
    monkeypatch.setattr("bots.competitions.ladder.SETTLED_AFTER_MATCHES", 5)
    league = bot_league("random", "patient", length_count=20)
    ladder = tournaments.launch(league, "Ladder", format="ladder")
    work()
    version = ready(member, league=league)
    work()
    assert [rung.player.name for rung in ladder.rungs.all()][-1] == "house:random"
    assert ladder.rungs.get(version=version).games >= 40
    played = ladder.duels.count()
    work()
    assert ladder.duels.count() == played


def test_a_version_that_keeps_faulting_is_benched_and_its_author_told(
    member, client, settings, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr("bots.competitions.ladder.SETTLED_AFTER_MATCHES", 5)
    settings.UPCARD_SENDS_MAIL, member.email = True, "author@example.org"
    member.save()
    league = bot_league("random", "simple", "patient", preset="eaai", length_count=4)
    version = ready(member, code=PASSES_ITS_TRIAL_ONLY)
    entries.enter(version.bot, league)
    ladder = tournaments.launch(league, "Ladder", format="ladder")
    with django_capture_on_commit_callbacks(execute=True):
        work(2000)
    assert Entrant.objects.get(bot=version.bot).benched == version
    assert not ladder.rungs.filter(version=version).exists()
    assert [message.subject for message in delivered()] == ["Mine v1 has been benched"]
    assert "has benched it" in client.get(version.bot.get_absolute_url()).text


def test_a_version_test_stops_at_its_verdict(member):
    ready(member, code=source("return True"))
    duel = compare_with_last(member, ready(member))
    work()
    duel.refresh_from_db()
    assert (duel.match.over, duel.match.game_count, duel.match.winner) == (True, 100, 0)


def test_a_challenge_keeps_its_luck_through_a_rebuild_and_counts_the_games_really_won(member, client):
    shark = entries.house_bots().get(name="shark").versions.get()
    duel = challenge(member, ready(member), shark, "eaai", 20)
    Duel.objects.update(seed="luck")
    work()
    duel.refresh_from_db()
    tally = duel.tally
    assert tally.win_rate.value == duel.match.games_won[0] / 20 != tally.corrected_win_rate.value
    call_command("rebuild")
    assert Duel.objects.get().tally == tally
    client.force_login(member)
    assert "Less the luck" in client.get(duel.get_absolute_url()).text


def test_one_author_has_a_quota_and_goes_behind_the_others(member, outsider):
    house = [bot.versions.get() for bot in entries.house_bots()]
    mine, theirs = ready(member), ready(outsider)
    duels = [challenge(member, mine, opponent, "classic", 20) for opponent in house[:3]]
    assert challenge(member, mine, house[0], "classic", 20, reuse=True) == duels[0]
    with pytest.raises(ValidationError, match="You have 3"):
        challenge(member, mine, house[3], "classic", 20)
    latecomer = challenge(outsider, theirs, house[1], "classic", 20)
    assert {play_next(), play_next()} == {duels[0], latecomer}


def test_deleting_an_account_takes_its_files_and_words_and_leaves_results(member):
    league = bot_league("simple", preset="eaai")
    version = ready(member, "member's bot", PASSES_ITS_TRIAL_ONLY)
    entries.enter(version.bot, league)
    event = tournaments.launch(league, "Cup", format="double_round_robin")
    play_next()
    tournaments.advance(event)
    delete_account(member)
    work()
    package_cache.tidy()
    assert [(name, record.won) for name, record in table(event)] == [
        ("house:simple", 2),
        (f"Retired bot {version.bot_id}", 0),
    ]
    assert (BotFile.objects.count(), Log.objects.count(), list(package_cache.folder().glob("*/bot.py"))) == (0, 0, [])
    assert not Fault.objects.filter(reason__contains="ZeroDivision").exists()


def test_a_league_of_bots_can_be_deleted_whole(member):
    league = bot_league("simple")
    ready(member, league=league)
    tournaments.launch(league, "Cup", format="round_robin", yardsticks=entries.house_bots().filter(name="random"))
    work()
    leagues.delete_league(league)
    work()
    assert (Duel.objects.count(), Hand.objects.count(), member.bots.count()) == (0, 0, 1)


@pytest.fixture
def contest(organiser):
    return contests.create("CS 101", organiser, preset="classic", public=True, admission="code", bots_per_author=1)


def test_a_contest_takes_only_those_with_its_code_within_its_limits(contest, member):
    with pytest.raises(ValidationError, match="by invitation"):
        upload(member, league=contest)
    roster.join(member, contest.contest.code.lower())
    upload(member, league=contest)
    with pytest.raises(ValidationError, match="takes 1 from each author"):
        upload(member, "Second", league=contest)
    contests.change(contest, runtimes=["java"])
    with pytest.raises(ValidationError, match="only these languages: Java"):
        upload(member, code=source("2"), league=contest)
    assert Version.objects.count() == 1


def test_the_last_valid_version_before_the_deadline_counts_even_if_validated_after(contest, member, outsider):
    for student, user in zip(
        enrolment.add_students(contest, [("=Ann", "1"), ("Bob", "2"), ("Cy", "3")]), [member, outsider], strict=False
    ):
        roster.join(user, student.code)
        ready(user, league=contest)
    in_time = upload(member, code=source("2"))
    upload(member, code=source("1 / 0"))
    contests.change(contest, deadline=timezone.now())
    roster.extend(contest.students.get(user=outsider), timezone.now() + timedelta(days=1))
    upload(member, code=source("'too late'"))
    extended = upload(outsider, code=source("3"))
    yardsticks = entries.house_bots().filter(name="random")
    event = tournaments.launch(contest, "Final", format="round_robin", length_count=4, yardsticks=yardsticks)
    assert not event.duels.exists()
    while validate_next():
        pass
    work()
    assert set(event.duels.get(kind="fixture").versions) == {in_time, extended}

    grades = Grades(event)
    ann, _, cy = (dict(zip(grades.headings, row, strict=True)) for row in grades.rows())
    assert (ann["Version"], ann["SHA-256"], ann["Win rate v house:random"], ann["Faults"]) == (2, in_time.sha256, 1, 0)
    assert (ann["Rank"] in (1, 2), ann["95% low v house:random"] < 1, cy["Bot"]) == (True, True, None)


def test_pausing_holds_the_matches_and_cancelling_keeps_what_is_over():
    event = tournaments.launch(bot_league("random", "simple", "patient"), "Cup", format="round_robin")
    play_next()
    tournaments.advance(event)
    tournaments.pause(event, paused=True)
    assert play_next() is None
    assert (estimates.progress(event).played, estimates.progress(event).games) == (2, 6)
    tournaments.cancel(event, by=None)
    assert (event.finished, event.fixtures.decided().count(), event.fixtures.in_play().count()) == (True, 1, 0)


def test_sixty_bots_at_a_hundred_games_a_pairing_are_177000_games():
    assert FORMATS["round_robin"].match_count(60) * 100 == 177_000


def test_a_knockout_is_seeded_by_the_swiss_before_it():
    league = bot_league("random", "simple", "patient")
    swiss = tournaments.launch(league, "Swiss", format="swiss")
    work()
    ranks = {row.player.pk: row.rank for row in tables.event_table(Event.objects.get(pk=swiss.pk))}
    for _ in range(4):  # Unseeded, the draw is by lot.
        seeds = tournaments.launch(league, "Cup", format="knockout").entries.order_by("seed")
        assert [ranks[entry.player_id] for entry in seeds] == sorted(ranks.values())


def test_revealing_an_event_reveals_its_playoff(client, admin_user):
    event = tournaments.launch(bot_league("random", "simple"), "Cup", format="round_robin", qualifiers=2, hidden=True)
    work()
    assert event.playoffs.get().hidden
    client.force_login(admin_user)
    client.post(f"/events/{event.pk}/control/", {"action": "reveal"})
    assert not Event.objects.filter(hidden=True).exists()
