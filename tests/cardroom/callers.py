"""People at a table, through the API."""

from datetime import timedelta

from django.db.models import F
from django.test import Client
from django.utils import timezone

from accounts import tokens
from cardroom import clocks, play, seating
from cardroom.models import SEEN_AT, Table
from upcard_kit.commands import verify as verify_command
from upcard_kit.house import next_move


class Caller:
    def __init__(self, user=None):
        self.client = Client(headers={"Authorization": f"Bearer {tokens.issue(user, 'table')}"} if user else {})

    def post(self, path, expect=200, **body):
        response = self.client.post(f"/api/v1/tables/{path}", body, content_type="application/json")
        assert response.status_code == expect, response.text
        return response.json()

    def error_code(self, path, **body):
        return self.post(path, 409, **body)["error"]["code"]

    def open(self, **body):
        return self._sit(self.post("", 201, **body))

    def join(self, code):
        return self._sit(self.post("join/", code=code))

    def _sit(self, state):
        self.id = state["id"]
        return state

    def look(self, id=None):
        return self.client.get(f"/api/v1/tables/{id or self.id}/").json()

    @property
    def table(self):
        return Table.objects.get(key=self.id)

    def move(self):
        """Play as `simple` would."""
        table = self.table
        do, card, _ = next_move("simple", table.game.hand)
        return self.post(f"{self.id}/moves/", moment=table.moment, do=do, card=card and card.text)

    def resign(self):
        return self.post(f"{self.id}/resign/")

    def verified(self, folder, edit=str, hash=None):
        """Whether `upcard verify` passes the download."""
        (file := folder / "match.jsonl").write_text(edit(self.client.get(f"/api/v1/tables/{self.id}/download/").text))
        options = type("Options", (), {"file": str(file), "hash": hash or self.look()["seed_hash"]})
        return verify_command.run(options) == 0


def to_move(callers):
    return callers[callers[0].table.turn]


def play_until(callers, enough=lambda table: False):
    while not ((table := callers[0].table).over or enough(table)):
        # Only a hand's last move goes through the API, to save time.
        move = next_move("simple", table.game.hand)
        if move.do == "knock":
            callers[table.turn].move()
        else:
            play.move(table, table.turn, table.moment, move)
    return table


def play_online(fixture):
    """One hand of a league's match, after which the second player resigns."""
    seating.set_terms(fixture.event, clocks.live())
    *_, table = (seating.sit_at_match(fixture, seat) for seat in (0, 1))
    while not table.last_hand:
        play.play(table, [next_move("simple", table.game.hand)])
    return play.resign(table, 1)


def table_from_a_session(user, house_bot, game):
    """A stored table whose game began in a visitor's session, and so was not dealt from the table's seed."""
    table = seating.open_table(seating.Sitter(user), game.rules, house_bot)
    Table.objects.filter(pk=table.pk).update(from_seed=False, stored_game=game.to_dict())
    play.play(table := play.reread(table), [])
    return table


def let_pass(seconds, *, heard=True):
    """Move the tables into the past. If they were `heard` from all along, their clocks have run."""
    times = ["due_at", "changed_at", "heard_at", *SEEN_AT]
    Table.objects.update(**{name: F(name) - timedelta(seconds=seconds) for name in times})
    if heard:
        Table.objects.playing().update(heard_at=timezone.now())


def sit(pair, fixture):
    return [caller.open(match=fixture.match_id) for caller in pair]
