from cardroom.sittings import Sitting


def test_a_game_left_in_a_session_by_the_first_release_carries_on():
    earlier = [{"knocker": 0, "knocker_deadwood": 1, "defender_deadwood": 18, "upcard": "2H"}]
    hand = "01053f7cd1c216524c7f6db12e5632325f3dfd573edf45b4da4a3c25ee701880"
    sitting = Sitting.load({"format": 1, "fields": ["simple", "classic", "old", earlier, hand]})
    assert (sitting.game.points, sitting.moment, sitting.dump()["game"]["hand"]) == ((17, 0), "1.3", hand)
