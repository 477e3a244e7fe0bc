"""Merge two players who are the same person."""

from collections.abc import Iterator
from functools import partial

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.template.defaultfilters import pluralize

from league import challenges, divisions, signups
from league.draw import fixtures, pairs, rounds, sections
from league.draw.formats import get_format
from league.models import Entry, Event, Fixture, Player, Round
from league.results import scopes
from league.results.previews import Change
from league.results.scopes import Scope
from league.tallies import outdate_ratings


def change(keep: Player, duplicate: Player) -> Change:
    """Prepare a merge for its preview."""
    return Change(partial(merge_players, keep, duplicate), scope(keep, duplicate), list(warnings(keep, duplicate)))


def warnings(keep: Player, duplicate: Player) -> Iterator[str]:
    """Say what a merge does that no comparison of finished tables would show."""
    count = Fixture.objects.involving_any(duplicate.sides()).decided().count()
    yield (
        f"{keep} gets {duplicate}'s {count} result{pluralize(count)}, and {duplicate} is deleted. "
        "A card printed for either goes on working."
    )
    for event in Event.objects.filter(entries__player=keep).filter(entries__player=duplicate).order_by("pk"):
        assigned = sections.by_player(event)
        both = all(player.pk in assigned and sections.has_played(event, player) for player in (keep, duplicate))
        if both and assigned[keep.pk] != assigned[duplicate.pk]:
            order = (duplicate, keep) if _paired_later(event, duplicate, keep) else (keep, duplicate)
            stays, left = (event.section_names[assigned[player.pk] - 1] for player in order)
            yield f"In {event}, {keep} is ranked in {stays}, and takes along the results from {left}."


def _paired_later(event: Event, player: Player, other: Player) -> bool:
    """Whether the latest pairing of either of them is this player's."""
    theirs = event.fixtures.released().involving_any([player.pk, other.pk])
    latest = theirs.order_by(F("round__number").desc(nulls_last=True), "-pk").first()
    return latest is not None and other.pk not in (latest.home_id, latest.away_id)


def scope(keep: Player, duplicate: Player) -> Scope:
    """An event in which only one of the two is entered keeps its table, so only the events of both are compared."""
    league, sides = keep.league, duplicate.sides()
    shared = Event.objects.filter(entries__player=keep).filter(entries__player=duplicate)
    seasons = league.seasons.filter(events__entries__player__in=[keep, duplicate]).distinct()
    met = Fixture.objects.involving_any(sides).involving_any(keep.sides()).values_list("pk", flat=True)
    return scopes.of_events(league, shared) | scopes.of_tables(league, seasons=seasons) | Scope(fixtures=frozenset(met))


@transaction.atomic
def merge_players(keep: Player, duplicate: Player) -> None:
    """Give `keep` all the matches, entries, account and links of `duplicate`, and delete the duplicate."""
    keep.league.lock()
    dropped = _check(keep, duplicate)
    _merge_pairs(keep, duplicate)
    _merge(keep, duplicate, dropped)
    pairs.update_for(keep)


def _merge_pairs(keep: Player, duplicate: Player) -> None:
    kept = {frozenset(pair.partner_ids): pair for pair in Player.objects.pairs_of([keep.pk])}
    for pair in Player.objects.pairs_of([duplicate.pk]):
        first, second = (keep.pk if pk == duplicate.pk else pk for pk in pair.partner_ids)
        if first == second:
            pair.delete()
        elif same := kept.get(frozenset((first, second))):
            _merge(same, pair, [])
        else:
            Player.objects.filter(pk=pair.pk).update(partner_0=first, partner_1=second)


def _merge(keep: Player, duplicate: Player, dropped: list[Fixture]) -> None:
    fixtures.clear(Fixture.objects.filter(pk__in=[fixture.pk for fixture in dropped]))
    divisions.merge(keep, duplicate)
    signups.merge(keep, duplicate)
    challenges.merge(keep, duplicate)
    # An entry that only changes hands takes its tallies with it. The other events are worked out again.
    entered = Event.objects.filter(entries__player=duplicate).select_related("season__league")
    shared = list(entered.filter(entries__player=keep))
    events = {*shared, *entered.filter(rounds__status=Round.Status.SCHEDULED).distinct()}
    others = set(entered) - events
    for event in shared:
        _merge_entry(event, keep, duplicate)
    fixtures.clear(Fixture.objects.involving(duplicate).filter(round__status=Round.Status.SCHEDULED))
    _hand_over(Entry, ["player"], keep, duplicate)
    _hand_over(Fixture, ["home", "away", "disputed_by"], keep, duplicate)
    duplicate.links.update(player=keep)
    duplicate.notices.update(player=keep)
    for role in ("home", "away", "player"):
        keep.league.kept_hands.filter(**{role: duplicate}).update(**{role: keep})
    keep.kept_apart_from.add(*duplicate.kept_apart_from.exclude(pk=keep.pk))

    keep.email = keep.email or duplicate.email
    keep.user_id = keep.user_id or duplicate.user_id
    keep.claimed_by_id = None if keep.user_id else keep.claimed_by_id or duplicate.claimed_by_id
    keep.guest, keep.active = keep.guest and duplicate.guest, keep.active or duplicate.active
    duplicate.set_change_reason(f"Merged into {keep}")
    duplicate.delete()
    keep.save()
    for event in events:
        rounds.reschedule(event)
        rounds.update_standings(event)
    for event in others:
        get_format(event).store_order(event)
    outdate_ratings(keep.league_id)


def _check(keep: Player, duplicate: Player) -> list[Fixture]:
    """Refuse a merge that cannot be right, or return the unplayed pairings that it would take away."""
    if keep == duplicate or keep.league_id != duplicate.league_id:
        raise ValidationError("Choose two different players of the same league.")
    if keep.league.of_bots:
        raise ValidationError("Bots cannot be merged: each has its own versions and results.")
    try:
        keep.refresh_from_db()
        duplicate.refresh_from_db()
    except Player.DoesNotExist:
        raise ValidationError("One of those players has just been merged or deleted.") from None
    if keep.user_id and duplicate.user_id and keep.user_id != duplicate.user_id:
        raise ValidationError(f"{keep} and {duplicate} belong to different accounts. Detach one of them first.")
    if keep.is_pair or duplicate.is_pair:
        raise ValidationError("Pairs are not merged. Merge the partner who was entered twice, and their pairs follow.")
    partnered = Event.objects.filter(entries__player__in=Player.objects.pairs_of([keep.pk]))
    if both := partnered.filter(entries__player__in=Player.objects.pairs_of([duplicate.pk])).first():
        raise ValidationError(
            f"{keep} and {duplicate} each had a partner in {both}. If they are one person, take one's pair out of it."
        )
    knockouts = Event.objects.whose_format(lambda format: format.has_bracket).filter(rounds__number=1)
    if both := knockouts.filter(entries__player=keep).filter(entries__player=duplicate).first():
        raise ValidationError(f"{keep} and {duplicate} are both in the bracket of {both}. Unpair it first.")
    return list(_impossible_seats(keep, duplicate))


def _impossible_seats(keep: Player, duplicate: Player) -> Iterator[Fixture]:
    """Yield the unplayed fixtures in which the merged player would meet themself, or sit twice in a round."""
    kept = {f.round_id: f for f in Fixture.objects.involving(keep).released().exclude(round=None).for_display()}
    for fixture in Fixture.objects.involving(duplicate).released().for_display():
        if keep.pk in fixtures.pairing(fixture):
            clash = [fixture]
            cause = f"{keep} and {duplicate} played each other in {fixture.event}"
        elif fixture.round_id in kept:
            clash = [fixture, kept[fixture.round_id]]
            cause = f"{keep} and {duplicate} both played in {str(fixture.round).lower()} of {fixture.event}"
        else:
            continue
        unplayed = [seat for seat in clash if not fixtures.has_result(seat)]
        if not unplayed:
            raise ValidationError(f"{cause}. If they are one person, void the match that is wrong first.")
        yield min(unplayed, key=lambda seat: seat.away_id is not None)


def _merge_entry(event: Event, keep: Player, duplicate: Player) -> None:
    entry, kept = event.entries.get(player=duplicate), event.entries.get(player=keep)
    kept.withdrawn = kept.withdrawn and entry.withdrawn
    kept.seed = kept.seed or entry.seed
    kept.starting_place = min(filter(None, [kept.starting_place, entry.starting_place]), default=None)
    kept.placed_on = kept.placed_on or entry.placed_on
    if not sections.has_played(event, keep):
        kept.section, kept.drops = entry.section, entry.drops
    elif _paired_later(event, duplicate, keep):  # They go on where they sit now.
        kept.section = entry.section
    kept.guest = kept.guest and entry.guest
    entry.delete()
    kept.save()


def _hand_over(model: type[Entry | Fixture], fields: list[str], keep: Player, duplicate: Player) -> None:
    for field in fields:
        rows = model.objects.filter(**{field: duplicate})
        changed = list(rows)
        rows.update(**{field: keep})
        for row in changed:
            setattr(row, field, keep)
        model.history.bulk_history_create(changed, update=True)
