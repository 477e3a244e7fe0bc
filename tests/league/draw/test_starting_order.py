"""An organiser enters the order of a club's existing ladder."""

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from league import events, members, merges
from league.draw import entries, lineup
from league.draw.formats import get_format
from tests.league.ladders import beats, names, start_with
from tests.league.nights import NAMES, named, night
from tests.league.stages import places, through_a_league_file, through_a_sheet


@pytest.fixture
def ladder(league):
    return night(league, 0, "challenge_ladder")


def test_the_desk_takes_a_pasted_list(client, organiser, ladder):
    client.force_login(organiser)
    address = reverse("desk:starting_order", args=[ladder.pk])
    assert address in client.get(reverse("desk:event", args=[ladder.pk])).text
    client.post(address, {"names": "1. Di\r\n2) ann\r\n\r\n Cy "})
    assert places(ladder) == [(1, "Di"), (2, "Ann"), (3, "Cy")]
    assert "Di\nAnn\nCy" in client.get(address).text


@pytest.mark.parametrize(
    ("typed", "error"),
    [("Ann\nZed", "has nobody called “Zed”"), ("Ann\nBob\nann", "Ann is in the order more than once")],
)
def test_the_desk_names_a_wrong_line_and_keeps_the_list(client, organiser, ladder, typed, error):
    client.force_login(organiser)
    page = client.post(reverse("desk:starting_order", args=[ladder.pk]), {"names": typed}).text
    assert error in page
    assert typed in page
    assert places(ladder) == []


def test_the_admin_takes_it(admin_client, ladder):
    address = reverse("admin:league_event_change", args=[ladder.pk])
    form = admin_client.get(address).context["adminform"].form
    values = {field.name: field.value() for field in form if field.value() is not None and field.value() is not False}
    values = {f"tiebreaks_{n}": name for n, name in enumerate(ladder.tiebreaks)} | values
    assert admin_client.post(address, values | {"starting_order": "Bob\nAnn"}).status_code == 302
    assert names(ladder) == ["Bob", "Ann"]


def test_the_api_takes_it(client, organiser, league, ladder):
    client.force_login(organiser)
    address, body = f"/api/v1/starting-orders/{ladder.pk}/", {"players": [named(league, n).pk for n in ("Cy", "Ann")]}
    assert client.put(address, body, "application/json").json() == body
    assert client.get(address).json() == body
    assert names(ladder) == ["Cy", "Ann"]


def test_only_a_ladder_has_one(league):
    with pytest.raises(ValidationError, match="not a challenge ladder"):
        start_with(night(league, 0, "open"), "Ann")


def test_a_finished_ladder_keeps_its_order(ladder):
    events.finish_event(start_with(ladder, "Ann", "Bob"))
    with pytest.raises(ValidationError, match="Reopen it first"):
        start_with(ladder, "Bob", "Ann")


def test_results_apply_to_it_and_a_newcomer_joins_at_the_foot(ladder):
    start_with(ladder, *NAMES[:5])
    beats(ladder, "Ed", "Ann")
    beats(ladder, "Flo", "Di")
    assert names(ladder) == ["Ann", "Bob", "Ed", "Cy", "Flo", "Di"]


def test_it_can_be_entered_after_the_first_results(ladder):
    beats(ladder, "Cy", "Bob")
    start_with(ladder, "Ann", "Bob", "Cy")
    assert names(ladder) == ["Ann", "Cy", "Bob"]


def test_leaving_without_a_match_does_not_change_how_far_others_climbed(league, ladder):
    start_with(ladder, *NAMES[:4])
    beats(ladder, "Di", "Ann")
    entries.withdraw(ladder, named(league, "Cy"))
    beats(ladder, "Bob", "Di")
    entries.withdraw(ladder, named(league, "Ann"))
    assert names(ladder) == ["Bob", "Di"]
    assert lineup.starting_order(ladder) == [named(league, name).pk for name in NAMES[:4]]


def test_saving_it_again_does_not_bring_back_someone_who_was_dropped(league, ladder):
    start_with(ladder, "Ann", "Bob", "Cy")
    beats(ladder, "Cy", "Bob")
    entries.withdraw(ladder, named(league, "Ann"))
    start_with(ladder, "Ann", "Bob", "Cy", "Di")
    assert places(ladder) == [(1, "Cy"), (2, "Bob"), (3, "Di")]


def test_a_member_on_whom_the_places_depend_is_not_deleted(league, ladder):
    beats(start_with(ladder, "Ann", "Bob", "Cy"), "Cy", "Ann")
    with pytest.raises(ValidationError, match="starting order of Night"):
        members.remove_player(named(league, "Bob"))


def test_a_merged_member_has_the_higher_place(league, ladder):
    start_with(ladder, "Ann", "Bob", "Cy")
    merges.merge_players(named(league, "Cy"), named(league, "Ann"))
    assert names(ladder) == ["Cy", "Bob"]


def test_nobody_is_idle_until_they_have_had_time_to_play(ladder, days_pass):
    days_pass(100)
    start_with(ladder, "Ann")
    days_pass(29)
    assert get_format(ladder).idle(ladder) == []
    days_pass(1)
    assert [player.name for player in get_format(ladder).idle(ladder)] == ["Ann"]


@pytest.mark.parametrize("copy", [through_a_sheet, through_a_league_file])
def test_it_travels(league, ladder, copy):
    beats(start_with(ladder, *NAMES[:6]), "Flo", "Ann")
    entries.withdraw(ladder, named(league, "Bob"))
    assert names(copied := copy(ladder)) == ["Ann", "Flo", "Cy", "Di", "Ed"]
    assert get_format(copied).idle(copied) == []
