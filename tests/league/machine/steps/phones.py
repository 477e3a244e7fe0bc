"""Pads go offline, and send their hands whatever has become of their match. The organiser settles what is kept."""

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache, partial
from urllib.parse import urlencode

from django.http import QueryDict

from league.models import KeptHands, Receipt
from league.results import acceptance, disputes, kept_hands, previews
from league.results.kept_hands import Pad
from league.views.pad import forms
from tests.league.machine.previews import previewed
from tests.league.machine.recount import seats
from tests.league.machine.registry import Write, invariant, step
from tests.league.pad import phone


@dataclass
class Phones:
    #: Each pad that is out of reach, with the hands that it has taken.
    offline: list = field(default_factory=list)
    #: The keys of the hands that have been sent, until they are seen on a sheet. Other checks follow them from there.
    sent: set = field(default_factory=set)


@lru_cache(maxsize=1)
def _phones(founded):
    """Those of one club, which is known by the time at which it was founded."""
    return Phones()


def _take_hands(club, fixture):
    table = club.seat() if fixture.match.partnership else 0
    person = club.one_of(fixture.home.partners or fixture.players)
    pad = Pad.of(fixture, table, person, f"phone of {person.pk}")
    seen = max((hand.pk for hand in disputes.hands_of(fixture.match, table)), default=0)
    keys = [f"{club.dice.getrandbits(64):x}" for _ in range(club.one_of([1, 2, 3, 4]))]
    age = club.one_of([0, 3600])
    lasts = zip(["", *keys], keys, strict=False)
    return pad, [phone.unsent(key, club.hand(), seen=seen, after=last, age=age) for last, key in lasts]


def send(pad, hands, phones):
    """Post the hands as the pad's script does, and answer no question."""
    posted, fixture = QueryDict(urlencode(phone.delivery(*hands), doseq=True)), pad.fixture()
    unsent = forms.read_unsent(posted, fixture and fixture.match, pad.names, pad.table, pad.rules)
    kept_hands.receive(pad, unsent, by="a pad")
    phones.sent.update(hand.key for hand in unsent)


def _sending(club, pad, hands):
    return Write(partial(send, pad, hands, _phones(club.books.league.created_at)), idempotent=True)


@step(2, needs=["pair_round", "add_match"])
def go_offline(club):
    taken = _take_hands(club, club.match_in_play())
    return partial(_phones(club.books.league.created_at).offline.append, taken)


@step(needs=["go_offline", "void", "swap", "finish_event"])
def come_back(club):
    offline = _phones(club.books.league.created_at).offline
    offline.remove(taken := club.one_of(offline))
    return _sending(club, *taken)


@step(needs=["play_out", "void"])
def send_after_the_end(club):
    return _sending(club, *_take_hands(club, club.usually(club.matches(), match__over=True)))


@step(2, needs=["come_back", "send_after_the_end"])
def accept_kept_hands(club):
    kept = club.usually(KeptHands.objects.for_display(), status=KeptHands.Status.WAITING)
    sides = {kept.home_id, kept.away_id}
    theirs = [fixture for fixture in club.books.fixtures.values() if fixture.event_id == kept.event_id]
    theirs = [fixture for fixture in theirs if set(seats(fixture)) == sides]
    finished = {"amends": [kept.event], "amends_seasons": [kept.event.season]} if kept.event else {}
    return previewed(partial(acceptance.accept, kept, by=club.organiser), corrects=theirs, **finished)


@step(0.5, needs=["send_after_the_end"])
def decline_kept_hands(club):
    kept = club.one_of(KeptHands.objects.waiting().for_display())
    return Write(partial(previews.apply, acceptance.decline(kept, by=club.organiser)), idempotent=True)


@invariant
def every_hand_that_a_pad_sent_is_on_the_sheet_or_kept(now):
    if not (sent := _phones(now.league.created_at).sent):
        return
    on_a_sheet = list(Receipt.objects.filter(key__in=sent, hand__isnull=False).values_list("key", flat=True))
    kept = KeptHands.objects.exclude(status=KeptHands.Status.ACCEPTED)
    places = Counter(on_a_sheet) + Counter(key for each in kept for key in each.keys)
    for key in sent:
        assert places[key] == 1, f"The hand {key} that a pad sent is in {places[key]} places."
    sent.difference_update(on_a_sheet)
