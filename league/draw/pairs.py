"""Store two partners as one Player, so that every format can pair and rank them. The caller holds the lock.

A pair belongs to its league: the same two people are the same pair on every night, and so have one record.
"""

from collections.abc import Collection, Iterable, Sequence

from django.core.exceptions import ValidationError
from django.db.models import Count, Max, QuerySet

from core.text import folded
from league.models import Event, League, Player

Couple = tuple[Player, Player]
_LONGEST_PART = 36  # Two of these, " & " and a number to tell it from a namesake fit a player's name.


def get_or_create(league: League, couples: Sequence[Couple]) -> list[Player]:
    """Return the pair for each two people, and create it if they have not been partners before."""
    firsts = [first.pk for first, _ in couples]
    known = {frozenset(pair.partner_ids): pair for pair in league.players.pairs_of(firsts)}
    taken, new = _names(league.players.all()), []
    for first, second in couples:
        if first == second or first.is_pair or second.is_pair:
            raise ValidationError("A pair is two different people.")
        if (key := frozenset((first.pk, second.pk))) not in known:
            known[key] = _describe(Player(league=league, partner_0=first, partner_1=second), taken)
            new.append(known[key])
    Player.objects.bulk_create(new)
    return [known[frozenset((first.pk, second.pk))] for first, second in couples]


def update_for(person: Player) -> None:
    """Update the name and membership of someone's pairs after their own have changed."""
    if own := list(Player.objects.pairs_of([person.pk]).select_related("partner_0", "partner_1")):
        taken = _names(person.league.players.all())
        for pair in own:
            taken.discard(folded(pair.name))
            _describe(pair, taken).save(update_fields=["name", "guest", "active"])


def _names(players: QuerySet[Player]) -> set[str]:
    return {folded(name) for name in players.order_by().values_list("name", flat=True)}


def _describe(pair: Player, taken: set[str]) -> Player:
    pair.name = plain = " & ".join(partner.name[:_LONGEST_PART].strip() for partner in pair.partners)
    namesakes = 1
    while folded(pair.name) in taken:
        namesakes += 1
        pair.name = f"{plain} {namesakes}"
    taken.add(folded(pair.name))
    pair.guest = any(partner.guest for partner in pair.partners)
    pair.active = all(partner.active for partner in pair.partners)
    return pair


def present(event: Event) -> list[Player]:
    """The pairs that are checked in."""
    return list(Player.objects.pairs().filter(entries__event=event, entries__withdrawn=False))


def going_with(
    event: Event, arriving: Collection[Player], leaving: Collection[Player]
) -> tuple[list[Player], list[Player]]:
    """Extend the arrivals and departures with the partners and pairs that they involve.

    A pair is checked in only while both partners are, and checking in a pair checks in its partners.
    """
    coming = [player for player in arriving if player.is_pair]
    if not event.partners:
        check_sides(event, coming)
        return list(arriving), list(leaving)
    going, pairs = {player.pk for player in leaving}, present(event)
    parting = [pair for pair in pairs if going.intersection([pair.pk, *pair.partner_ids])]
    paired = {pk: pair for pair in pairs if pair not in parting for pk in pair.partner_ids}
    for pair in coming:
        if busy := next((pk for pk in pair.partner_ids if paired.setdefault(pk, pair) != pair), None):
            raise ValidationError(
                f"{pair} cannot play while {paired[busy]} do. Part that pair first.", code="partnered"
            )
    partners = Player.objects.filter(pk__in=[pk for pair in coming for pk in pair.partner_ids])
    here = set(event.entries.filter(withdrawn=False).values_list("player", flat=True))
    newcomers = {player.pk for player in arriving} - here
    reunited = _reunited(event, newcomers, (here | newcomers) - going - set(paired))
    parting += [pair for pair in coming if going.intersection(pair.partner_ids)]
    return [*arriving, *partners, *reunited], [*leaving, *parting]


def _reunited(event: Event, newcomers: set[int], free: set[int]) -> list[Player]:
    """Find the earlier pairs that these arrivals complete: the season's if pairs are fixed, or else this event's.

    Someone who has had a substitute gets their usual partner back.
    """
    fixed = event.season.events.filter(partners=Event.Partners.FIXED)
    earlier = Player.objects.pairs_of(newcomers).filter(entries__event__in=[event] if event.shares_results else fixed)
    found = []
    for pair in earlier.annotate(nights=Count("entries"), last=Max("entries")).order_by("-nights", "-last"):
        if free.issuperset(pair.partner_ids):
            free = free.difference(pair.partner_ids)
            found.append(pair)
    return found


def check_sides(event: Event, sides: Iterable[Player]) -> None:
    """Refuse a pair in an event without partners, and a single player in an event with them."""
    for side in sides:
        if side.is_pair and not event.partners:
            raise ValidationError(f"{side} are a pair, and {event} is not played with partners.", code="no_partners")
        if event.partners and not side.is_pair:
            raise ValidationError(f"{event} is played with partners. Give {side} one first.", code="needs_partner")
