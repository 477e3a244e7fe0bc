"""What backups ask of Django's undocumented loader and recorder, checked against its documented commands."""

import io
import re

import pytest
from django.apps import apps
from django.core.management import call_command

from backups import schema
from core.commands import is_migrated

pytestmark = pytest.mark.django_db


def shown(mark):
    call_command("showmigrations", "--plan", stdout=(output := io.StringIO()))
    return set(re.findall(rf"\[{mark}\] +(\w+)\.(\w+)", output.getvalue()))


def columns(models):
    return {model._meta.db_table: {field.column for field in model._meta.concrete_fields} for model in models}


def test_the_known_migrations_are_those_that_django_shows():
    assert ("league", "0001_initial") in schema.known()
    assert schema.known() == shown(".")


def test_a_migration_that_is_taken_back_is_not_applied():
    call_command("migrate", "admin", "0002", fake=True, verbosity=0)
    assert set(schema.applied()) == shown("X") == schema.known() - {("admin", "0003_logentry_add_action_flag_choices")}


def test_forgetting_leaves_every_migration_unapplied():
    assert is_migrated()
    schema.forget_applied()
    assert shown("X") == set()
    assert not is_migrated()


def test_the_models_at_the_newest_migrations_are_todays():
    assert columns(schema.models_at(schema.known())) == columns(apps.get_models(include_auto_created=True))


def test_the_models_at_an_early_migration_lack_what_came_later():
    match = columns(schema.models_at([("games", "0001_initial")]))["games_match"]
    assert "over" in match
    assert "refereed" not in match
