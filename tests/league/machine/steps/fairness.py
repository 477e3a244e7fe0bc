"""Nobody gets points for nothing.

The recount follows the product's rules, so it cannot tell an unfair rule. These checks know only what someone in the
room would see: who was there, who played, and the points in the table.
"""

from collections import defaultdict
from functools import partial

from django.db import transaction

from league import events, members
from league.draw import entries, manual_pairings, pairs, partnerships, rounds, sections
from league.results import endings, writes
from tests.league.factories import CANCELLED
from tests.league.machine.club import NAMES, NotNow
from tests.league.machine.recount import is_released, partners, seats
from tests.league.machine.registry import Write, invariant, step, watcher
from tests.league.machine.steps.results import play_to_the_end
from tests.league.machine.steps.stages import divide


def _people(books, fixture):
    return {person for side in seats(fixture) for person in partners(books, side) or [side]}


def _ranked_as(books, event, side):
    return (partners(books, side) if event.partners == "drawn" else []) or [side]


def _here(books, event):
    return {entry.player_id for entry in books.entries_of(event) if not entry.withdrawn}


def _sections(books, event):
    return {entry.player_id: entry.section if event.sections > 1 else None for entry in books.entries_of(event)}


def _points_without_a_result(books, event):
    """For each player in the table, the points that their wins and draws do not explain."""
    rest = {player: row.points for player, row in books.shown[event].items()}
    for fixture in books.fixtures_of(event):
        for seat, side in enumerate(seats(fixture) if fixture.result else ()):
            for player in _ranked_as(books, event, side):
                rest[player] -= {seat: event.win_points, None: event.draw_points}.get(fixture.result.winner, 0)
    return {} if event.net_points else rest


@invariant
def no_match_is_drawn_without_a_score(now):
    for fixture in now.fixtures.values():
        assert not fixture.result or any(fixture.result.points), f"Fixture {fixture.pk} counts, though nobody scored."


@watcher
class RoundRobinPointsFollowResults:
    """Unless the organiser has given the event its own points for a bye."""

    def __init__(self):
        self.chosen = set()

    def __call__(self, before, now, write):
        for event in now.changed_events:
            round_robin = event.format.endswith("round_robin")
            given = "bye_points" in write.call.keywords and (event in write.call.args or event.pk not in before.events)
            if given or not (round_robin or event.bye_points == now.league.bye_points):
                self.chosen.add(event.pk)
            if round_robin and event.pk not in self.chosen:
                extra = _points_without_a_result(now, event)
                assert not any(extra.values()), f"The points of {event} do not follow its results alone."


@watcher
class NobodyScoresWhileAway:
    """Points without a result need a round that the player sat out in the room, while their section played it."""

    def __init__(self):
        self.sat_through = defaultdict(set)

    def __call__(self, before, now, write):
        for gone, kept in write.merges.items():
            self.sat_through[kept] |= self.sat_through.pop(gone, set())
        for event in now.changed_events:
            earlier, present = self._byes_amid_play(before, event), _here(now, event).union(write.leave_after_play)
            held = defaultdict(set)
            for bye in self._byes_amid_play(now, event):
                players = _ranked_as(now, event, bye.home_id)
                for player in players:
                    held[player].add(bye.round_id)
                    if bye not in earlier and present.issuperset(players):
                        self.sat_through[player].add(bye.round_id)
            for player, points in _points_without_a_result(now, event).items():
                most = event.bye_points * len(held[player] & self.sat_through[player])
                assert points <= most, f"{now.players[player]} has points in {event} for a round they were not part of."

    def _byes_amid_play(self, books, event):
        section, fixtures = _sections(books, event), books.fixtures_of(event)
        played = {(each.round_id, section[side]) for each in fixtures if each.result for side in seats(each)}
        return [each for each in fixtures if not each.match and (each.round_id, section[each.home_id]) in played]


@watcher
class ByesAreSpreadOverPeople:
    """A Swiss draw leaves nobody out a second time, if it could have left out only people who have always played."""

    def __init__(self):
        self.left_over = defaultdict(set)  # By round: those who were there when it opened, and in no pairing.
        self.came_and_went = defaultdict(set)  # By event. Whether they really sat out is left open.

    def __call__(self, before, now, write):
        for event in now.changed_events:
            self.came_and_went[event.pk] |= _here(before, event) - _here(now, event) | set(write.merges.values())
            for gone, kept in write.merges.items():
                for people in filter(lambda people: gone in people, self.left_over.values()):
                    people.add(kept)
            for round in now.rounds.values():
                if round.event_id == event.pk and round.opened_on and round.pk not in before.rounds:
                    self._opened(now, event, round, write)

    def _opened(self, now, event, round, write):
        tables = [fixture for fixture in now.fixtures_of(event) if fixture.round == round]
        present = {player for player in _here(now, event) if not partners(now, player)}
        if event.partners:
            self.left_over[round.pk] = present.difference(*(_people(now, fixture) for fixture in tables))
        if event.format != "swiss":
            return
        may_have, have = self._sat_out_before(now, event, round)
        fresh, section, complaint = present - may_have, _sections(now, event), f"{event} leaves someone out again."
        for bye in (each for each in tables if not each.match and _people(now, each) & have):
            rivals = [side for each in tables for side in seats(each) if section[side] == section[bye.home_id]]
            assert not any(fresh.issuperset(partners(now, side) or [side]) for side in rivals), complaint
        if write.draws_partners and event.sections == 1:
            resting = present.difference(*(_people(now, fixture) for fixture in tables if fixture.match))
            assert not resting & have or fresh <= resting, complaint

    def _sat_out_before(self, now, event, round):
        """The people who may have sat out an earlier round, and those who certainly did."""
        may_have, have, doubtful = set(), set(), self.came_and_went[event.pk]
        earlier = [each for each in now.fixtures_of(event) if each.round not in (None, round) and is_released(each)]
        for other in (each for each in now.rounds.values() if each.event_id == event.pk and each != round):
            seated = (_people(now, fixture) for fixture in earlier if fixture.round == other)
            unseated = self.left_over[other.pk].difference(*seated)
            may_have |= unseated
            have |= unseated - doubtful
        for people in (_people(now, fixture) for fixture in earlier if not fixture.match):
            may_have |= people
            have |= set() if people & doubtful else people
        return may_have, have


@transaction.atomic
def begin(league, name, size, top=0, **settings):
    members.add_players(league, NAMES[:size])
    players = list(league.players.people().order_by("pk")[:size])
    event = events.create_event(league, name, **settings)
    entries.change_field(event, arriving=players)
    if top:
        divide(event.season, players[:top])
    if event.partners:
        partnerships.draw(event)
    rounds.open_next_round(event)


def _night(club, size, **settings):
    if club.events().unfinished().count() > 1:
        raise NotNow
    return partial(begin, club.league(), f"Night {club.events().count() + 1}", size, **settings)


@step(0.7)
def odd_night(club):
    return _night(club, club.one_of([3, 5]), format=club.one_of(["swiss", "round_robin", "knockout"]))


@step(0.4)
def divided_night(club):
    """The divisions are set after the night is made, and the first is very small."""
    return _night(club, 5, top=club.one_of([1, 1, 2, 3]), format=club.one_of(["swiss", "round_robin"]))


@step(0.4)
def drawn_night(club):
    return _night(club, club.one_of([5, 6, 7]), partners="drawn", length_kind="games", length_count=1)


@transaction.atomic
def play_and_draw_again(event, hands):
    play_to_the_end(event.fixtures.in_play().for_display(), hands)
    for pair in pairs.present(event):
        partnerships.part(event, pair)
    partnerships.draw(event)
    rounds.open_next_round(event)


@step(3, needs=["drawn_night"])
def round_with_new_partners(club):
    club.require_event(partners=["drawn"])
    event = club.one_of(club.events().unfinished().filter(partners="drawn"))
    return Write(partial(play_and_draw_again, event, club.winning_hands()), draws_partners=True)


@step(1.5, needs=["odd_night"])
def bye_holder_comes_or_goes(club):
    bye = club.one_of(club.fixtures().filter(away=None, round__status="open", event__state="under_way"))
    player = club.one_of(bye.home.partners or [bye.home])
    return Write(partial(entries.enter if bye.absent else entries.withdraw, bye.event, player), idempotent=True)


@step(1.5, needs=["divided_night"])
def join_next_section(club):
    club.require_event(sections=[2])
    event = club.running_event(sections=2)
    return partial(manual_pairings.join_next_section, event, club.one_of(sections.alone(event)).player)


@transaction.atomic
def cancel_and_stop(fixture, stop):
    writes.record_hand(fixture, CANCELLED, by="a pad")
    stop(fixture, by=None)


@step(0.7)
def stop_unscored(club):
    stop = club.one_of([writes.stop_game, writes.stop_match])
    return partial(cancel_and_stop, club.match_in_play(match__played_on=None), stop)


@transaction.atomic
def leave_and_call_time(fixture, player):
    """Whoever stays has a result, however little was played."""
    entries.withdraw(event := fixture.event, player)
    stays = event.entries.filter(player__in=fixture.players, withdrawn=False).exists()
    deserted = stays and event.fixtures.in_play().filter(pk=fixture.pk, round__isnull=False).exists()
    endings.call_time(event)
    assert not (deserted and event.fixtures.filter(pk=fixture.pk, match__ending="void")), "A leaver did not forfeit."


@step(0.7)
def leave_a_table(club):
    fixture = club.match_in_play()
    return partial(leave_and_call_time, fixture, club.one_of(fixture.players))
