"""Neither database is given a value that one of them would refuse."""

import io

import pytest
from django.apps import apps
from django.conf import settings
from django.db import connection, models

from backups import league_files
from core.fields import PortableField, Unstorable
from league import events
from league.models import Event

WRITES = {
    "save": lambda event, name: event.save(),
    "update": lambda event, name: Event.objects.update(**{name: getattr(event, name)}),
    "bulk_update": lambda event, name: Event.objects.bulk_update([event], [name]),
    "bulk_create": lambda event, name: Event.objects.bulk_create(
        [Event(season=event.season, **{name: getattr(event, name)})]
    ),
}


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize(
    ("name", "value", "fault"),
    [
        ("planned_rounds", 40_000, "event's planned rounds cannot be stored, as it is not between 0 and 32,767"),
        ("name", "Cup\0", "name cannot be stored, as it holds a NUL"),
        ("name", "x" * 81, "is longer than 80 characters"),
        ("tiebreaks", [{"deep": ("\ud800",)}], "half a character"),
    ],
    ids=["number", "nul", "long", "surrogate"],
)
def test_every_kind_of_write_refuses_it(event, write, name, value, fault):
    setattr(event, name, value)
    with pytest.raises(Unstorable, match=fault):
        WRITES[write](event, name)


def test_the_largest_values_and_text_that_looks_like_an_escape_are_stored(event):
    values = {"planned_rounds": 32_767, "name": "é" * 80, "tiebreaks": [r"\x00 \ud800"]}
    Event.objects.update(**values)
    assert Event.objects.values(*values).get() == values


def test_the_api_names_the_field_that_is_too_large(client, organiser, league):
    client.force_login(organiser)
    event = events.create_event(league, "Cup", format="swiss")
    reply = client.patch(f"/api/v1/events/{event.pk}/", {"planned_rounds": 40_000}, "application/json")
    assert reply.status_code in (400, 409)
    assert "planned" in reply.json()["error"]["message"].lower()
    assert Event.objects.get().planned_rounds is None


def test_a_page_names_the_field_that_is_too_large(client, organiser, league):
    client.force_login(organiser)
    form = {"name": "Cup", "format": "swiss", "date": "2030-01-01", "length_kind": "games", "length_count": 1}
    form |= {"win_points": 1, "draw_points": 0, "bye_points": 1, "planned_rounds": 40_000}
    page = client.post(f"/leagues/{league.slug}/manage/new-event/", form)
    assert "planned" in page.context["form"].errors.as_text().lower()
    assert not Event.objects.exists()


def test_every_model_takes_its_text_and_number_fields_from_core():
    unchecked = [
        str(field)
        for app in settings.OWN_APPS
        for model in apps.get_app_config(app).get_models()
        for field in model._meta.concrete_fields
        if isinstance(field, models.CharField | models.TextField | models.JSONField | models.IntegerField)
        and not isinstance(field, PortableField | models.AutoField)
        and field.name not in ("id", "password", "history_type", "history_change_reason")  # Other packages' own.
    ]
    assert unchecked == []


@pytest.fixture
def oversized(event):
    """An event with the most that this database takes, which in SQLite is more than the fields would allow."""
    rounds = 40_000 if connection.vendor == "sqlite" else 32_767
    with connection.cursor() as cursor:
        cursor.execute("UPDATE league_event SET planned_rounds = %s", [rounds])
    event.refresh_from_db()
    return event


def test_a_row_that_already_holds_such_a_value_can_be_edited(oversized):
    oversized.name = "Renamed"
    oversized.save()
    assert Event.objects.values_list("name", "planned_rounds").get() == ("Renamed", oversized.planned_rounds)


def test_a_stored_value_cannot_be_changed_to_another_such(oversized):
    oversized.planned_rounds += 1
    with pytest.raises(Unstorable):
        oversized.save()


def test_a_league_file_carries_such_a_value_whole(oversized):
    league_files.export_league(oversized.league, file := io.BytesIO())
    file.seek(0)
    copy = league_files.load_league(file)
    assert Event.objects.get(season__league=copy).planned_rounds == oversized.planned_rounds
