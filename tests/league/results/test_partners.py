from io import BytesIO

import pytest
from django.core.exceptions import ValidationError
from django.test import Client

from backups import league_files
from games.models import Hand, Match
from league import events, leagues, links, members, merges, playoffs
from league.draw import entries, manual_pairings, pairs, rounds
from league.draw.partnerships import draw, join, part, single
from league.models import Event, Fixture, Player
from league.results import corrections, writes
from league.standings import ratings, tables
from league.standings.partners import partnerships
from sheets.importer import undo
from sheets.reader.exceptions import SheetError
from tests.league import nights
from tests.league.confirming import go_on
from tests.league.factories import CANCELLED, knock, points
from tests.league.nights import NAMES, named
from tests.sheets.importing import FINALS, take
from tests.sheets.test_exporting import download, standings

EXAMPLE = [(12, -10), (40, 31), (50, -45), (30, 20)]
RULES = {"target": 125, "game_bonus": 100, "box_bonus": 25}


def hand(signed):
    return points(int(signed < 0), abs(signed)) if signed else CANCELLED


def night(league, partners, size=4, **settings):
    """Ann is with Bob, Cy with Di and so on, and they are seeded in that order."""
    members.add_players(league, NAMES)
    event = events.create_event(league, "Pairs", partners=partners, house_rules=RULES, **settings)
    people = [named(league, name) for name in NAMES[:size]]
    entries.change_field(event, arriving=people)
    entries.seed(event, [join(event, *two) for two in zip(people[::2], people[1::2], strict=False)])
    return event


def enter(fixture, deals):
    return [
        writes.record_hand(fixture, hand(signed), by=None, table=table).hand
        for deal in deals
        for table, signed in enumerate(deal)
        if signed is not None
    ]


def names(players):
    return sorted(player.name for player in players)


@pytest.fixture
def doubles(league):
    return rounds.open_next_round(night(league, "drawn")).fixtures.for_display().get()


def test_a_deal_is_netted_when_both_tables_are_in(doubles):
    enter(doubles, [(first, None) for first, _ in EXAMPLE])
    assert doubles.match.points == (0, 0)
    with pytest.raises(ValidationError, match="already has a score"):
        manual_pairings.unpair(doubles)
    totals = [enter(doubles, [(None, second)]) and doubles.match.points for _, second in EXAMPLE]
    assert totals == [(2, 0), (73, 0), (78, 0), (328, 0)]
    assert nights.points(doubles.event) == {"Ann": 2, "Bob": 2, "Cy": 0, "Di": 0}
    assert {row.player.name for row in tables.season_table(doubles.event.season)} == {"Ann", "Bob", "Cy", "Di"}
    assert len(tables.event_table(doubles.event, after_round=1)) == 4
    assert ratings.compute(doubles.league) == []


def test_a_cancelled_table_counts_nothing_and_time_drops_half_a_deal(doubles, client):
    enter(doubles, [(0, -9), (7, -7), (60, None)])
    assert "Not netted yet" in client.get(doubles.get_absolute_url()).text
    writes.stop_match(doubles, by=None)
    assert (doubles.match.winner, doubles.match.hand_points_1, doubles.match.hand_count) == (1, 9, 2)
    assert [each.counts for each in Hand.objects.all()] == [True] * 4 + [False]


def test_a_correction_moves_only_its_own_table(doubles, admin_client):
    hands = enter(doubles, EXAMPLE)
    notes = corrections.apply(doubles, lambda: writes.delete_hand(doubles, hands[1], by=None))
    assert notes[0] == "Game 1 goes from 328–0 to 113–5."
    address = f"/matches/{doubles.match_id}/corrections/"
    assert "Table B, hand 1 deleted" in admin_client.get(address).text
    again = {"winner": 1, "points": 10, "place": 1, "table": 1}
    go_on(admin_client.post(f"{address}insert/", again), **again)
    assert Match.objects.get().points == (328, 0)


def test_partners_change_opponents_and_keep_their_own_hands(doubles, client):
    writes.record_hand(doubles, knock(1, 0, 5), by=None, table=1)
    enter(doubles, [(20, None), (-3, 150)])
    assert [names(doubles.partners_at(0, deal)) for deal in (1, 2, 3)] == [["Ann", "Cy"], ["Ann", "Di"], ["Ann", "Cy"]]
    own = {name: partnerships(named(doubles.league, name), Fixture.objects.all()).career for name in NAMES[:4]}
    assert {name: (each.record.won, each.hands, each.hand_points, each.gins) for name, each in own.items()} == {
        "Ann": (1, 2, 20, 0),
        "Bob": (1, 2, 150, 0),
        "Cy": (0, 2, 0, 0),
        "Di": (0, 2, 33, 1),
    }
    assert "With partners" in client.get(named(doubles.league, "Di").get_absolute_url()).text
    assert "Di goes gin" in client.get(doubles.get_absolute_url()).text
    assert "Ann &amp; Bob" not in client.get(f"/leagues/{doubles.league.slug}/players/").text


def test_each_card_leads_to_a_table_and_no_other_card_scores(doubles):
    def arrive(name):
        visitor = Client()
        return visitor, visitor.get(links.link_of(named(doubles.league, name)).get_absolute_url(), follow=True)

    pads = [f"/matches/{doubles.match_id}/{letter}/pad/" for letter in "ab"]
    (bob, page), (di, choice), (ed, _) = map(arrive, ["Bob", "Di", "Ed"])
    assert page.redirect_chain[-1][0] == pads[1]
    assert all(pad in choice.text for pad in pads)
    assert {
        ed.get(pads[0]).status_code,
        ed.post(f"{pads[0]}act/").status_code,
        ed.get(f"{pads[0]}cards/").status_code,
    } == {403}
    # The same score at both tables is two hands.
    for visitor, pad in ((di, pads[0]), (bob, pads[1])):
        assert visitor.post(pad, {"key": pad[-6], "position": 1, "winner": 0, "points": 70}).status_code == 302
    assert Match.objects.get().hand_points_0 == 140
    bob.post(f"{pads[1]}act/", {"action": "undo", "hand": Hand.objects.get(table=1).pk})
    di.post(f"{pads[0]}act/", {"action": "dispute", "reason": "It was 7."})
    assert (Hand.objects.get().table, names(Fixture.objects.get().disputes)) == (0, ["Cy & Di"])


def test_a_pad_names_one_person_where_the_pair_would_not_fit(doubles, admin_client):
    enter(doubles, [(20, 5), (-3, None)])
    page = admin_client.get(f"/matches/{doubles.match_id}/a/pad/").text
    for words in ("<h1>Table 1A</h1>", "<strong>Di scores 3</strong>", 'data-seat="1">', "+25", "Not netted yet"):
        assert words in page


def test_the_desk_draws_pairs_and_ranks_individuals_through_a_second_draw(league, admin_client):
    members.add_players(league, NAMES)
    event = events.create_event(league, "Pairs", partners="drawn")
    desk = f"/events/{event.pk}/desk/"
    here = [named(league, name).pk for name in NAMES]
    assert "4 pairs drawn" in admin_client.post(desk, {"here": here, "action": "draw_partners"}, follow=True).text
    [odd], first = single(event), pairs.present(event)
    nights.play_out(rounds.open_next_round(event))
    assert "Table A: " in admin_client.get(f"{desk}print/scorecards/").text
    assert "are netted" in admin_client.get(f"/leagues/{league.slug}/rules/").text
    assert ">2B<" in admin_client.get(f"{desk}print/pairings/").text
    for pair in first:
        admin_client.post(desk, {"action": "part", "pair": pair.pk})
    entries.withdraw(event, odd)
    assert not set(draw(event)) & set(first)
    nights.play_out(rounds.open_next_round(event))
    assert [row.record.played for row in tables.event_table(event)] == [2] * 8
    assert sum(nights.points(event).values()) == 16
    assert playoffs.create_playoff(event, 4, "Final").partners == "drawn"


def test_fixed_pairs_come_back_each_night_and_are_ranked_as_pairs(league):
    first = night(league, "fixed", format="round_robin")
    nights.play_out(rounds.open_next_round(first))
    ann, bob, cy, di, ed = (named(league, name) for name in NAMES[:5])
    second = events.create_event(league, "Again", partners="fixed")
    entries.change_field(second, arriving=[ann, cy, di, ed])
    assert (names(pairs.present(second)), names(single(second))) == (["Cy & Di"], ["Ann", "Ed"])
    entries.enter(second, bob)
    nights.play_out(rounds.open_next_round(second))
    assert {row.player.name: row.points for row in tables.season_table(first.season)} == {"Ann & Bob": 4, "Cy & Di": 0}
    entries.withdraw(second, di)
    assert names(pairs.present(second)) == ["Ann & Bob"]
    assert second.entries.get(player=di).withdrawn


def test_what_cannot_be_is_refused_with_its_cause(fixture, doubles):
    event, ann, ed = doubles.event, named(doubles.league, "Ann"), named(doubles.league, "Ed")
    [other] = pairs.get_or_create(doubles.league, [(ann, ed)])
    for cause, attempt in {
        "Part that pair first": lambda: join(event, ed, ann),
        "still in play": lambda: part(event, doubles.home),
        "two different people": lambda: join(event, ed, ed),
        "Give Ed one first": lambda: manual_pairings.add_match(event, doubles.home, ed),
        "on both sides": lambda: manual_pairings.add_match(event, doubles.home, other),
        "not played with partners": lambda: entries.enter(fixture.event, other),
        "second table": lambda: writes.record_hand(fixture, CANCELLED, by=None, table=1),
        "Change its length": lambda: events.change_event(event, length_count=3),
        "Unpair it first": lambda: events.change_event(event, partners="fixed"),
        "cannot be deleted": lambda: members.remove_player(ann),
        "follows its two partners": lambda: members.change_player(other, name="Aces"),
        "each had a partner": lambda: merges.merge_players(ann, named(doubles.league, "Cy")),
    }.items():
        with pytest.raises(ValidationError, match=cause):
            attempt()


def test_pairs_follow_a_new_name_and_a_merge_and_go_with_their_league(doubles):
    league, ann, bob = doubles.league, *doubles.home.partners
    enter(doubles, EXAMPLE)
    second, annie = events.create_event(league, "Again", partners="drawn"), members.add_player(league, "Annie")
    nights.win(manual_pairings.add_match(second, join(second, bob, annie), doubles.away), "Bob & Annie")
    merges.merge_players(ann, annie)
    members.change_player(bob, name="Rob")
    assert [(pair.name, record.won) for pair, record in partnerships(ann, Fixture.objects.all()).pairs] == [
        ("Ann & Rob", 2)
    ]
    assert nights.points(second)["Ann"] == 2
    leagues.delete_league(league)
    assert (Player.objects.count(), Player.history.count()) == (0, 0)


def test_the_api_and_the_admin_take_each_tables_hands(league, admin_client):
    def post(path, **body):
        return admin_client.post(f"/api/v1/{path}/", body, content_type="application/json")

    people = [player.pk for player in members.add_players(league, NAMES[4:8])]
    event = post("events", league=league.pk, name="Pairs", partners="fixed").json()["id"]
    assert post("pairs", event=event, players=people[:2]).json()[0]["partners"] == people[:2]
    for player in people[2:]:
        post("entries", event=event, player=player)
    assert [len(post("pairs", event=event).json()) for _ in range(2)] == [2, 2]
    post("rounds", event=event, number=1)
    [match] = admin_client.get(f"/api/v1/matches/?player={people[3]}").json()["results"]
    hands, scored = f"matches/{match['id']}/hands", {"position": 1, "winner": 0, "points": 12}
    assert [post(hands, **scored, **table).status_code for table in ({}, {"table": 1}, {"table": 1})] == [400, 201, 200]
    fixture = Fixture.objects.get(event=event)
    admin_client.post(
        f"/admin/games/hand/add/?fixture={fixture.pk}", {"fixture": fixture.pk, "table": 0, "winner": 1, "points": 2}
    )
    assert Match.objects.get(pk=match["id"]).points == (10, 0)


@pytest.mark.parametrize("name", ["hands.csv", "matches.csv"])
@pytest.mark.parametrize("partners", ["fixed", "drawn"])
def test_partnerships_export_and_import_back(client, league, name, partners):
    event = night(league, partners, size=9, format="round_robin")
    won, stopped = rounds.open_next_round(event).fixtures.for_display().order_by("table")
    enter(won, EXAMPLE)
    enter(stopped, [(0, -9), (None, 7)])
    writes.stop_match(stopped, by=None)
    forfeited, playing = rounds.open_next_round(event).fixtures.for_display().order_by("table")
    enter(forfeited, [(5, 5)])
    writes.forfeit(forfeited, 0, by=None)
    enter(playing, [(5, -8), (None, 7)])
    data, copy = download(client, league, name), leagues.create_league("Copy")
    assert [bool(take(each, data).summary) for each in (copy, copy, league)] == [True, False, False]
    assert standings(copy) == standings(league)
    assert [names(pair.partners) for pair in copy.players.pairs()] == [NAMES[n : n + 2] for n in (0, 2, 4, 6)]
    if name == "hands.csv":
        held = Hand.objects.filter(game__match__over=False, game__match__fixture__home__league=copy)
        assert [(each.table, each.points) for each in held] == [(0, 5), (1, 8), (1, 7)]
    undo.undo_import(copy.sheet_imports.get(), by=None)
    assert not copy.players.exists()


def test_an_import_does_not_count_partners_who_checked_in_as_byes(client, league, doubles):
    enter(doubles, EXAMPLE)
    summary = take(leagues.create_league("Copy"), download(client, league, "hands.csv")).summary
    assert "check-ins" in summary
    assert "bye" not in summary


@pytest.mark.parametrize(
    ("row", "event", "cause"),
    [
        ("Ann,Cy,100,40", "Pairs", "Pairs is played with partners, and this row has none"),
        ("Ann & Bob,Cy,100,40", "Another", "Ann & Bob are a pair, and this row is a match of two people"),
    ],
)
def test_a_sheet_cannot_mix_singles_with_partners(league, row, event, cause):
    night(league, "fixed", format="open")
    with pytest.raises(SheetError, match=cause):
        take(league, f"{FINALS}|{row}", event=event)
    assert (Fixture.objects.count(), Event.objects.count()) == (0, 1)


def test_a_league_file_brings_the_pairs_and_both_tables(league, doubles):
    enter(doubles, EXAMPLE)
    league_files.export_league(league, file := BytesIO())
    copy = league_files.load_league(file)
    assert standings(copy) == standings(league)
    assert [names(pair.partners) for pair in copy.players.pairs()] == [["Ann", "Bob"], ["Cy", "Di"]]
    assert Match.objects.get(fixture__home__league=copy).points == doubles.match.points


@pytest.mark.parametrize(("partners", "ranked"), [("fixed", 4), ("drawn", 8)])
def test_sections_of_pairs_feed_a_bracket_of_pairs(league, client, partners, ranked):
    event = night(league, partners, size=8, format="round_robin", sections=2)
    nights.play_out(rounds.open_next_round(event))
    parts = [row.part for row in tables.event_table(event)]
    assert [parts.count(name) for name in event.section_names] == [ranked // 2] * 2
    final = playoffs.create_playoff(event, 1, "Final")
    nights.play_out(rounds.open_next_round(final))
    assert [row.player.name[:3] for row in tables.event_table(final) if row.rank == 1] == ["Ann", "Bob"][: ranked // 4]
    assert "Ann &amp; Bob" in client.get(final.get_absolute_url()).text
