"""Several workers in one test. A block is taken first, and played whenever the test says."""

from bots.jobs import blocks
from bots.models import Block, Duel
from games.models import Hand
from jobs import queue
from jobs.models import Worker


def hire(count):
    Worker.objects.update_or_create(name="others", defaults={"queues": "matches", "slots": count})


def take(count=1):
    """Claim blocks as idle workers would, and return their leases."""
    taken = []
    for _ in range(count):
        taken.append(lease := queue._claim(["house", "python"]))
        blocks._begin(lease)
    return taken


def play_backwards():
    """Play all that there is, with every block that can be in play at once ending before those ahead of it."""
    while Block.objects.for_worker(None).exists():
        taken = []
        while len(taken) < 3 and (lease := queue._claim(["house", "python"])):
            blocks._begin(lease)
            taken.append(lease)
        for lease in reversed(taken):
            blocks.play(lease)


def stored(duel):
    """All that a duel has stored, in the order of storing, without the ids."""
    duel = Duel.objects.get(pk=duel.pk)

    def rows(queryset):
        ids = {"id", "match_id", "game_id", "duel_id"}
        return [{name: row[name] for name in row.keys() - ids} for row in queryset.order_by("pk").values()]

    return {
        "match": rows(type(duel.match).objects.filter(pk=duel.pk)),
        "games": rows(duel.match.games),
        "hands": rows(Hand.objects.filter(game__match=duel.pk)),
        "faults": rows(duel.faults),
        "logs": rows(duel.logs),
        "tally": (duel.tally, duel.won_first_only, duel.won_second_only),
    }
