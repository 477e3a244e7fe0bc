"""Members get addresses, are invited and written to, and hear the results."""

from decimal import Decimal
from functools import partial

from django.test import override_settings

from core.models import Mail
from league import events, mail, members
from league.models import Notice, Subscription
from league.standings import honours
from tests.league.machine.recount import in_play
from tests.league.machine.registry import Write, invariant, step, watcher

PRIZES = [60, 30, 10]


def _with_mail(write, *arguments, **options):
    with override_settings(UPCARD_SENDS_MAIL=True):
        write(*arguments, **options)


@step(0.4)
def give_an_address(club):
    address = club.one_of(["one@example.org", "two@example.org", "Two@example.org", "", "no address"])
    return Write(partial(members.change_player, club.one_of(club.players()), email=address), idempotent=True)


@step(0.3, needs=["give_an_address"])
def send_links(club):
    return partial(_with_mail, members.send_links, club.league(), by=club.organiser)


@step(0.3, needs=["give_an_address", "send_links"])
def answer_an_invitation(club):
    return Write(partial(mail.switch, club.one_of(Subscription.objects.order_by("pk")), on=club.chance(0.7)))


@step(0.2)
def message_the_members(club):
    return partial(_with_mail, members.message, club.league(), "Hello", "We meet upstairs.", by=club.organiser)


@step(0.5)
def offer_prizes(club):
    prizes = ", ".join(f"${prize}" for prize in PRIZES)
    return Write(partial(events.change_event, club.running_event(), prizes=prizes), idempotent=True)


@invariant
def the_winners_top_the_table_and_the_prizes_add_up(now):
    for event in filter(lambda event: event.finished, now.changed_events):
        result = honours.of_event(event)
        if not result:
            continue
        assert not any(map(in_play, now.fixtures_of(event))), f"{event} has a winner while a match is in play."
        for part in result.parts.values():
            assert [each.place for each in part] == [now.shown[event][each.player.pk].rank for each in part]
            assert part[0].place == 1
            paid = sum(Decimal(each.prize.lstrip("$") or 0) for each in part)
            offered = sum(PRIZES[: len(part)]) if event.prizes else 0
            assert offered - Decimal("0.01") * len(part) <= paid <= offered


@watcher
class MailGoesOnlyWhereItIsWanted:
    """Nothing goes to an address that has turned mail off, and only an invitation to one that has not answered."""

    def __init__(self):
        self.seen = 0

    def __call__(self, before, now, write):
        if members.message not in write.call.args and members.send_links not in write.call.args:
            return
        for each in Mail.objects.filter(pk__gt=self.seen).order_by("pk"):
            subscription, self.seen = Subscription.objects.get(league=now.league, address=each.address), each.pk
            assert not subscription.turned_off
            assert subscription.confirmed != each.invitation
        assert not Notice.objects.filter(player__partner_0__isnull=False).exists(), "A pair has no page to read."
