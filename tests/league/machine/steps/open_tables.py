"""Nobody is asked to play two matches of a bracket at once."""

from collections import defaultdict

from tests.league.machine.recount import in_play, is_void, seats
from tests.league.machine.registry import invariant


@invariant
def nobody_sits_at_two_open_tables_of_a_bracket(now):
    """Only a correction can cause that, by reopening a match after scores have been entered further on."""
    for event in now.changed_events:
        if event.format_spec.has_bracket:
            fixtures, open_rounds = now.fixtures_of(event), defaultdict(list)
            scored = [each.round.number for each in fixtures if _has_score(each)]
            for fixture in filter(in_play, fixtures):
                for player in seats(fixture):
                    open_rounds[player].append((fixture.round.number, fixture))
            for player, tables in open_rounds.items():
                for number, later in sorted(tables, key=lambda table: table[0])[1:]:
                    overtaken = _has_score(later) or number < max(scored, default=0)
                    assert overtaken, f"Player {player} sits at two open tables of {event}."


def _has_score(fixture):
    return fixture.double_forfeit or (not is_void(fixture) and any(game.played or game.over for game in fixture.games))
