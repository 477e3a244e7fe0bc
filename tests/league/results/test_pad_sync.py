"""Two pads and one sheet."""

from datetime import timedelta
from random import Random

import pytest
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from games import scoresheet
from games.models import Game, Hand, Match
from league.results import disputes, kept_hands, pad_sync, writes
from league.results.hand_comparison import Placement, UnsentHand
from league.results.pad_sync import Delivered, Question
from tests.league.factories import CANCELLED, knock, points
from upcard_kit.gin.scoring import score_game, score_hand


@pytest.fixture
def wait(monkeypatch):
    """Let so many seconds pass. Time otherwise stands still."""
    now = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: now[0])
    return lambda seconds: now.__setitem__(0, now[0] + timedelta(seconds=seconds))


class Pad:
    """What static/js/pad.js does, without the page."""

    def __init__(self, name, fixture):
        self.name, self.fixture, self.outbox, self.seen, self.last = name, fixture, [], 0, ""

    def enter(self, facts, label):
        key = f"{self.name}-{label}"
        self.outbox.append(UnsentHand(key, facts, timezone.now(), self.seen, self.last))
        self.last = key
        return self

    def look(self):
        self.seen = max((hand.pk for hand in disputes.hands_of(self.fixture.match)), default=0)
        return self

    def send(self, question=None, placements=(), *, heard=True):
        answer = question and {hand.key: place for hand, place in zip(question.unsent, placements, strict=True)}
        asked = question.state if question else ""
        result = pad_sync.deliver(self.fixture, self.outbox, by=None, sender=self.name, answer=answer, asked=asked)
        if heard:
            self.look()
            if isinstance(result, Delivered):
                self.outbox = [hand for hand in self.outbox if hand.key not in result.keys]
        return result


@pytest.fixture
def pads(fixture, wait):
    return Pad("ann", fixture), Pad("bob", fixture)


def sheet(fixture):
    return [hand.facts for hand in disputes.hands_of(fixture.match)]


def true_number(key):
    return int(key.split("-")[1])


def true_answer(question):
    """The answer of a player who remembers the game. A key holds its hand's true number."""
    numbers = [true_number(hand.receipts.first().key) for hand in question.sheet]
    mine = [true_number(hand.key) for hand in question.unsent]
    placements = [Placement("same" if at in numbers else "before", sum(other < at for other in numbers)) for at in mine]
    assert all(place.at >= question.start for place in placements), "The true answer is not on offer."
    return placements


def true_match(dice, rules, games):
    """Few kinds of hand, so that equal ones are common."""
    kinds = [knock(0, 4, 22), knock(1, 3, 15), knock(0, 0, 10), knock(1, 0, 30), CANCELLED]
    played = []
    for _ in range(games):
        played.append([])
        while not score_game(played[-1], rules).over:
            played[-1].append(dice.choice(kinds))
    return played


def play_on_two_pads(fixture, dice, wait):
    """Return the hands that were entered, as (true number, facts)."""
    rules, pads, entered = fixture.match.rules, (Pad("ann", fixture), Pad("bob", fixture)), []
    games = true_match(dice, rules, fixture.match.length_count)
    entry_rates, wifi = [dice.choice([0.3, 0.7, 1]) for _ in pads], [dice.choice([0, 0.4, 1]) for _ in pads]

    def connect(pad, reliable=False):
        try:
            heard = reliable or dice.random() < 0.8
            result = pad.send(heard=heard) if pad.outbox else pad.look()
            if heard and isinstance(result, Question) and (reliable or dice.random() < 0.8):
                answered = pad.send(result, true_answer(result), heard=reliable or dice.random() < 0.8)
                assert isinstance(answered, Delivered), "It asked twice."
        except ValidationError as error:  # With hands missing, a match of several games can end too soon.
            if error.code != "match_over" or len(games) == 1:
                raise

    for number, facts in enumerate(hand for game in games for hand in game):
        wait(dice.randrange(70, 400))
        scorers = [pad for pad, share in zip(pads, entry_rates, strict=True) if dice.random() < share]
        scorers = scorers or ([dice.choice(pads)] if len(games) > 1 else [])
        for pad in dice.sample(scorers, len(scorers)):
            score = score_hand(facts, rules)
            bare = score.winner is not None and dice.random() < 0.2
            pad.enter(points(score.winner, score.points) if bare else facts, number)
            wait(dice.randrange(1, 80))
            for each, share in zip(pads, wifi, strict=True):
                if dice.random() < share:
                    connect(each)
        entered += [(number, facts)] if scorers else []
    for pad in dice.sample(pads, 2) * 2:
        connect(pad, reliable=True)
    assert [pad.outbox for pad in pads] == [[], []]
    return entered, games


@pytest.mark.parametrize(("games", "seeds"), [(1, 25), (2, 6)])
def test_whatever_two_pads_enter_ends_on_the_sheet_once_and_in_order(fixture, wait, games, seeds):
    Match.objects.update(length_count=games)
    for seed in range(seeds):
        with transaction.atomic():
            fixture.refresh_from_db()
            entered, true_games = play_on_two_pads(fixture, Random(seed), wait)
            hands, rules = disputes.hands_of(fixture.match), fixture.match.rules
            numbers = [{true_number(receipt.key) for receipt in hand.receipts.all()} for hand in hands]
            assert numbers == [{number} for number, _ in entered], seed
            assert [score_hand(hand.facts, rules)[1:3] for hand in hands] == [
                score_hand(facts, rules)[1:3] for _, facts in entered
            ], seed
            true_games = true_games if games > 1 else [[facts for _, facts in entered]]
            totals = [score_game(game, rules).totals for game in true_games if game]
            assert [game.points for game in Game.objects.all()] == totals, seed
            transaction.set_rollback(True)


def test_players_who_both_keep_score_or_alternate_are_never_asked(pads, fixture, wait):
    for number, facts in enumerate([knock(0, 4, 22)] * 2):
        wait(240)
        for pad in pads:
            pad.enter(facts, number)
        assert [pad.send().already_there for pad in pads] == [0, 1]
    for number, facts in enumerate([knock(1, 3, 15), knock(0, 0, 10), CANCELLED], start=2):
        wait(240)
        assert isinstance(pads[number % 2].look().enter(facts, number).send(), Delivered)
    assert len(sheet(fixture)) == 5


@pytest.mark.parametrize(("seconds", "again"), [(20, knock(1, 0, 9)), (600, knock(0, 4, 23)), (600, points(0, 18))])
def test_a_hand_already_shown_is_asked_about_if_it_is_recent_or_similar(pads, wait, seconds, again):
    ann, bob = pads
    ann.enter(knock(0, 4, 22), 0).send()
    wait(seconds)
    assert isinstance(bob.look().enter(again, 0).send(), Question)


def test_the_suggestion_pairs_what_looks_alike_and_orders_the_rest_by_time(pads, wait):
    ann, bob = pads
    hands = [(knock(0, 4, 22), None), (None, points(1, 7)), (knock(0, 4, 22),) * 2, (knock(1, 3, 15), knock(1, 3, 16))]
    for number, both in enumerate([*hands, (CANCELLED, None)]):
        wait(240)
        for pad, facts in zip(pads, both, strict=True):
            if facts:
                pad.enter(facts, number)
    bob.send()
    question = ann.send()
    assert question.placements == true_answer(question)


def test_an_answer_about_a_sheet_that_has_changed_or_out_of_order_writes_nothing(pads, fixture):
    ann, bob = pads
    bob.enter(points(1, 5), 0).send()
    question = ann.enter(points(0, 1), 0).enter(points(0, 2), 1).send()
    for placements in (
        [Placement("before", 1), Placement("before", 0)],
        [Placement("same", 0)] * 2,
        [Placement("before", 9)] * 2,
    ):
        assert "cannot all be right" in ann.send(question, placements).problem
    bob.enter(points(1, 6), 1).send()
    assert len(ann.send(question, [Placement("before", 0)] * 2).sheet) == 2
    assert sheet(fixture) == [points(1, 5), points(1, 6)]


def test_a_correction_that_reopens_a_game_takes_back_the_next_games_hands(pads, fixture):
    ann, bob = pads
    Match.objects.update(length_kind="best_of", length_count=3)
    bob.enter(points(1, 120), 0).enter(points(0, 9), 1).send()
    question = ann.enter(points(1, 12), 0).enter(points(0, 77), 1).send()
    ann.send(question, [Placement("mine", 0), Placement("nowhere")])
    assert [game.points for game in Game.objects.all()] == [(9, 12), (0, 0)]
    assert ann.outbox == []
    assert fixture.match.game_count == 0


def test_hands_past_the_end_are_kept_uncounted_and_a_later_one_is_refused(pads, fixture):
    ann, _ = pads
    ann.enter(points(0, 100), 0).enter(points(1, 9), 1).send()
    assert [len(each.stranded) for each in scoresheet.sheets(fixture.match)] == [1]
    with pytest.raises(ValidationError, match="has ended"):
        ann.enter(points(1, 5), 2).send()


def test_a_closed_result_takes_no_more_hands_but_knows_those_that_it_has(pads, fixture, players):
    ann, bob = pads
    bob.enter(points(1, 100), 1).send()
    disputes.confirm(fixture, players[1], None, by=None)
    question = ann.enter(points(0, 9), 0).enter(points(1, 100), 1).send()
    with pytest.raises(ValidationError, match="closed"):
        ann.send(question, [Placement("before", 0), Placement("same", 0)])
    ann.send(question, [Placement("nowhere"), Placement("same", 0)])
    assert ann.outbox == []
    assert sheet(fixture) == [points(1, 100)]


def test_the_hands_of_a_game_that_was_typed_in_from_paper_do_not_begin_the_next(pads, fixture, wait):
    ann, _ = pads
    Match.objects.update(length_kind="best_of", length_count=3)
    ann.enter(points(0, 100), 0)
    wait(60)
    writes.record_totals(fixture, (100, 0), by=None)
    with pytest.raises(ValidationError, match="settled game 1"):
        ann.send()


def test_withdrawing_stops_a_hand_on_its_way_and_spares_one_that_the_other_pad_entered(pads, fixture):
    ann, bob = pads
    bob.enter(points(1, 5), 0).send()
    ann.enter(points(1, 5), 0).send(heard=False)
    ann.enter(points(0, 9), 1)
    for key in ("ann-1", "ann-0"):
        kept_hands.withdraw(kept_hands.Pad.of(fixture, 0, None, "ann"), key, by=None)
    ann.send()
    assert sheet(fixture) == [points(1, 5)]


def test_a_retry_adds_nothing_even_after_an_undo(pads, fixture):
    ann, _ = pads
    ann.enter(knock(0, 4, 18), 0).send(heard=False)
    disputes.undo(fixture, Hand.objects.get().pk, by=None)
    assert ann.send().keys == ["ann-0"]
    assert sheet(fixture) == []


def test_a_hand_that_ends_the_match_counts_once_when_both_enter_it(pads, fixture):
    ann, bob = pads
    ann.enter(knock(0, 0, 80), 0).send()
    assert bob.enter(points(0, 105), 0).send().already_there == 1
    assert sheet(fixture) == [knock(0, 0, 80)]


def test_the_same_score_at_a_taken_position_finds_the_stored_hand(fixture):
    hand, _ = pad_sync.append_at(fixture, knock(0, 4, 18), 1, by=None)
    assert pad_sync.append_at(fixture, points(0, 14), 1, by=None) == (hand, False)


def test_the_same_score_at_the_next_position_is_a_new_hand(fixture):
    for position in (1, 2):
        pad_sync.append_at(fixture, points(0, 14), position, by=None)
    assert sheet(fixture) == [points(0, 14)] * 2


@pytest.mark.parametrize(("position", "code"), [(1, "clash"), (3, "wrong_position")])
def test_another_score_is_refused_at_any_position_but_the_next(fixture, position, code):
    pad_sync.append_at(fixture, points(0, 14), 1, by=None)
    with pytest.raises(ValidationError) as error:
        pad_sync.append_at(fixture, points(0, 41), position, by=None)
    assert error.value.code == code


def test_a_pad_recognises_a_hand_that_the_api_has_just_recorded(pads, fixture):
    ann, _ = pads
    pad_sync.append_at(fixture, points(0, 14), 1, by=None)
    assert ann.enter(knock(0, 4, 18), 0).send().already_there == 1
