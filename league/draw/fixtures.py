"""Create, reseat and delete an event's fixtures. The caller holds the league's lock."""

from collections.abc import Iterable, Mapping

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from simple_history.utils import bulk_create_with_history

from games.actions import new_match
from games.models import Match
from league.deletion import purge_fixtures
from league.draw import byes, round_notices
from league.draw.algorithms.pairing import Pairing
from league.models import Event, Fixture, League, Player, Round

_SCORED = Q(match__hand_count__gt=0) | Q(match__game_count__gt=0)
_DEALT = Q(match__refereed=True, match__played_on__isnull=False)
#: Fixtures whose match counts, and holds a score or has been dealt at a card table.
BEGUN = (_SCORED | _DEALT) & ~Q(match__ending=Match.Ending.VOID)


def has_result(fixture: Fixture) -> bool:
    """Whether a fixture has `BEGUN`, or is a double forfeit."""
    if (match := fixture.match) is None or match.void:
        return fixture.double_forfeit
    return bool(match.hand_count or match.game_count or (match.refereed and match.played_on))


def pairing(fixture: Fixture) -> Pairing:
    return Pairing(fixture.home_id, fixture.away_id)


def seat(event: Event, round: Round | None, tables: Mapping[int, Pairing]) -> list[Fixture]:
    """Store a fixture, and a match unless it is a bye, for each table number."""
    rules, refereed = event.rules, event.league.refereed
    matches = {
        number: new_match(rules, event.length, refereed=refereed)
        for number, table in tables.items()
        if not table.is_bye
    }
    Match.objects.bulk_create(matches.values())
    resting = [table.first for table in tables.values() if table.is_bye]
    absent = set(byes.absentees(event).filter(pk__in=resting).values_list("pk", flat=True))
    fixtures = [
        Fixture(
            event=event,
            round=round,
            table=number if round else None,
            home_id=table.first,
            away_id=table.second,
            match=matches.get(number),
            absent=table.first in absent,
        )
        for number, table in tables.items()
    ]
    stored = list(bulk_create_with_history(fixtures, Fixture))
    if round:
        round_notices.send_reseated(event, round, stored)
    return stored


def clear(fixtures: QuerySet[Fixture]) -> None:
    """Delete fixtures with their matches.

    A new pairing then gets a new match, so an outdated pad cannot write to it.
    """
    Match.objects.filter(pk__in=fixtures.values("match"), refereed=True, over=False).lock()
    scored = fixtures.filter(match__played_on__isnull=False)  # The history keeps these hands.
    match_ids = list(scored.values_list("match", flat=True))
    scored.delete()
    Match.objects.filter(pk__in=match_ids).delete()
    announced = list(fixtures.exclude(match=None).exclude(round__status=Round.Status.SCHEDULED))
    purge_fixtures(fixtures)
    # A pad that is open on one of them learns from this who sat there, and sends its player on.
    Fixture.history.bulk_history_create(announced, update=True, default_change_reason="Paired again")


def reseat(fixture: Fixture, replacements: Mapping[int, int]) -> None:
    """Pair a table again with some of its players replaced."""
    players = [replacements.get(player, player) for player in pairing(fixture) if player]
    clear(Fixture.objects.filter(pk=fixture.pk))
    seat(fixture.event, fixture.round, {fixture.table or 1: Pairing(*players)})


def renew_unplayed(league: League, events: QuerySet[Event]) -> None:
    """Update the matches that have not begun to their event's current rules and length."""
    voided_unplayed = Q(match__ending=Match.Ending.VOID, match__hand_count=0, match__game_count=0)  # It may be resumed.
    waiting = Fixture.objects.filter(Q(match__over=False) | voided_unplayed, match__played_on=None)
    # The referee may be playing a released match that has stored nothing yet.
    waiting = waiting.filter(Q(match__refereed=False) | Q(round__status=Round.Status.SCHEDULED))
    for event in events.filter(pk__in=waiting.values("event")).select_related("season"):
        event.season.league = league
        matches = Match.objects.filter(pk__in=waiting.filter(event=event).values("match"))
        matches.update(
            rule_settings=event.rules.to_dict(), length_kind=event.length_kind, length_count=event.length_count
        )


def check_in_league(event: Event, players: Iterable[Player]) -> None:
    """Refuse players of another league, and those who have just been merged or deleted."""
    by_id = {player.pk: player for player in players}
    if any(player.league_id != event.season.league_id for player in by_id.values()):
        raise ValidationError(f"That player is not in {event.league}.", code="other_league")
    if gone := by_id.keys() - Player.objects.filter(pk__in=by_id).order_by().values_list("pk", flat=True):
        raise ValidationError(f"{by_id[min(gone)]} has just been merged or deleted.", code="deleted")


def check_unplayed(fixtures: Iterable[Fixture]) -> None:
    for fixture in fixtures:
        if has_result(fixture):
            online = fixture.match and fixture.match.refereed and not (fixture.match.over or fixture.match.hand_count)
            state = "is being played online" if online else "already has a score"
            raise ValidationError(
                f"{fixture} {state}, so it cannot be paired again. If it should not count, void it first.",
                code="already_played",
            )
