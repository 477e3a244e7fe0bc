"""Members' addresses, their invitations, and the mail that follows."""

import io
import re
import zipfile
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from backups import league_files
from core import outbox
from core.models import Mail
from league import links, mail, members
from league.models import Notice, Player, Subscription
from league.notices import Kind, notify
from tests.league.factories import make_league
from tests.support.mail import SITE, delivered

pytestmark = pytest.mark.django_db

ADDRESS = "bob@example.org"


@pytest.fixture
def bob(players, sends_mail):
    members.change_player(players[1], email=ADDRESS)
    return players[1]


@pytest.fixture
def desk(organiser, league):
    """Post to a page under Manage, and return the page that follows."""
    client = Client()
    client.force_login(organiser)

    def post(page, **data):
        return client.post(f"/leagues/{league.slug}/manage/{page}/", data, follow=True).text

    post.client = client
    return post


def own_link(message):
    return re.search(rf"{SITE}(/m/\S+)", message.body)[1]


def off_link(message):
    return message.extra_headers["List-Unsubscribe"].strip("<>").removeprefix(SITE)


@pytest.fixture
def invitation(bob, desk):
    desk("send-links")
    [message] = delivered()
    return message


@pytest.fixture
def phone(invitation):
    """Bob's, after he has opened his invitation."""
    client = Client()
    client.get(own_link(invitation))
    return client


def mailed(player, kind=Kind.ANNOUNCEMENT, **more):
    notify(player.league, [player], kind, "Spring Cup", "On Friday.", **more)
    return delivered()


def addresses(league):
    return dict(league.players.exclude(email="").values_list("name", "email"))


@pytest.mark.parametrize(
    "pasted",
    [
        "Eve Lee, eve@example.org",
        "Eve Lee <eve@example.org>",
        "Name\tEmail\nEve Lee\teve@example.org",
        "1. Eve Lee (mailto:eve@example.org), 07700 900000",
        "Eve Lee eve@example.org.",
    ],
)
def test_an_address_is_pasted_with_its_name(desk, league, pasted):
    desk("members", members=pasted)
    assert addresses(league) == {"Eve Lee": "eve@example.org"}


def test_an_address_alone_does_not_become_a_public_name(desk, league):
    desk("members", members="eve.lee+gin@example.org")
    assert addresses(league) == {"Eve Lee": "eve.lee+gin@example.org"}


def test_a_new_club_takes_addresses(desk):
    form = {"name": "New", "members": "Eve, eve@example.org", "length_kind": "games", "length_count": 1}
    desk.client.post("/start/", form | {"preset": "classic"})
    assert Player.objects.get(name="Eve").email == "eve@example.org"


def test_a_bad_address_is_named_and_nothing_is_saved(desk, league):
    page = desk("members", members="Eve, eve@example.org\nFay, fay@example")
    assert "fay@example”, is not a valid one" in page
    assert not league.players.exists()


def test_pasting_again_fills_in_only_the_missing_addresses(desk, league, bob):
    pasted = "Bob, robert@example.org\ncy, cy@example.org"
    seen = re.search(r'name="members_seen" value="(\w+)"', desk("members", members=pasted))[1]
    page = desk("members", members=pasted, members_seen=seen)
    assert addresses(league) == {"Bob": ADDRESS, "Cy": "cy@example.org"}
    assert "These keep the address they had: Bob." in page


def test_only_an_organiser_sees_an_address(bob, league, fixture, member, outsider, desk, phone):
    api = ["/api/v1/players/", f"/api/v1/players/{bob.pk}/"]
    pages = [bob.get_absolute_url(), f"/players/{bob.pk}/next/", f"/leagues/{league.slug}/players/"]
    others = [Client(), Client(), Client()]
    others[0].force_login(member)
    others[1].force_login(outsider)
    for client in [*others, phone]:
        assert [path for path in [*api, *pages] if ADDRESS in client.get(path).text] == []
    for path in [*api, f"/leagues/{league.slug}/manage/members/"]:
        assert ADDRESS in desk.client.get(path).text


def test_an_address_is_not_kept_in_the_history(bob):
    assert ADDRESS not in str(list(bob.history.values()))


def test_a_league_file_keeps_addresses_and_not_their_consent(league, phone):
    league_files.export_league(league, file := io.BytesIO())
    archive = zipfile.ZipFile(file)
    assert not any(Subscription.objects.get().secret.encode() in archive.read(name) for name in archive.namelist())
    file.seek(0)
    copy = league_files.load_league(file).players.get(email=ADDRESS)
    assert mailed(copy) == []


def test_sending_links_says_who_was_left_out(bob, desk):
    assert "Mail is on its way to 1. Not mailed: 3 with no address." in desk("send-links")


def test_the_invitation_opens_the_members_own_page(invitation, bob):
    assert invitation.to == [ADDRESS]
    assert Client().get(own_link(invitation), follow=True).request["PATH_INFO"] == f"/players/{bob.pk}/next/"


def test_an_address_that_has_not_answered_gets_nothing_else(invitation, bob, desk):
    desk("message", subject="Buy", text="Pills")
    desk("send-links")
    assert mailed(bob) == []
    assert bob.notices.count() == 2


def test_the_organiser_cannot_answer_for_a_member(invitation, bob, desk):
    desk.client.get(links.link_of(bob).get_absolute_url())
    assert mailed(bob) == []


def test_an_address_is_invited_three_times_at_most(bob, desk):
    for _ in range(5):
        desk("send-links")
        Subscription.objects.update(invited_at=timezone.now() - timedelta(days=8))
        Mail.objects.update(queued_at=timezone.now() - timedelta(days=2))
    assert len(delivered()) == 3


def test_many_leagues_cannot_flood_one_address(sends_mail, organiser):
    for number in range(5):
        league = make_league(f"Club {number}")
        members.add_player(league, "Bob", email=ADDRESS)
        members.send_links(league, by=organiser)
    assert len(delivered()) == 3


def test_a_name_puts_no_link_into_an_invitation(bob, league, organiser):
    league.name = "Go to https://pills.example"
    members.change_player(bob, name="www.pills.example")
    members.send_links(league, by=organiser)
    assert "pills.example" not in delivered()[0].message().as_string()


def test_two_who_share_an_address_get_one_mail_with_both_links(bob, players, desk):
    members.change_player(players[2], email=ADDRESS.upper())
    desk("send-links")
    [message] = delivered()
    assert message.body.count(f"{SITE}/m/") == 2


def test_a_notice_is_mailed_once_the_address_has_answered(phone, bob):
    [message] = mailed(bob)
    assert message.subject == "Spring Cup"
    assert message.body.startswith("On Friday.")


def test_a_notices_link_signs_in_and_leads_to_its_page(phone, bob, event, league):
    league.public = False
    league.save()
    [message] = mailed(bob, path=event.get_absolute_url())
    response = Client().get(own_link(message), follow=True)
    assert response.status_code == 200
    assert response.request["PATH_INFO"] == event.get_absolute_url()


def test_a_link_leads_to_no_other_site(invitation, bob):
    assert Client().get(f"{own_link(invitation)}?next=//example.com/").url == f"/players/{bob.pk}/next/"


def test_revoking_a_link_also_revokes_it_in_mail(invitation, bob):
    links.revoke(bob)
    assert Client().get(own_link(invitation)).url == "/p/"


def test_a_changed_address_has_to_answer_again(phone, bob):
    members.change_player(bob, email="victim@example.org")
    assert mailed(bob) == []


def test_one_click_turns_mail_off(phone, bob):
    [message] = mailed(bob)
    service = Client(enforce_csrf_checks=True)
    assert message.extra_headers["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    assert service.post(off_link(message), {"List-Unsubscribe": "One-Click"}).status_code == 200
    assert mailed(bob) == []


def test_the_unsubscribe_link_arrives_whole(smtp_server, bob, desk):
    desk("send-links")
    outbox.deliver()
    secret = Subscription.objects.get().secret
    assert smtp_server.inbox[0]["List-Unsubscribe"].strip() == f"<{SITE}/mail/switch/{secret}/>"


def test_looking_at_the_unsubscribe_link_changes_nothing(phone, invitation, bob):
    assert "Turn mail off" in Client().get(off_link(invitation)).text
    assert len(mailed(bob)) == 1


def test_turning_off_stops_what_is_waiting(phone, invitation, bob, league):
    notify(league, [bob], Kind.ANNOUNCEMENT, "Cup")
    Client().post(off_link(invitation))
    assert delivered() == []


def test_mail_can_be_turned_on_again(phone, invitation, bob):
    phone.post(f"/players/{bob.pk}/mail-off/")
    assert mailed(bob) == []
    Client().post(off_link(invitation), {"mail": "on"})
    assert len(mailed(bob)) == 1


def test_mail_stays_off_for_a_member_who_is_added_again(phone, invitation, bob, desk):
    Client().post(off_link(invitation))
    members.remove_player(bob)
    desk("members", members=f"Robert, {ADDRESS}")
    assert "1 with mail turned off" in desk("send-links")


def test_mail_me_my_link_says_the_same_for_any_address(phone, bob):
    pages = [Client().post("/mail/my-link/", {"email": each}, follow=True) for each in (ADDRESS.upper(), "x@y.org")]
    assert all("If a league has that address" in page.text for page in pages)
    assert [message.to for message in delivered()] == [[ADDRESS]]


def test_mail_me_my_link_cannot_flood_an_address(phone):
    for _ in range(8):
        Client().post("/mail/my-link/", {"email": ADDRESS})
    assert len(delivered()) == 5


def test_invitations_stop_at_the_daily_limit_and_go_on_the_next_day(sends_mail, settings, desk):
    settings.UPCARD_MAX_DAILY_INVITATIONS = 2
    desk("members", members="\n".join(f"{name}, {name}@example.org" for name in ("eve", "fay", "gus")))
    assert "1 because today&#x27;s limit" in desk("send-links")
    Mail.objects.update(queued_at=timezone.now() - timedelta(days=1))
    desk("send-links")
    assert [message.to[0][:3] for message in delivered()] == ["eve", "fay", "gus"]


def test_the_daily_limit_covers_all_of_an_accounts_leagues(phone, settings, organiser):
    settings.UPCARD_MAX_DAILY_MAILS = 1
    members.add_player(other := make_league("Other"), "Eve", email="eve@example.org")
    members.send_links(other, by=organiser)
    assert delivered() == []


def test_a_notice_past_the_daily_limit_is_only_shown(phone, bob, settings):
    settings.UPCARD_MAX_DAILY_MAILS = 1
    assert mailed(bob) == []
    assert bob.notices.count() == 1


def test_an_account_is_invited_and_told_like_a_player(sends_mail, league, organiser, outsider):
    outsider.email = "student@example.org"
    mail.send_links(league, [outsider], by=organiser)
    Client().get(own_link(delivered()[0]))
    notify(league, [outsider], Kind.RESULTS, "Grades")
    assert [message.to for message in delivered()] == [[outsider.email]]


def test_of_accounts_only_an_organisers_is_alerted_without_an_invitation(sends_mail, league, organiser, outsider):
    organiser.email, outsider.email = "organiser@example.org", "student@example.org"
    notify(league, [organiser, outsider], Kind.REMINDER, "The Cup has been paused")
    assert [message.to for message in delivered()] == [[organiser.email]]


def test_a_message_reaches_every_members_page_and_those_who_want_mail(phone, players, desk):
    members.change_player(players[3], guest=True)
    desk("message", subject="Moved", text="We meet <upstairs>.")
    assert [notice.player for notice in Notice.objects.order_by("pk")] == players[:3]
    assert "We meet <upstairs>." in delivered()[0].body


def test_without_mail_a_message_can_be_copied(players, desk):
    assert "Moved\n\nWe meet &lt;upstairs&gt;.</textarea>" in desk(
        "message", subject="Moved", text="We meet <upstairs>."
    )


def test_without_mail_there_is_a_sheet_of_links(players, league, desk):
    page = desk.client.get(f"/leagues/{league.slug}/manage/links/").text
    file = b"".join(desk.client.get(f"/leagues/{league.slug}/manage/links.csv")).decode()
    for player in players:
        assert links.link_of(player).get_absolute_url() in page
        assert links.link_of(player).get_absolute_url() in file
    assert "This site sends no mail" in desk("send-links")


def test_the_organiser_sees_that_an_invitation_was_refused(smtp_server, bob, league, desk):
    smtp_server.refuses = {ADDRESS: "550 No such user"}
    desk("send-links")
    outbox.deliver()
    assert "not delivered: 550 No such user" in desk.client.get(f"/leagues/{league.slug}/manage/members/").text


def test_the_api_sends_links_and_messages(bob, league, desk):
    def post(call, **body):
        return desk.client.post(f"/api/v1/leagues/{league.slug}/{call}/", body, "application/json").json()

    assert post("send-links") == {"sent": 1, "no_address": 3, "unanswered": 0, "turned_off": 0, "over_limit": 0}
    assert post("message", subject="Moved", text="Upstairs")["unanswered"] == 1


@pytest.mark.parametrize(
    ("address", "status", "stored"), [("b@y.org", 200, "b@y.org"), ("", 200, ""), ("b", 400, ADDRESS)]
)
def test_the_api_changes_an_address(bob, desk, address, status, stored):
    assert desk.client.patch(f"/api/v1/players/{bob.pk}/", {"email": address}, "application/json").status_code == status
    assert Player.objects.get(pk=bob.pk).email == stored


def test_the_api_lists_only_a_members_own_notices(phone, bob, league, players):
    notify(league, players, Kind.MESSAGE, "Hello")
    assert [each["player"] for each in phone.get("/api/v1/notices/").json()["results"]] == [bob.pk]
    assert Client().get("/api/v1/notices/").json()["results"] == []


def test_the_admin_sends_links_and_shows_no_secret(bob, admin_client):
    admin_client.post("/admin/league/player/", {"action": "send_links", "_selected_action": [bob.pk]})
    subscription = Subscription.objects.get()
    for path in (f"core/mail/{Mail.objects.get().pk}", f"league/subscription/{subscription.pk}"):
        page = admin_client.get(f"/admin/{path}/change/").text
        assert ADDRESS in page
        assert subscription.secret not in page


def test_mailing_many_takes_no_more_queries(sends_mail, league, organiser, django_assert_max_num_queries):
    people = Player.objects.bulk_create(Player(league=league, name=n, email=f"{n}@example.org") for n in range(60))
    with django_assert_max_num_queries(35):
        members.send_links(league, by=organiser)
    Subscription.objects.update(confirmed=True)
    with django_assert_max_num_queries(12):
        notify(league, people, Kind.ANNOUNCEMENT, "Cup")
    assert Mail.objects.count() == 120


@pytest.fixture
def doctor(monkeypatch, capsys):
    """What `upcard doctor` says about mail. Its slow checks of the machine are left out."""
    monkeypatch.setattr("upcard.management.commands.doctor._machine", list)
    monkeypatch.setattr("upcard.management.commands.doctor._proxy", list)
    monkeypatch.setattr("upcard.management.commands.doctor.is_migrated", lambda: True)

    def run():
        with pytest.raises(SystemExit):  # No worker runs.
            call_command("doctor")
        return [line for line in capsys.readouterr().out.splitlines() if line.split()[1] in ("mail", "outbox")]

    return run


def test_doctor_passes_a_working_mail_server_and_sends_nothing(smtp_server, doctor):
    [finding] = doctor()
    assert finding.startswith("ok")
    assert smtp_server.inbox == []


def test_doctor_names_a_mail_server_that_is_down_and_the_mail_that_waits(smtp_server, doctor):
    smtp_server.stop()
    outbox.queue([Mail(address=ADDRESS, queued_at=timezone.now() - timedelta(hours=1))])
    waiting, server = doctor()
    assert "1 have waited" in waiting
    assert server.startswith("FAIL")
    assert "UPCARD_EMAIL_URL" in server
