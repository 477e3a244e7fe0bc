"""Two pads at each table deliver their hands, answer questions and take hands back."""

from functools import partial
from urllib.parse import urlencode

from django.http import QueryDict

from league.results import disputes, kept_hands, pad_sync
from league.results.hand_comparison import Placement
from league.results.kept_hands import Pad
from league.views.pad import forms
from tests.league.machine.registry import Write, step
from tests.league.pad import phone

SENDERS = ["first phone", "second phone"]
ANSWERS = {
    "new": lambda question: [Placement("before", len(question.sheet))] * len(question.unsent),
    "as suggested": lambda question: question.placements,
    "new, and earlier": lambda question: [Placement("before", question.start)] * len(question.unsent),
    "use mine": lambda question: [Placement("mine", question.start), *[Placement("nowhere")] * len(question.unsent)],
}


def deliver(fixture, hands, *, sender, answer, table):
    """Post the hands as the pad's script does, and answer the question if there is one."""
    posted = QueryDict(urlencode(phone.delivery(*hands), doseq=True))
    unsent = forms.read_unsent(posted, fixture.match, fixture.players, table)
    send = partial(pad_sync.deliver, fixture, unsent, by="a pad", sender=sender, table=table)
    result = send()
    if isinstance(question := result, pad_sync.Question):
        placements = dict(zip((hand.key for hand in question.unsent), ANSWERS[answer](question), strict=False))
        result = send(answer=placements, asked=question.state)
        added = sum(placement.how == "before" for placement in placements.values())
        assert len(disputes.hands_of(fixture.match, table)) == len(question.sheet) + added
    assert result.keys == [hand.key for hand in unsent]
    assert fixture.match.receipts.filter(key__in=result.keys).count() == len(unsent)


def delivery(club, fixture, table=0):
    """One hand or a few, from a pad that usually shows the whole sheet."""
    shown = [hand.pk for hand in disputes.hands_of(fixture.match, table)]
    seen = max(shown, default=0) if club.chance(0.7) else club.one_of([0, *shown])
    keys = [f"{club.dice.getrandbits(64):x}" for _ in range(club.one_of([1, 1, 1, 2, 3]))]
    hands = [
        phone.unsent(key, club.hand(), seen=seen, after=last) for last, key in zip(["", *keys], keys, strict=False)
    ]
    answer = "new" if club.chance(0.4) else club.one_of(ANSWERS)
    call = partial(deliver, fixture, hands, sender=club.one_of(SENDERS), answer=answer, table=table)
    return Write(call, corrects=[] if answer == "new" else [fixture], idempotent=True)


@step(6, needs=["pair_round", "add_match"])
def score_hand(club):
    return delivery(club, club.match_in_play())


@step(2, needs=["score_hand", "add_match"])
def score_hand_again(club):
    """At a table that has hands already, so that the pads are asked."""
    return delivery(club, club.match_in_play(match__hand_count__gt=0))


@step(4, needs=["partners_night", "match_pairs"])
def score_second_table(club):
    club.require_event(partners=["fixed", "drawn"])
    return delivery(club, club.match_in_play(match__partnership=True), table=1)


@step(0.7, needs=["score_hand", "add_match"])
def take_back(club):
    fixture, hand = club.stored_hand()
    last = disputes.hands_of(fixture.match, hand.table)[-1]
    call = partial(disputes.undo, fixture, last.pk, by="a pad", table=last.table)
    return Write(call, corrects=[fixture], idempotent=True)


@step(0.5, needs=["score_hand", "add_match"])
def withdraw_hand(club):
    """A pad takes back a hand whose arrival it never heard of."""
    fixture = club.one_of(club.matches().filter(match__receipts__hand__isnull=False).distinct())
    receipt = fixture.match.receipts.exclude(hand=None).latest("pk")
    call = partial(
        kept_hands.withdraw, Pad.of(fixture, receipt.hand.table, None, receipt.sender), receipt.key, by="a pad"
    )
    return Write(call, corrects=[fixture], idempotent=True)


@step()
def score_hand_by_api(club):
    fixture = club.match_in_play()
    position = max(len(disputes.hands_of(fixture.match)) + club.one_of([1, 1, 1, 0, 2]), 1)
    return Write(partial(pad_sync.append_at, fixture, club.hand(), position, by=club.organiser), idempotent=True)
