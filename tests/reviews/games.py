"""Games with planted blunders: seat 0 breaks a meld whenever it has one. Any evaluator must find that."""

from bots.competitions import entries
from cardroom import clocks, play, seating
from games.models import Match
from tests.support.jobs import run_next_job
from upcard_kit.gin.moves import Move
from upcard_kit.gin.rules import Rules
from upcard_kit.house import next_move

SHORT = Rules(target=25)


def careless(hand):
    melded = [card for meld in hand.spread(0).melds for card in meld if card is not hand.taken]
    breaks = hand.to_move == 0 and hand.phase == "discard" and melded
    return Move("discard", max(melded)) if breaks else next_move("simple", hand)


def play_out(table, until=lambda table: False):
    while not (table.over or until(table)):
        play.play(table, [careless(table.game.hand)])
    return table


def house(name):
    return entries.house_bots().get(name=name).versions.get()


def against_simple(user=None, rules=SHORT, **options):
    return seating.open_table(seating.Sitter(user, "" if user else "secret"), rules, house("simple"), **options)


def online(fixture, **length):
    Match.objects.filter(pk=fixture.match_id).update(rule_settings=SHORT.to_dict(), **length)
    seating.set_terms(fixture.event, clocks.live())
    seating.sit_at_match(fixture, 0)
    return seating.sit_at_match(fixture, 1)


def work():
    while run_next_job():
        pass


def reviewed(client, address):
    """The page, after its button has been pressed and a worker has been."""
    assert client.post(address).status_code == 302
    work()
    return client.get(address, follow=True)
