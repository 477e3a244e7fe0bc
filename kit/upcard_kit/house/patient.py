from upcard_kit import View
from upcard_kit.gin.melds import least_deadwood
from upcard_kit.house.simple import Simple


class Patient(Simple):
    """Plays as `simple` does, but knocks only with gin."""

    def knock(self, view: View) -> bool:
        return least_deadwood(view.hand_mask) == 0
