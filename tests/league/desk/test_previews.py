"""What an organiser is shown before a write takes something away."""

import pytest
from django.urls import reverse

from league import events, leagues, members, playoffs
from league.draw import entries, rounds
from league.models import Event, Fixture, Player
from league.results import disputes, scopes, writes
from league.standings import tables
from tests.league.confirming import go_on, notes
from tests.league.factories import make_event, play, points
from tests.league.nights import named, night, play_out, seating, table_of, win


@pytest.fixture
def post(client, organiser):
    client.force_login(organiser)
    return lambda page, *ids, **sent: client.post(reverse(f"desk:{page}", args=ids), sent, follow=True)


@pytest.fixture
def round(league):
    """Ann v Cy and Bob v Di, with no score."""
    return rounds.open_next_round(night(league, 4))


@pytest.fixture
def disputed(round):
    fixture = table_of(round, "Ann")
    disputes.dispute(fixture, fixture.home, "We met last week", by=None)
    return fixture


def swap(post, round, **more):
    ann, bob = (named(round.event.league, name).pk for name in ("Ann", "Bob"))
    return post("event", round.event_id, action="swap", round=round.pk, first=ann, second=bob, **more)


@pytest.fixture
def twice_entered(league, players):
    """In a closed season Bob won twice, and Ann and "Annie" won three times between them."""
    ann, bob, cy, _ = players
    annie = members.add_player(league, "Annie")
    for winner in (ann, annie, annie):
        play(make_event(league), winner, cy)
    for _ in range(2):
        play(make_event(league), bob, cy, (100, 0))
    leagues.roll_over(league, "Next")
    return annie


def champion(league):
    return tables.season_table(league.seasons.get(closed=True))[:1][0].player.name


def test_a_merge_says_that_a_closed_seasons_champion_changes(post, league, players, twice_entered):
    page = post("merge", twice_entered.pk, keep=players[0].pk)
    assert "The champion of season 2026 changes from Bob to Ann." in notes(page)
    assert "In season 2026, Bob moves from place 1 to 2." in notes(page)
    assert champion(league) == "Bob"


def test_a_merge_is_made_once_it_is_confirmed(post, league, players, twice_entered):
    go_on(post("merge", twice_entered.pk, keep=players[0].pk))
    assert champion(league) == "Ann"


def test_a_change_whose_effects_have_changed_is_shown_again(post, league, players, twice_entered):
    page = post("merge", twice_entered.pk, keep=players[0].pk)
    writes.void(Fixture.objects.involving(players[0]).get(), by=None)
    assert "That is not what you saw before" in go_on(page).text
    assert Player.objects.filter(name="Annie").exists()


def test_the_api_previews_a_merge(admin_client, league, players, twice_entered):
    address = f"/api/v1/players/{players[0].pk}/merge/?preview=true"
    answer = admin_client.post(address, {"duplicate": twice_entered.pk}, content_type="application/json")
    assert "The champion of season 2026 changes from Bob to Ann." in answer.json()["notes"]
    assert champion(league) == "Bob"


def test_the_api_says_what_a_merge_moves(admin_client, players, twice_entered):
    address = f"/api/v1/players/{players[0].pk}/merge/?preview=true"
    answer = admin_client.post(address, {"duplicate": twice_entered.pk}, content_type="application/json")
    assert answer.json()["notes"][0].startswith("Ann gets Annie's 2 results, and Annie is deleted.")


def test_the_desk_does_not_call_an_unpaired_final_paired(admin_client, league):
    event = night(league, 4, "knockout")
    semi_final = table_of(play_out(rounds.open_next_round(event)), "Ann")
    rounds.open_next_round(event)
    writes.resume(semi_final, game=1, by=None)
    page = admin_client.get(reverse("desk:event", args=[event.pk])).text
    assert "Round 2: waiting for an earlier match" in page
    assert "The final has been paired." not in page


def test_the_api_previews_for_organisers_only(client, outsider, round):
    client.force_login(outsider)
    assert client.delete(f"/api/v1/rounds/{round.pk}/?preview=true").status_code == 403


def test_the_api_previews_unpairing_a_round(admin_client, round, disputed):
    answer = admin_client.delete(f"/api/v1/rounds/{round.pk}/?preview=true")
    assert "We met last week" in answer.json()["notes"][0]
    assert round.fixtures.count() == 2


def test_reopening_a_season_shows_how_its_table_follows_todays_tiebreaks(post, league, twice_entered):
    leagues.change_league(league, tiebreaks=[])
    page = post("reopen_season", league.seasons.get(closed=True).pk)
    assert "The champion of season 2026 changes from Bob to Annie and Bob." in notes(page)


@pytest.fixture
def seeded(league):
    """A round robin that Ann and Bob led, and the season's final between them."""
    event = night(league, 4, "round_robin")
    for _ in range(3):
        play_out(rounds.open_next_round(event))
    playoffs.create_playoff(event.season, 2, "Final")
    return event


def correct_bob_v_cy(client, event):
    fixture = event.fixtures.involving(named(event.league, "Bob")).involving(named(event.league, "Cy")).get()
    scores = {"first": 50, "second": 100} if fixture.home.name == "Bob" else {"first": 100, "second": 50}
    return client.post(f"/matches/{fixture.match_id}/corrections/totals/?game=1", scores)


def test_a_correction_says_who_would_have_qualified_for_a_seasons_play_off(admin_client, seeded):
    assert notes(correct_bob_v_cy(admin_client, seeded))[-2:] == [
        "Bob is no longer above the cut for Final.",
        "Cy is above the cut for Final, which keeps its players. Change them at its desk.",
    ]


def test_a_knockout_that_was_not_seeded_from_the_season_is_not_mentioned(admin_client, league, seeded):
    events.delete_event(Event.objects.get(name="Final"))
    cup = events.create_event(league, "Cup", format="knockout", counts_for_season=False)
    entries.seed(cup, [named(league, "Ann"), named(league, "Bob")])
    assert not any("Cup" in note for note in notes(correct_bob_v_cy(admin_client, seeded)))


def test_a_change_of_points_says_who_would_have_qualified(post, league, seeded):
    settings = {"name": league.name, "length_kind": "games", "length_count": 1, "public": "on"}
    page = post("settings", league.slug, **settings, win_points=0, draw_points=0, bye_points=0)
    assert "Cy is tied at the cut for Final, which keeps its players. Change them at its desk." in notes(page)


def test_going_home_after_a_play_off_is_seeded_asks_nothing(post, league, seeded):
    playoffs.create_playoff(seeded, 2, "Tonight's final")
    post("event", seeded.pk, action="check_in", was_here=[named(league, "Bob").pk])
    assert seeded.entries.get(withdrawn=True).player.name == "Bob"


def test_a_swap_of_unplayed_tables_takes_one_tap(post, round):
    swap(post, round)
    assert seating(round) == [("Bob", "Cy"), ("Ann", "Di")]


def test_a_swap_shows_the_dispute_that_it_would_remove(post, round, disputed):
    assert "Ann's dispute of Ann v Cy (round 1) is removed: “We met last week”" in notes(swap(post, round))
    assert seating(round) == [("Ann", "Cy"), ("Bob", "Di")]


def test_a_guest_who_came_with_a_previewed_swap_is_added_once(post, round, disputed):
    go_on(swap(post, round, name="Zed"))
    assert seating(round) == [("Bob", "Cy"), ("Ann", "Di")]
    assert round.event.entries.filter(player__name="Zed").count() == 1


@pytest.mark.parametrize("action", ["unpair", "unpair_round"])
def test_unpairing_shows_the_dispute_that_it_would_remove(post, round, disputed, action):
    page = post("event", round.event_id, action=action, table=disputed.pk, round=round.pk)
    assert "We met last week" in notes(page)[0]


def test_unpairing_shows_the_hands_of_a_void_match(post, round):
    writes.record_hand(fixture := table_of(round, "Ann"), points(0, 40), by=None)
    writes.void(fixture, by=None)
    page = post("event", round.event_id, action="unpair_round", round=round.pk)
    assert "Ann v Cy (round 1) is deleted, with 1 hand. It was void." in notes(page)


@pytest.mark.parametrize("action", ["forfeit_both", "void"])
def test_a_table_is_voided_only_after_a_preview(post, round, action):
    page = post("event", round.event_id, action=action, table=table_of(round, "Ann").pk)
    assert not table_of(round, "Ann").match.void
    go_on(page)
    assert table_of(round, "Ann").match.void


def test_a_forfeit_before_any_score_takes_one_tap(post, round):
    post("event", round.event_id, action="forfeit", table=table_of(round, "Ann").pk, seat=0)
    assert table_of(round, "Ann").winner.name == "Cy"


def test_a_forfeit_shows_the_score_that_it_takes_away(post, round):
    writes.record_hand(fixture := table_of(round, "Ann"), points(0, 40), by=None)
    page = post("event", round.event_id, action="forfeit", table=fixture.pk, seat=0)
    assert notes(page) == ["Ann v Cy (round 1) was in play at 40–0. It is now won by Cy, 0–100."]


@pytest.mark.parametrize("action", ["finish", "call_time"])
def test_ending_the_games_says_which_tables_become_void(post, round, action):
    page = post("event", round.event_id, action=action, stop="")
    assert "Bob v Di (round 1), which had no score, is now void." in notes(page)
    assert round.fixtures.in_play().count() == 2


def test_ending_too_many_games_to_try_still_says_which_become_void(post, round, monkeypatch):
    monkeypatch.setattr(scopes, "MOST_ENDED", 1)
    page = post("event", round.event_id, action="finish", stop="")
    assert "Bob v Di (no score) becomes void." in notes(page)
    go_on(page)
    assert not round.fixtures.in_play().exists()


def test_finishing_a_night_whose_results_are_in_takes_one_tap(post, round):
    assert "Night is finished." in post("event", play_out(round).event_id, action="finish").text


def test_a_member_is_deleted_only_after_a_preview(post, players):
    page = post("member_action", players[3].pk, action="delete")
    assert Player.objects.filter(name="Di").exists()
    go_on(page)
    assert not Player.objects.filter(name="Di").exists()


def type_in(post, fixture, first, second):
    pk = fixture.pk
    return post("grid", fixture.event_id, table=pk, **{f"{pk}-game": 1, f"{pk}-0": first, f"{pk}-1": second})


def test_a_paper_result_shows_how_it_moves_a_finished_table(post, round):
    win(table_of(round, "Ann"), "Ann")
    events.finish_event(round.event)
    page = type_in(post, table_of(round, "Bob"), 120, 10)
    assert "The champion of Night changes from Ann to Bob." in notes(page)
    assert "Saved 1 result." in go_on(page).text


def test_a_paper_result_below_the_pads_score_is_shown_first(post, round):
    writes.record_hand(fixture := table_of(round, "Ann"), points(0, 80), by=None)
    assert "was in play at 80–0" in notes(type_in(post, fixture, 45, 104))[0]


def test_voiding_a_later_bracket_match_as_advised_ends_at_the_desk(admin_client, league):
    event = night(league, 4, "knockout")
    first, final = play_out(rounds.open_next_round(event)), play_out(rounds.open_next_round(event))
    win(table_of(first, "Di"), "Di", game=1)
    page = admin_client.get(f"/matches/{final.fixtures.get().match_id}/corrections/void/")
    assert "Ann v Bob (round 2) is deleted. It was won by Ann, 100–50." in notes(page)
    assert go_on(page).redirect_chain == [(reverse("desk:event", args=[event.pk]), 302)]
    assert seating(final) == [("Di", "Bob")]


@pytest.fixture
def act(admin_client):
    def act(model, action, *rows, **more):
        sent = {"action": action, "_selected_action": [row.pk for row in rows], **more}
        return admin_client.post(f"/admin/league/{model}/", sent, follow=True)

    return act


def test_the_admin_says_which_matches_stay_open_before_it_finishes(act, round):
    page = act("event", "finish", round.event)
    assert "Night: Ann v Cy (no score) stays open." in notes(page)
    assert "Night: finished, with 2 matches still in play." in go_on(page).text


def test_the_admin_voids_several_matches_after_one_preview(act, round):
    page = act("fixture", "void", *play_out(round).fixtures.all())
    assert round.fixtures.decided().count() == 2
    go_on(page)
    assert not round.fixtures.decided().exists()


def test_the_admin_logs_a_deletion_only_once_it_is_confirmed(act, admin_user, disputed):
    page = act("fixture", "delete_selected", disputed, post="yes")
    assert not admin_user.logentry_set.exists()
    go_on(page)
    assert admin_user.logentry_set.get().object_id == str(disputed.pk)


def test_the_admins_delete_page_leads_to_the_dispute_that_would_go(admin_client, disputed):
    page = admin_client.post(f"/admin/league/fixture/{disputed.pk}/delete/", {"post": "yes"})
    assert "We met last week" in notes(page)[0]
    assert "deleted successfully" not in page.text


@pytest.mark.parametrize(
    ("model", "action", "refusal"),
    [
        ("event", "reopen", "It is not finished."),
        ("round", "open", "It has been opened already."),
        ("entry", "bring_back", "They have not withdrawn."),
        ("fixture", "resume", "It has no early ending to take back."),
    ],
)
def test_the_admin_refuses_an_action_that_has_nothing_to_do(act, round, model, action, refusal):
    rows = {
        "event": round.event,
        "round": round,
        "entry": round.event.entries.first(),
        "fixture": round.fixtures.first(),
    }
    [message] = act(model, action, rows[model]).context["messages"]
    assert message.level_tag == "error"
    assert refusal in message.message
