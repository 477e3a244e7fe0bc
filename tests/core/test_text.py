import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Group
from django.db.models import F

from accounts.models import User
from core.text import tidy
from league.models import League, Player
from tests.league.factories import make_players


@pytest.mark.parametrize(
    ("typed", "name"), [("\ufeff Ann\u00a0\t Lee\n", "Ann Lee"), ("E\u0301mile\0", "Émile"), ("B\u200bo\ud800b", "Bob")]
)
def test_tidy_removes_what_pasting_leaves(typed, name):
    assert tidy(typed) == name


@pytest.mark.parametrize("lookup", ["icontains", "plain_contains"])
def test_a_search_can_compare_two_columns(league, lookup):
    League.objects.update(name="Ann's Club")
    make_players(league, "ANN", "Bob", "%", "A_n")
    assert Player.objects.get(**{f"league__name__{lookup}": F("name")}).name == "ANN"


def test_a_search_by_a_column_ignores_accents_on_both_sides(league):
    League.objects.update(name="Émile and Zoe")
    make_players(league, "emile", "ZOË", "Bob")
    assert [player.name for player in Player.objects.filter(league__name__plain_contains=F("name"))] == ["emile", "ZOË"]


@pytest.mark.parametrize(
    "address",
    [
        "/leagues/{slug}/players/?name=zoe+em",
        "/api/v1/players/?name=zoe+em",
        "/admin/league/player/?q=zoe",
        "/admin/accounts/user/?q=emile",
        "/admin/auth/group/?q=emile",
    ],
)
def test_pages_the_api_and_the_admin_search_without_case_or_accents(admin_client, league, address):
    make_players(league, "Zoë Émile", "Quentin")
    for name in ("Émile", "Quentin"):
        User.objects.create_user(name)
        Group.objects.create(name=name)
    found = admin_client.get(address.format(slug=league.slug)).text.replace(r"\u00c9", "É")
    assert "Émile" in found
    assert "Quentin" not in found


def test_every_admin_of_ours_searches_with_our_lookup(settings):
    ours = [model for app in settings.OWN_APPS for model in apps.get_app_config(app).get_models()]
    admins = [admin.site.get_model_admin(model) for model in ours if admin.site.is_registered(model)]
    searched = [name for each in admins for name in each.search_fields]
    assert searched
    assert [name for name in searched if not name.endswith("__plain_contains")] == []
