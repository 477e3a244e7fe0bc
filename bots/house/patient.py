from bots.house.simple import Simple
from bots.kit import View
from games.gin.melds import least_deadwood


class Patient(Simple):
    """Plays as `simple` does, but knocks only with gin."""

    def knock(self, view: View) -> bool:
        return least_deadwood(view.hand_mask) == 0
