"""How far the reviews of some games have got."""

from collections import Counter
from collections.abc import Sequence

from bots.models import Queue, Worker
from reviews.subjects import Played


class Progress:
    def __init__(self, games: Sequence[Played]) -> None:
        states = Counter(game.state for game in games)
        self.games, self.to_ask = len(games), sum(game.worth_asking for game in games)
        self.waiting, self.failed, self.outdated = states["waiting"], states["failed"], states["outdated"]

    @property
    def has_worker(self) -> bool:
        return Worker.objects.present().serving(Queue.Name.MATCHES).exists()

    @property
    def button(self) -> str:
        if self.games == 1:
            return "Try again" if self.failed else "Review it again" if self.outdated else "Review this game"
        return f"Review {self.to_ask} game{'s' * (self.to_ask != 1)}"
