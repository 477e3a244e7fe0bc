import io
from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission
from django.core.exceptions import ValidationError
from django.test import Client
from django.utils import timezone

from accounts import tokens
from backups import league_files
from bots.competitions import entries, tournaments
from bots.courses import roster
from bots.jobs import scheduler
from bots.models import Block, Bot, Contest, Version
from cardroom import clocks, seating
from cardroom import tasks as table_tasks
from cardroom.models import OnlineEvent, Table
from core.models import Mail
from league import calendars, leagues, links, mail, notices, signups, tasks
from league.models import Event, League
from tests.bots.leagues import bot_league, play_next, upload
from tests.league.factories import knock, make_event
from tests.league.pad.late import LatePhone


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def with_link(player):
    client = Client()
    client.get(links.link_of(player).get_absolute_url())
    return client


def test_a_suspended_league_is_closed_to_all_but_administrators(act, admin_client, league, organiser, players, fixture):
    visitors = [Client(), signed_in(organiser), signed_in(players[0].user), with_link(players[1])]
    event, base = fixture.event, league.get_absolute_url()
    paths = [base, f"{base}embed/", f"{base}calendar.ics", f"/api/v1{base}", event.get_absolute_url()]
    paths += [f"/matches/{fixture.match_id}/", f"/api/v1/players/{players[0].pk}/", players[0].get_absolute_url()]
    assert {client.get(path).status_code for client in visitors for path in paths} == {200}
    act("suspend", league)
    assert {client.get(path).status_code for client in visitors for path in paths} == {404}
    assert "suspended" in admin_client.get(base).text
    act("lift_suspension", league)
    assert {client.get(path).status_code for client in visitors for path in paths} == {200}


def test_its_owner_is_told_and_cannot_change_it(act, league, organiser):
    act("suspend", league)
    owner = signed_in(organiser)
    assert "An administrator has suspended Tuesday Club" in owner.get("/").text
    assert owner.patch(f"/api/v1/leagues/{league.slug}/", {"name": "X"}, "application/json").status_code == 404


def test_staff_who_are_not_administrators_cannot_lift_it(act, league, member):
    act("suspend", league)
    member.is_staff = True
    member.save()
    member.user_permissions.add(Permission.objects.get(codename="change_league"))
    signed_in(member).post("/admin/league/league/", {"action": "lift_suspension", "_selected_action": league.pk})
    assert League.objects.get().suspended


def test_its_secret_links_stop_working(act, client, league, players, event):
    link = links.link_of(players[1])
    feed = f"{league.get_absolute_url()}calendar.ics?key={calendars._key(link, league)}"
    act("suspend", league)
    assert client.get(link.get_absolute_url()).status_code == 403
    assert client.get(feed).status_code == 404
    assert client.get(f"/events/{event.pk}/ask/{signups.guests_key(event)}/").status_code == 404


def test_a_pad_that_was_open_cannot_score(act, league, players, fixture):
    phone = LatePhone(players[1], fixture).enter(knock(0, 4, 18))
    act("suspend", league)
    assert phone.post().status_code == 404
    assert not league.kept_hands.exists()
    act("lift_suspension", league)
    assert phone.send()["landed"] == phone.keys


def test_it_sends_no_more_mail(act, sends_mail, league, players):
    players[1].email = "bob@example.org"
    players[1].save()
    league.subscriptions.create(address="bob@example.org", confirmed=True)
    notices.notify(league, players, notices.Kind.MESSAGE, "Before")
    assert Mail.objects.waiting().count() == 1
    act("suspend", league)
    notices.notify(league, players, notices.Kind.MESSAGE, "After")
    mail.send_own_links("bob@example.org")
    assert not Mail.objects.waiting().exists()


def test_its_timer_waits(act, league):
    event = make_event(league, state=Event.State.UPCOMING, date=league.today())
    act("suspend", league)
    tasks.after_change(league.pk)
    assert Event.objects.get(pk=event.pk).upcoming
    act("lift_suspension", league)
    tasks.after_change(league.pk)
    assert not Event.objects.get(pk=event.pk).upcoming


@pytest.fixture
def table(fixture, players):
    """Ann, by her account, against Bob, on a clock of three days."""
    OnlineEvent.objects.create(event=fixture.event, **clocks.slow())
    seating.sit_at_match(fixture, 0, seating.Sitter(players[0].user, "ann's key"))
    return seating.sit_at_match(fixture, 1, seating.Sitter(None, "bob's key", link=links.link_of(players[1])))


def test_its_card_tables_shut_out_players_and_their_streams(act, client, league, table):
    address, seat = f"/api/v1/tables/{table.key}/", {"Upcard-Seat": "bob's key"}
    assert client.get(address, headers=seat).status_code == 200
    act("suspend", league)
    assert client.get(address, headers=seat).status_code == 404
    assert Table.objects.get().access_version > table.access_version


def test_nobody_loses_on_time_through_it(act, league, table, later):
    act("suspend", league)
    later(days=5)
    table_tasks.sweep()
    act("lift_suspension", league)
    table_tasks.sweep()
    assert Table.objects.get().due_at > timezone.now() + timedelta(days=2)


def test_its_bots_wait_and_its_code_admits_nobody(act, member):
    arena = bot_league("random", "simple")
    code = Contest.objects.get_or_create(league=arena, defaults={"code": "ABCDEFGH"})[0].code
    tournaments.launch(arena, "Cup", format="round_robin")
    scheduler.sweep()
    assert roster.is_code(code)
    act("suspend", arena)
    assert not Block.objects.for_worker(None).exists()
    assert not roster.is_code(code)
    act("lift_suspension", arena)
    assert Block.objects.for_worker(None).exists()


def test_an_earlier_file_of_it_loads_suspended(act, league):
    league_files.export_league(league, file := io.BytesIO())
    leagues.change_league(league, name="Renamed")
    leagues.moderate(league, slug="renamed")
    assert not league_files.load_league(io.BytesIO(file.getvalue())).suspended
    act("suspend", league)
    assert league_files.load_league(io.BytesIO(file.getvalue())).suspended


@pytest.fixture
def bot(member):
    """It is ready, and in a league with a house bot."""
    version = upload(member, "Insult", league=bot_league("simple"))
    Version.objects.update(status=Version.Status.READY)
    version.validation.delete()
    return version.bot


def test_a_suspended_bot_loses_its_page_and_its_name(act, client, bot):
    players = "/leagues/arena/players/"
    act("suspend", bot)
    assert client.get(bot.get_absolute_url()).status_code == 404
    assert "Insult" not in client.get(players).text
    act("lift_suspension", bot)
    assert "Insult" in client.get(players).text


def test_a_suspended_bot_takes_no_upload_and_no_new_match(act, member, bot):
    act("suspend", bot)
    with pytest.raises(ValidationError, match="Insult is suspended"):
        upload(member, "Insult")
    assert len(entries.Lineup(League.objects.get()).versions) == 1


def test_a_suspended_bot_forfeits_without_being_run(act, bot):
    tournaments.launch(League.objects.get(), "Cup", format="round_robin")
    scheduler.sweep()
    act("suspend", bot)
    duel = play_next()
    assert duel.versions[duel.match.winner].bot.house
    assert duel.match.hand_count == 0


def test_a_suspended_account_is_shut_out(act, client, member, players):
    session, card, token = signed_in(member), with_link(players[0]), tokens.issue(member, "laptop")
    act("suspend", member)
    assert session.get("/accounts/").status_code == 302
    assert card.get(f"/players/{players[0].pk}/next/").status_code == 302
    assert client.get("/api/v1/leagues/", headers={"Authorization": f"Bearer {token}"}).status_code == 401
    assert (
        "is suspended" in client.post("/accounts/login/", {"username": "member", "password": "member's password"}).text
    )
    assert "is suspended" not in client.post("/accounts/login/", {"username": "member", "password": "wrong"}).text


def test_an_account_takes_what_it_owns_with_it_and_back(act, league, organiser, outsider):
    helped = outsider.organised_leagues.get()
    helped.organisers.add(organiser)
    own, worse = (Bot.objects.create(owner=organiser, name=name) for name in ("Own", "Worse"))
    act("suspend", worse)

    def suspended():
        return {row for model in (League, Bot) for row in model.objects.all() if row.suspended}

    act("suspend", organiser)
    assert suspended() == {league, own, worse}
    act("lift_suspension", organiser)
    assert suspended() == {worse}
    assert organiser.is_active


def test_an_administrator_cannot_suspend_their_own_account(act, admin_user):
    assert "cannot suspend your own" in act("suspend", admin_user).text


def test_the_admin_shows_who_owns_what(admin_client, league, organiser):
    account, page = f"/admin/accounts/user/{organiser.pk}/change/", f"/admin/league/league/{league.pk}/change/"
    assert account in admin_client.get(page).text
    assert page in admin_client.get(account).text
