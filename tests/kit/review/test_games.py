import pytest

from upcard_kit import Game, Rules
from upcard_kit.arena import match_files, transcripts
from upcard_kit.gin.packing import pack
from upcard_kit.gin.scoring import HandFacts
from upcard_kit.house import next_move
from upcard_kit.review import storage
from upcard_kit.review.games import Terms, review_game, review_match, scores_at_stake

RULES = Rules(target=30)


def played(terms):
    """The game, its packed hands, and the scores that its players were shown."""
    game, moves, scores = Game(terms.rules, "a", hollywood=terms.hollywood, hand_limit=terms.hand_limit), {}, []
    while not game.over:
        hand = game.deal() if game.hand.over else game.hand
        scores.append(game.points)
        while not hand.over:
            game.play(next_move("simple", hand))
        moves[len(game.hands)] = pack(hand)
    return game, moves, scores


@pytest.mark.parametrize("terms", [Terms(RULES), Terms(RULES, hollywood=True), Terms(RULES, hand_limit=5)])
def test_each_hand_is_reviewed_at_its_score_and_the_last_chance_is_the_result(terms):
    game, moves, scores = played(terms)
    reviews = list(review_game(1, game.hands, moves, terms))
    last = game.score.columns[-1].score if terms.hollywood else game.score
    assert reviews[-1].steps[-1].chance == 1 - last.winner
    if terms.hand_limit:
        assert max(last.hand_points) > RULES.target
        assert all(0 < review.steps[-1].chance < 1 for review in reviews[:-1])
    else:
        assert [review.hand.scores for review in reviews] == scores


def saved(game, moves):
    dealer = transcripts.Dealer(game.rules, game.seed, game.hollywood, game.hand_limit)
    return list(transcripts.table_lines(["Ann", "Bob"], dealer, [transcripts.TableGame(game, list(moves.values()))]))


@pytest.mark.parametrize("terms", [Terms(RULES, hollywood=True), Terms(RULES, hand_limit=5)])
def test_a_saved_match_is_reviewed_at_the_same_scores_as_on_the_site(terms):
    game, moves, _ = played(terms)
    match = match_files.read(enumerate(saved(game, moves), 1), range(1, 2))
    on_the_site = [review.hand for review in review_game(1, game.hands, moves, terms)]
    assert [review.hand for review in review_match(match)] == on_the_site != match.hands


@pytest.mark.parametrize("kept", [[0, 1, 3], [0, 1, 1]])
def test_a_saved_match_with_a_hand_lost_or_repeated_is_refused(kept):
    lines = saved(*played(Terms(RULES, hand_limit=3))[:2])
    with pytest.raises(transcripts.Mismatch, match="Line 3: Hand 2 of game 1 should come next"):
        match_files.read(enumerate([lines[each] for each in kept], 1), range(1, 2))


def test_a_saved_match_that_goes_on_after_its_end_is_refused():
    heading, *rest = saved(*played(Terms(RULES, hand_limit=5))[:2])
    with pytest.raises(transcripts.Mismatch, match="comes after the end of game 1"):
        match_files.read(enumerate([heading | {"hand_limit": None}, *rest], 1), range(1, 2))


def test_in_a_match_of_so_many_hands_a_lead_is_kept_and_the_end_draws_near():
    hands, terms = [HandFacts(winner=0, points=150), HandFacts(winner=1, points=130)], Terms(Rules(), hand_limit=4)
    assert list(scores_at_stake([*hands, HandFacts()], terms))[2:] == [(86, 66), (86, 66)]
    assert list(scores_at_stake(hands, terms._replace(hand_limit=50)))[2] == (20, 0)


def test_a_packed_review_reads_back():
    game, moves, _ = played(Terms(RULES))
    reviews = list(review_game(7, game.hands, moves, Terms(RULES)))
    data = storage.pack(reviews)
    for review, read in zip(reviews, storage.unpack(data, RULES), strict=True):
        assert (read.hand, read.deal_luck) == (review.hand, pytest.approx(review.deal_luck, abs=1e-3))
        for step, same in zip(review.steps, read.steps, strict=True):
            assert (same[:3], same[4:]) == (step[:3], pytest.approx(step[4:], abs=1e-3))
            assert (same.decision or ())[:2] == (step.decision or ())[:2]
            assert (same.decision or ())[2:] == pytest.approx((step.decision or ())[2:], abs=1e-3)
    with pytest.raises(ValueError, match="format 2"):
        storage.unpack(b"\2" + data[1:], RULES)
