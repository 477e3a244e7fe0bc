"""Form and part an event's partnerships, by lot or by choice."""

import random
from collections import Counter
from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db import transaction

from league.draw import byes, entries, fixtures, pairs, rounds, sections
from league.models import Entry, Event, Player
from league.validators import lock_unfinished

_SHUFFLES = 50


def single(event: Event) -> list[Player]:
    """List the players who are checked in and have no partner."""
    paired = [pk for pair in pairs.present(event) for pk in pair.partner_ids]
    return list(Player.objects.people().filter(entries__event=event, entries__withdrawn=False).exclude(pk__in=paired))


@transaction.atomic
def draw(event: Event, parted: Collection[Player] = ()) -> list[Player]:
    """Draw partners for the single players.

    Those who have sat out least are the odd one out, and make the pair that is next in line for a bye. Of several such
    draws, the one that repeats fewest of the season's pairs, and of those just `parted`, wins.
    """
    _lock(event)
    people = single(event)
    entered = Entry.objects.filter(event__season=event.season_id, player__partner_0__isnull=False)
    before = Counter(map(frozenset, entered.values_list("player__partner_0", "player__partner_1")))
    before.update(frozenset(pair.partner_ids) for pair in parted)
    attendance = byes.attendance(event, people)
    sizes = sections.even_sizes(len(rounds.field(event)) + len(people) // 2, event)
    resting = len(people) % 2 + 2 * sum(size % 2 for size in sizes)

    def shuffle() -> list[pairs.Couple]:
        order = random.sample(people, len(people))
        due = sorted(order, key=lambda person: attendance[person.pk])[:resting]
        order = [*due, *(person for person in order if person not in due)][len(people) % 2 :]
        return list(zip(order[::2], order[1::2], strict=True))

    draws = (shuffle() for _ in range(_SHUFFLES))
    couples = min(draws, key=lambda couples: sum(before[frozenset((a.pk, b.pk))] for a, b in couples))
    drawn = pairs.get_or_create(event.league, couples)
    entries.change_field(event, arriving=drawn)
    return drawn


@transaction.atomic
def redraw(event: Event) -> list[Player]:
    """Part every pair, and draw partners again."""
    _lock(event)
    if not event.format_spec.free_seating and event.rounds.exists():
        raise ValidationError("The bracket has been drawn, so its pairs stay together.")
    parted = pairs.present(event)
    if playing := event.fixtures.in_play().involving_any([pair.pk for pair in parted]).first():
        raise ValidationError(f"{playing} is still in play. End or unpair it first.", code="in_play")
    entries.change_field(event, leaving=parted)
    if not (drawn := draw(event, parted)):
        raise ValidationError("It takes two players to draw partners. Tick who is here first.")
    return drawn


@transaction.atomic
def join(event: Event, first: Player, second: Player) -> Player:
    """Check two people in as partners. Doing so twice changes nothing."""
    _lock(event)
    fixtures.check_in_league(event, [first, second])
    [pair] = pairs.get_or_create(event.league, [(first, second)])
    entries.enter(event, pair)
    return pair


@transaction.atomic
def part(event: Event, pair: Player) -> None:
    """Withdraw a pair. Its results stay, and both partners stay checked in, free for new partners."""
    _lock(event)
    pairs.check_sides(event, [pair])
    if playing := event.fixtures.in_play().involving(pair).first():
        raise ValidationError(f"{playing} is still in play. End or unpair it first.", code="in_play")
    entries.withdraw(event, pair)


def check_terms(event: Event) -> None:
    if event.partners and event.league.of_bots:
        raise ValidationError("Bots play one against one.")
    if event.partners and event.length.most_games > 1:
        raise ValidationError("A match with partners is one game, or a fixed number of hands. Change its length.")


def reset(event: Event) -> None:
    """Drop the schedule, and any pairs no longer wanted, after `event.partners` changes. The caller holds the lock."""
    if event.fixtures.released().exists():
        raise ValidationError(f"{event} has been paired, so whether it has partners is settled. Unpair it first.")
    rounds.drop_scheduled(event)
    if not event.partners:
        event.entries.filter(player__partner_0__isnull=False).delete()


def _lock(event: Event) -> None:
    lock_unfinished(event)
    if not event.partners:
        raise ValidationError(f"{event} is not played with partners. Change that in its settings.", code="no_partners")
