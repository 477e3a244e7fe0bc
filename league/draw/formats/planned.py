"""When an event stops, where any two of its players can be paired."""

from league.draw import lineup, sections
from league.models import Event, Round

MAX_ROUNDS = 500


def too_few(event: Event) -> str:
    if len(lineup.field(event)) < 2:
        if event.partners:
            return "It takes two pairs to play a round. Check the players in, and give them partners."
        return "It takes two players to pair a round. Check them in first."
    return sections.too_few(event)


def last_planned(last: Round | None, planned: int | None) -> str:
    if last and last.number >= min(planned or MAX_ROUNDS, MAX_ROUNDS):
        return f"{last} was the last one planned. To play more, change the event's settings."
    return ""
