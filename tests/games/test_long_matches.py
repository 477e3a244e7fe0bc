from games import actions
from games.lengths import Length, LengthKind
from games.models import Hand
from tests.support.calls import calls_to
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import score_hand


def test_placing_many_hands_at_once_scores_each_a_few_times(db):
    match = actions.new_match(Rules(), Length(LengthKind.BEST_OF, 3))
    match.save()
    hands = [Hand(winner=0, points=2) for _ in range(60)]
    assert calls_to(score_hand, lambda: actions.arrange(match, hands, "a pad")) < 5 * len(hands)
    assert [game.hand_count for game in match.games.all()] == [50, 10]
