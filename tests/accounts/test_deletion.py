from io import StringIO

import pytest
from django.core.management import call_command
from django.db import models
from django.test import Client

from accounts import tokens
from accounts.models import User


def everything_stored():
    call_command("dumpdata", stdout=(dump := StringIO()))
    return dump.getvalue().lower()


def test_deleting_leaves_no_trace_of_the_person_and_keeps_their_matches(member, fixture, client):
    User.objects.filter(pk=member.pk).update(username="zelda", email="zelda@example.org")
    tokens.issue(member, "zelda's laptop")
    Client().post("/accounts/login/", {"username": "Zelda", "password": "wrong"})
    client.force_login(member)

    assert "not your password" in client.post("/accounts/delete/", {"password": "wrong"}).text
    assert "zelda" in everything_stored()
    assert client.post("/accounts/delete/", {"password": "member's password"}).status_code == 302
    assert "zelda" not in everything_stored()
    fixture.refresh_from_db()
    assert fixture.match


def test_the_admin_deletes_in_the_same_way(admin_client, admin_user):
    user = User.objects.create_user("zelda")
    admin_client.post(
        f"/admin/accounts/user/{user.pk}/password/",
        {"password1": "ace of spades", "password2": "ace of spades"},
    )
    everyone = {"action": "delete_selected", "_selected_action": [user.pk, admin_user.pk], "post": "yes"}
    assert admin_client.post("/admin/accounts/user/", everyone).status_code == 403
    admin_client.post(f"/admin/accounts/user/{user.pk}/delete/", {"post": "yes"})
    assert "zelda" not in everything_stored()


def test_the_last_administrator_cannot_leave(admin_client):
    assert "only administrator" in admin_client.post("/accounts/delete/", {"password": "password"}).text
    assert User.objects.exists()


def test_no_foreign_key_can_block_deleting_an_account():
    relations = [field for field in User._meta.get_fields(include_hidden=True) if field.one_to_many]
    assert [field for field in relations if field.on_delete in (models.PROTECT, models.RESTRICT)] == []


@pytest.mark.parametrize("flag", ["is_active", "is_staff", "is_superuser"])
def test_the_last_administrator_cannot_step_down_in_the_admin(admin_client, admin_user, flag):
    form = {"username": "admin", "date_joined_0": "2030-01-01", "date_joined_1": "12:00"}
    form |= dict.fromkeys({"is_active", "is_staff", "is_superuser"} - {flag}, "on")
    address = f"/admin/accounts/user/{admin_user.pk}/change/"
    assert "only administrator" in admin_client.post(address, form).text
    User.objects.create_superuser("second")
    assert admin_client.post(address, form).status_code == 302
