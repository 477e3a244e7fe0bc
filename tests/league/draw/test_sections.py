import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from bots.competitions import tournaments
from league import events
from league.draw import entries, manual_pairings, rounds, sections
from league.draw.formats import get_bracket, get_format
from league.results import corrections
from league.standings import tables
from sheets.reader.exceptions import SheetError
from tests.bots.leagues import bot_league, work
from tests.league.nights import named, night, play_out, seating, win
from tests.league.stages import through_a_sheet
from tests.sheets.importing import FINALS, take


def table(event):
    return [f"{row.part[-1]}{row.rank} {row.player}" for row in tables.event_table(event)]


def play_through(event):
    while not rounds.why_no_more(event):
        play_out(rounds.open_next_round(event))
    return event


def test_three_from_each_of_two_sections_are_kept_apart_in_the_first_round(client, league, organiser):
    event = play_through(night(league, 8, "round_robin", sections=2, qualifiers=3))
    assert table(event) == ["A1 Ann", "A2 Di", "A3 Ed", "A4 Hal", "B1 Bob", "B2 Cy", "B3 Flo", "B4 Gus"]
    assert event.fixtures.count() == get_format(event).match_count(8, event) == 12
    assert table(through_a_sheet(event)) == table(event)

    client.force_login(organiser)
    assert "Seed the play-off" in client.get(reverse("desk:event", args=[event.pk])).text
    body = {"event": event.pk, "name": "Finals", "house_rules": {"target": 200}}
    first, again = (client.post("/api/v1/playoffs/", body, content_type="application/json") for _ in range(2))
    assert (first.status_code, again.status_code, first.json()["fed_by"]) == (201, 200, event.pk)
    playoff = event.playoffs.get()
    assert seating(rounds.open_next_round(playoff)) == [("Ann",), ("Cy", "Ed"), ("Bob",), ("Di", "Flo")]
    assert playoff.rules.target == 200

    upset = event.fixtures.involving(named(league, "Ed")).involving(named(league, "Hal")).get()
    notes = corrections.apply(upset, lambda: win(upset, "Hal", game=1))
    assert "Hal is above the cut for Finals" in notes[-1]


def test_the_desk_takes_so_many_from_each_section_and_no_other_split(client, league, organiser):
    event = play_through(night(league, 6, "round_robin", sections=2))
    client.force_login(organiser)

    def seed(*names):
        chosen = {"name": "Finals", "format": "double_knockout", "players": [named(league, n).pk for n in names]}
        return client.post(f"{reverse('desk:playoff', args=[league.slug])}?event={event.pk}", chosen)

    assert "Choose 2 players from Section A, not 3" in seed("Ann", "Di", "Ed", "Bob").text
    seed("Ann", "Di", "Bob", "Cy")
    assert event.playoffs.get().format == "double_knockout"


def test_swiss_sections_are_paired_by_themselves_and_a_latecomer_joins_the_smaller(league):
    event = night(league, 7, sections=2, planned_rounds=3)
    first = play_out(rounds.open_next_round(event))
    entries.enter(event, named(league, "Hal"))
    dealt = sections.by_player(play_through(event))
    assert sorted(dealt.values()) == [1] * 4 + [2] * 4
    assert all(dealt[each.home_id] == dealt[each.away_id] for each in event.fixtures.exclude(away=None))
    assert [row.rank for row in tables.event_table(event, after_round=first.number)].count(1) >= 2
    assert [row.rank for row in tables.event_table(event)[4:5]] == [1]


def test_players_move_between_sections_only_until_they_are_paired(client, league, organiser):
    event = night(league, 6, "round_robin", sections=2)
    ann, bob = named(league, "Ann"), named(league, "Bob")
    client.force_login(organiser)
    address = reverse("desk:sections", args=[event.pk])
    client.post(address, {f"player-{ann.pk}": 2, f"initial-player-{ann.pk}": 1})
    body = {"players": [{"player": bob.pk, "number": 1}]}
    moved = client.patch(f"/api/v1/sections/{event.pk}/", body, content_type="application/json").json()["players"]
    assert moved[:2] == [{"player": ann.pk, "number": 2}, {"player": bob.pk, "number": 1}]

    rounds.open_next_round(event)
    with pytest.raises(ValidationError, match="has been paired in their section"):
        entries.move(event, {ann: 1})
    with pytest.raises(ValidationError, match="Ann is in Section B and Bob in Section A"):
        manual_pairings.add_match(event, ann, bob)
    with pytest.raises(ValidationError, match="its sections are fixed"):
        events.change_event(event, sections=3)


def test_sections_need_a_format_that_has_them_and_two_players_each(league):
    with pytest.raises(ValidationError, match="Only a Swiss or a round robin"):
        night(league, 4, "knockout", sections=2)
    with pytest.raises(ValidationError, match="Section A has fewer than two players"):
        rounds.open_next_round(night(league, 3, sections=2))


@pytest.mark.django_db
def test_sections_of_bots_feed_their_play_off_by_themselves():
    league = bot_league("simple", "random", "patient", "shark", house_rules={"target": 20})
    event = tournaments.launch(league, "Open", format="round_robin", sections=2, qualifiers=1)
    work()
    playoff = event.playoffs.get()
    assert playoff.finished
    assert set(rounds.field(playoff)) == {row.player.pk for row in tables.event_table(event) if row.rank == 1}
    assert get_bracket(playoff).champion


def test_a_sheet_adds_only_matches_within_a_section(league):
    event = night(league, 8, sections=2)
    play_out(rounds.open_next_round(event))
    for names in ("Ann,Bob", "Ann,Newcomer"):
        with pytest.raises(SheetError, match=f"no section has {names.replace(',', ' and ')}"):
            take(league, f"{FINALS},Round|{names},100,50,2", event=event.name)
    assert take(league, f"{FINALS},Round|Ann,Di,100,50,2", event=event.name).summary == "1 game"
