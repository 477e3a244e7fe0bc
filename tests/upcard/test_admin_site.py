import io
import re

from django.contrib import admin
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from backups import league_files
from core.models import Mail
from league import leagues
from league.models import Fixture, Player


def test_the_front_page_leads_with_the_game(admin_client):
    sections = admin_client.get("/admin/").context["app_list"]
    assert [model["name"] for model in sections[0]["models"]] == ["Leagues", "Players", "Events", "Matches", "Hands"]
    assert [section["name"] for section in sections[1:3]] == ["Bots", "Accounts"]


def test_machinery_has_its_own_page_and_no_model_is_lost(admin_client):
    front, machinery = admin_client.get("/admin/").text, admin_client.get("/admin/machinery/").text
    for address in ("/admin/axes/", "/admin/bots/block/", "/admin/bots/fingerprint/", "/admin/bots/validation/"):
        assert address not in front
    for model in admin.site._registry:
        assert reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist") in front + machinery


def test_each_count_on_the_front_page_leads_to_its_rows(admin_client, fixture, players, outsider):
    Fixture.objects.update(disputed_by=players[0])
    Player.objects.filter(pk=players[1].pk).update(claimed_by=outsider)
    Mail.objects.bulk_create(Mail(address="ann@example.org", error=error) for error in ("", "Refused"))
    found = {each.title: each for each in admin_client.get("/admin/").context["activities"] if "?" in each.url}
    assert [
        found[title].total for title in ("Events in play", "Open disputes", "Claims of a player", "Stuck mail")
    ] == [1] * 4
    for activity in found.values():
        assert admin_client.get(activity.url).context["cl"].result_count == activity.total, activity.title
        assert all(admin_client.get(url).status_code == 200 for _, url in activity.latest)


def test_an_event_on_the_front_page_is_named_with_its_league(admin_client, event):
    in_play = admin_client.get("/admin/").context["activities"][0]
    assert [name for name, _ in in_play.latest] == [f"{event} ({event.league})"]


def test_a_new_hand_is_not_asked_about_what_its_rules_leave_out(admin_client, fixture):
    page = admin_client.get(f"/admin/games/hand/add/?fixture={fixture.pk}").text
    assert 'name="knocker"' in page
    assert 'name="upcard"' not in page
    assert 'name="big_gin"' not in page


def test_a_new_hand_of_oklahoma_is_asked_for_its_upcard(admin_client, league, fixture):
    leagues.change_league(league, preset="oklahoma")
    fixture = Fixture.objects.get()
    assert 'name="upcard"' in admin_client.get(f"/admin/games/hand/add/?fixture={fixture.pk}").text


def test_staff_see_only_what_they_may_view(client, member, event):
    member.is_staff = True
    member.save()
    member.user_permissions.add(Permission.objects.get(codename="view_event"))
    client.force_login(member)
    assert [each.title for each in client.get("/admin/").context["activities"]] == ["Events in play"]


def test_a_new_round_robin_leads_on_to_its_first_result(admin_client, league, players):
    fields = {"league": league.pk, "name": "Cup", "format": "round_robin", "everyone": "on"}
    play = admin_client.post("/admin/league/event/add/", fields).url
    assert "Schedule it and open round 1" in admin_client.get(play).text
    page = admin_client.post(play, {"round": 1}, follow=True).text
    record, fixture = re.search(r'href="(\S+fixture=(\d+))">Record a hand', page).groups()
    assert admin_client.post(record, {"fixture": fixture, "winner": 0, "points": 100}).url == play


def test_an_empty_hand_is_refused(admin_client, fixture):
    assert "or that the hand was cancelled" in admin_client.post("/admin/games/hand/add/", {"fixture": fixture.pk}).text


def league_form(admin_client, league, **changes):
    address = f"/admin/league/league/{league.pk}/change/"
    form = admin_client.get(address).context["adminform"].form
    fields = {
        name: form[name].value() for name in form.fields if name != "tiebreaks" and form[name].value() is not None
    }
    page = admin_client.post(address, fields | {"organisers": league.organisers.get().pk} | changes)
    league.refresh_from_db()
    return page


def test_house_rules_are_fields_and_are_kept(admin_client, league):
    league_form(admin_client, league, target=150, game_bonus=50, spade_doubles="on")
    league_form(admin_client, league, game_bonus="")
    assert league.house_rules == {"target": 150, "spade_doubles": True}


def test_an_administrator_changes_a_leagues_address(admin_client, league, outsider):
    old = league.get_absolute_url()
    assert "already exists" in league_form(admin_client, league, slug="another-club").text
    league_form(admin_client, league, slug="polite")
    assert admin_client.get("/leagues/polite/").status_code == 200
    assert admin_client.get(old).status_code == 404


def test_loading_a_league_is_linked_and_says_what_it_did(admin_client, league, fixture):
    assert 'href="/load/"' in admin_client.get("/admin/").text
    assert 'href="/load/"' in admin_client.get("/admin/league/league/").text
    league_files.export_league(league, file := io.BytesIO())
    sent = {"file": SimpleUploadedFile("club.upcard", file.getvalue()), "again": "on"}
    assert "with 4 players, 1 event and 1 match." in admin_client.post("/load/", sent, follow=True).text
