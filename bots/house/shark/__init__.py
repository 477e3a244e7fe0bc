from bots.house.simple import Simple
from bots.kit import View, deadwood


class Shark(Simple):
    """Knocks early in a hand, and later only with gin."""

    def knock(self, view: View) -> bool:
        return view.turn <= 6 or deadwood(view.hand) == 0
