"""A phone that opened its pad, went offline and sends its hands later. It posts what the script would."""

from django.test import Client

from league import links
from league.models import KeptHands
from league.results import acceptance, disputes, previews
from tests.league.pad.phone import JSON, delivery, unsent

TEN_MINUTES = 600


class LatePhone:
    def __init__(self, player, fixture, table=""):
        self.client, self.outbox, self.name = Client(), [], f"{player.pk}-{fixture.pk}{table}"
        self.url = f"/matches/{fixture.match_id}/{table and f'{table}/'}pad/"
        self.client.get(links.link_of(player).get_absolute_url())
        self.look()

    def look(self):
        page = self.client.get(self.url).context
        self.ticket, self.seen = page["ticket"], page["standing"]["seen"]

    def enter(self, *hands, age=TEN_MINUTES):
        for facts in hands:
            key, after = f"{self.name}-{len(self.outbox)}", self.keys[-1] if self.outbox else ""
            self.outbox.append(unsent(key, facts, seen=self.seen, after=after, age=age))
        return self

    @property
    def keys(self):
        return [f"{self.name}-{number}" for number in range(len(self.outbox))]

    def post(self, **answer):
        return self.client.post(self.url, delivery(*self.outbox, **answer) | {"ticket": self.ticket}, headers=JSON)

    def send(self, **answer):
        return self.post(**answer).json()

    def act(self, **fields):
        return self.client.post(f"{self.url}act/", fields | {"ticket": self.ticket}, headers=JSON).json()


def accept_all(organiser):
    """Accept whatever waits, and return what the organiser is told."""
    waiting = KeptHands.objects.waiting().for_display()
    assert waiting
    return " ".join(note for kept in waiting for note in previews.apply(acceptance.accept(kept, by=organiser)).notes)


def sheet(fixture, table=0):
    return [hand.facts for hand in disputes.hands_of(fixture.match, table)]
