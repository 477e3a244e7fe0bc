from io import BytesIO
from itertools import combinations

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from backups.league_files import export_league, load_league
from league import members, merges
from league.draw import lineup, rounds
from league.draw.algorithms import swiss
from league.draw.algorithms.pairing import Pairing
from tests.league import nights
from tests.league.factories import make_league, make_players


def kept(*pairs):
    return set(map(frozenset, pairs))


def test_the_first_draw_moves_as_little_as_it_can_and_still_separates_the_seeds():
    assert swiss.draw(range(1, 7), kept((1, 4))) == [(1, 5), (2, 4), (3, 6)]
    assert swiss.draw([1, 2, 3], kept((1, 2))) == [(1, 3), (2, None)]
    assert swiss.draw([1, 2, 3, 4], kept((1, 3), (1, 4))) == [(1, 2), (3, 4)]


def test_a_rematch_is_better_than_a_pair_that_is_kept_apart():
    history = [[Pairing(1, 3), Pairing(2, 4)], [Pairing(1, 4), Pairing(2, 3)]]
    assert swiss.pair({1: 4, 2: 4, 3: 0, 4: 0}, history, kept((1, 2))) == history[0]


def test_players_meet_when_there_is_no_other_way():
    assert swiss.draw([1, 2], kept((1, 2))) == [(1, 2)]


def test_a_large_family_at_the_top_of_the_table_is_kept_apart():
    family = kept(*combinations(range(16), 2))
    tables = swiss.pair({player: -player for player in range(32)}, apart=family)
    assert len(tables) == 16
    assert not any(table.players in family for table in tables)


def test_a_couple_named_at_the_desk_never_meets_until_they_are_let(league, organiser, client):
    event = nights.night(league, 4)
    ann, cy = nights.named(league, "Ann"), nights.named(league, "Cy")
    client.force_login(organiser)
    act = reverse("desk:member_action", args=[ann.pk])
    client.post(act, {"action": "keep_apart", "other": cy.pk})
    assert "Kept apart from <strong>Ann" in client.get(reverse("desk:member", args=[cy.pk])).text
    for _ in range(3):
        assert not nights.play_out(rounds.open_next_round(event)).fixtures.involving(ann).involving(cy)
    client.post(act, {"action": "let_meet", "other": cy.pk})
    assert rounds.open_next_round(event).fixtures.involving(ann).involving(cy)


def test_only_two_players_of_one_league_are_kept_apart(players):
    for other in (players[0], *make_players(make_league("Other"), "Zed")):
        with pytest.raises(ValidationError, match="only from other players"):
            members.keep_apart(players[0], [other])


def test_it_outlasts_a_merge_and_a_move_to_another_site(league, players):
    ann, bob, cy, _ = players
    members.keep_apart(bob, [ann, cy])
    merges.merge_players(ann, bob)
    assert lineup.kept_apart(league) == kept((ann.pk, cy.pk))
    export_league(league, file := BytesIO())
    file.seek(0)
    copy = load_league(file)
    assert lineup.kept_apart(copy) == kept([nights.named(copy, name).pk for name in ("Ann", "Cy")])
