import pytest

from league import links
from league.draw import manual_pairings, rounds
from tests.league.nights import named, night, table_of


@pytest.mark.parametrize("format", ["swiss", "round_robin", "knockout"])
@pytest.mark.parametrize("change", ["swap", "unpair_round"])
def test_the_pad_of_a_table_that_is_gone_sends_its_player_on(client, league, format, change):
    round = rounds.open_next_round(night(league, 4, format))
    ann, pad = named(league, "Ann"), f"/matches/{table_of(round, 'Ann').match_id}/pad/"
    client.get(links.link_of(ann).get_absolute_url())
    if change == "swap":
        manual_pairings.swap(round, ann, round.fixtures.exclude(pk=table_of(round, "Ann").pk).get().home)
    else:
        manual_pairings.unpair_round(round)
    assert client.get(pad, headers={"Accept": "application/json"}).json() == {"repaired": True}
    onward = f"/matches/{table_of(round, 'Ann').match_id}/pad/" if change == "swap" else f"/players/{ann.pk}/next/"
    assert client.get(pad).url == onward
