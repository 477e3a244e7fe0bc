import pytest
from django.urls import reverse

from league import leagues
from league.draw import entries, rounds
from league.results import corrections, endings, writes
from league.standings import tables
from league.standings.careers import career
from tests.league.confirming import go_on
from tests.league.factories import points as scored
from tests.league.nights import named, night, points, seating, table_of, win


@pytest.fixture
def desk(client, organiser):
    client.force_login(organiser)
    return lambda event, page="event", **sent: client.post(reverse(f"desk:{page}", args=[event.pk]), sent, follow=True)


def test_a_bye_is_given_only_when_it_is_chosen(league, desk):
    event = night(league, 2)
    round, cy = rounds.open_next_round(event), named(league, "Cy")
    entries.enter(event, cy)
    assert "Choose a player" in desk(event, action="seat", round=round.pk, first=cy.pk, second="").text
    assert seating(round) == [("Ann", "Bob")]
    desk(event, action="seat", round=round.pk, first=cy.pk, second="bye")
    assert seating(round) == [("Ann", "Bob"), ("Cy",)]


def test_a_bye_earns_nothing_in_a_round_whose_every_table_is_void(league):
    event = night(league, 3)
    fixture = table_of(rounds.open_next_round(event), "Ann")
    endings.call_time(event)
    assert points(event) == {"Ann": 0, "Bob": 0, "Cy": 0}
    assert not any(row.points for row in tables.event_table(event, after_round=1))
    writes.resume(fixture, by=None)
    win(fixture, "Ann")
    assert points(event) == {"Ann": 2, "Bob": 0, "Cy": 2}


@pytest.mark.parametrize(("stands", "winner"), [(False, "Bob"), (True, "Ann")])
def test_the_desk_asks_about_a_player_who_leaves_while_ahead(league, desk, stands, winner):
    event = night(league, 2)
    fixture = table_of(rounds.open_next_round(event), "Ann")
    writes.record_hand(fixture, scored(0, 40), by=None)
    entries.withdraw(event, named(league, "Ann"))
    page = desk(event).text
    assert "has left, but Ann v Bob is not over (40–0). How does it end?" in page
    assert "Ann has left, and will forfeit Ann v Bob" in page
    answer = desk(event, action="finish", stop="", stands=[fixture.pk] * stands)
    if not stands:
        go_on(answer)
    assert event.fixtures.get().winner.name == winner


def test_a_double_forfeit_is_a_loss_for_both_until_it_is_taken_back(league, desk):
    event = night(league, 4, "knockout")
    first = rounds.open_next_round(event)
    go_on(desk(event, action="forfeit_both", table=table_of(first, "Ann").pk))
    win(table_of(first, "Bob"), "Bob")
    assert seating(rounds.open_next_round(event)) == [("Bob",)]
    assert set(event.entries.filter(lost=1).values_list("player__name", flat=True)) == {"Ann", "Di", "Cy"}
    assert career(named(league, "Ann"), event.fixtures.all()).record.lost == 1

    fixture = table_of(first, "Ann")
    writes.resume(fixture, by=None)
    assert event.entries.filter(lost=1).count() == 1
    assert {"Both players forfeited.", "The double forfeit was taken back."} <= {
        change.what for change in corrections.history(fixture)
    }


@pytest.mark.parametrize(
    ("preset", "typed", "question"),
    [
        ("classic", (0, 0), "0–0 would be a draw"),
        ("classic", (25, 8), "Nobody has reached 100"),
        ("classic", (104, 140), "Both have reached 100"),
        ("modern", (45, 2750), "Is a digit wrong"),
        ("modern", (104, 40), "Were they left out"),
    ],
)
def test_the_paper_grid_asks_before_it_takes_an_unlikely_score(league, desk, preset, typed, question):
    leagues.change_league(league, preset=preset)
    event = night(league, 2)
    pk = rounds.open_next_round(event).fixtures.get().pk
    sent = {"table": pk, f"{pk}-game": 1, f"{pk}-0": typed[0], f"{pk}-1": typed[1]}
    assert question in desk(event, "grid", **sent).text
    desk(event, "grid", **sent, **{f"{pk}-sure": "30–8"})
    assert event.fixtures.in_play().exists()
    desk(event, "grid", **sent, **{f"{pk}-sure": "{}–{}".format(*typed)})
    assert event.fixtures.get().match.points == typed


@pytest.mark.parametrize(("preset", "said"), [("classic", "Nothing is added"), ("modern", "100 for the game")])
def test_the_grid_and_the_printed_card_say_which_bonuses_to_include(league, desk, client, preset, said):
    leagues.change_league(league, preset=preset)
    event = night(league, 2)
    rounds.open_next_round(event)
    assert said in client.get(reverse("desk:grid", args=[event.pk])).text
    assert said in client.get(reverse("desk:print", args=[event.pk, "scorecards"])).text
