"""Create, change and delete leagues, appoint their organisers, and start their seasons."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import count
from typing import Any
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef
from django.utils.text import slugify

from accounts.models import User
from core.db import in_batches
from games.history import Recorder
from league import deletion, divisions, events, members, seasons, signals
from league.draw import fixtures
from league.models import Entry, Event, Fixture, League, Player, Season
from league.validators import check_length, check_open, lock_season, read_house_rules, save_checked
from upcard_kit.gin.rules import PRESETS, Rules

LEAGUE_SETTINGS = ("name", "description", "public", "time_zone", "preset", "house_rules", *events.INHERITED)
MODERATED = ("slug", "listing")
SEASON_SETTINGS = seasons.SETTINGS
MAX_LEAGUES_ORGANISED = 100
GAMES_FOR_BOTS = 100
_EVENTS_A_STEP, _PLAYERS_A_STEP = 20, 100


@transaction.atomic
def create_league(name: str, *, organiser: User | None = None, roster: Iterable[str] = (), **settings: Any) -> League:
    """Create a league with its first season. Besides LEAGUE_SETTINGS it takes `kind`, `slug` and `sample`."""
    if organiser and not organiser.is_superuser and organiser.organised_leagues.count() >= MAX_LEAGUES_ORGANISED:
        raise ValidationError(f"One account can organise {MAX_LEAGUES_ORGANISED} leagues. Delete one first.")
    league = League(length_count=GAMES_FOR_BOTS if settings.get("kind") == League.Kind.BOTS else 1)
    if organiser and not organiser.is_staff:
        league.listing = League.Listing.NEW
    slug = settings.get("slug")
    settings |= {"name": name, "slug": slug or uuid4().hex}
    save_checked(league, _with_checked_rules(league, settings), [*LEAGUE_SETTINGS, "kind", "slug", "sample"])
    check_length(league, league)
    while not slug:
        with suppress(IntegrityError), transaction.atomic():  # Another new league may take it first.
            league.slug = free_slug(name)
            league.save(update_fields=["slug"])
            slug = league.slug
    Season.objects.create(league=league, name=next_season_name(league), net_points=league.net_points)
    if organiser:
        league.organisers.add(organiser)
    signals.league_started.send(League, league=league, by=organiser)
    signals.terms_set.send(League, league=league)
    members.add_players(league, roster)
    return league


@transaction.atomic
def change_league(league: League, **changes: Any) -> None:
    """Change a league's settings.

    The open season and unfinished events take each new default, unless they have a setting of their own. Matches that
    have begun keep their rules, and finished events keep their points and tiebreaks.
    """
    league.lock()
    league.refresh_from_db()
    defaults = {name: getattr(league, name) for name in events.INHERITED}
    terms = league.rules, league.length
    save_checked(league, _with_checked_rules(league, changes), LEAGUE_SETTINGS)
    check_length(league, league)
    if (league.rules, league.length) != terms:
        signals.terms_set.send(League, league=league)
    league.seasons.filter(closed=False, net_points=defaults["net_points"]).update(net_points=league.net_points)
    running = Event.objects.unfinished().filter(season__league=league)
    old_length = {name: defaults.pop(name) for name in events.LENGTH}
    rewarding = running.whose_format(lambda format: format.rewards_byes)
    rewarding.filter(bye_points=defaults.pop("bye_points")).update(bye_points=league.bye_points)
    for name, old in defaults.items():
        running.filter(**{name: old}).update(**{name: getattr(league, name)})
    if league.length != terms[1]:
        begun = Exists(Fixture.objects.filter(fixtures.BEGUN, event=OuterRef("pk")))
        following = running.filter(
            pk__in=list(running.filter(~begun, partners="", **old_length).values_list("pk", flat=True))
        )
        following.update(length_kind=league.length_kind, length_count=league.length_count)
        for event in following.select_related("season__league"):
            signals.event_planned.send(Event, event=event)
    fixtures.renew_unplayed(league, running)


@transaction.atomic
def moderate(league: League, **changes: Any) -> None:
    """Change what only an administrator may. The old address then leads nowhere, as it may have been the trouble."""
    league.lock()
    save_checked(league, changes, MODERATED)


def differences(preset: str, rules: Rules) -> dict[str, Any]:
    """The house rules that turn a preset into these rules."""
    usual = PRESETS[preset].to_dict()
    return {name: value for name, value in rules.to_dict().items() if value != usual[name]}


def _with_checked_rules(league: League, changes: Mapping[str, Any]) -> dict[str, Any]:
    preset = changes.get("preset", league.preset)
    if preset not in PRESETS:
        raise ValidationError(f"There are no rules called “{preset}”. Choose from {', '.join(PRESETS)}.")
    house_rules = read_house_rules(changes.get("house_rules", league.house_rules))
    return {**changes, "house_rules": differences(preset, PRESETS[preset].changed(house_rules))}


def free_slug(name: str) -> str:
    stem = slugify(name)[:50].strip("-") or "league"
    taken = set(League.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    return next(slug for n in count(1) if (slug := stem if n == 1 else f"{stem}-{n}") not in taken)


@transaction.atomic
def appoint(league: League, user: User) -> None:
    league.lock()
    league.organisers.add(user)


@transaction.atomic
def dismiss(league: League, user: User) -> None:
    league.lock()
    if not league.organisers.filter(is_active=True).exclude(pk=user.pk).exists():
        raise ValidationError(f"{user} is the only organiser of {league}. Appoint another first.")
    league.organisers.remove(user)


@transaction.atomic
def change_season(season: Season, **changes: Any) -> None:
    lock_season(season)
    if any(getattr(season, name) != value for name, value in changes.items() if name != "name"):
        check_open(season)
    had = season.divisions
    save_checked(season, changes, SEASON_SETTINGS)
    if season.divisions != had:
        events.follow_season(season, had)


def next_season_name(league: League) -> str:
    taken = set(league.seasons.values_list("name", flat=True))
    return next(str(year) for year in count(league.today().year) if str(year) not in taken)


def roll_over(
    league: League, name: str, *, moves: Mapping[Player, int] | None = None, by: Recorder = None, **changes: Any
) -> Season:
    """Close the season and start a new one. Members, ratings and the settings that are not changed carry over.

    Players are promoted and relegated by `divisions.proposal`, except those to whom `moves` gives a division.
    """
    old = league.current_season()
    settings = {setting: getattr(old, setting) for setting in SEASON_SETTINGS} | changes | {"name": name}
    season = seasons.add_past(league, **settings)  # First, so that a bad name is refused before any event ends.
    divisions.carry_over(old, season, moves or {})
    seasons.make_current(season, by=by)
    return season


def reopen_season(season: Season, *, by: Recorder = None, **changes: Any) -> None:
    """Make a closed season current again, with these changes to its settings."""
    with transaction.atomic():  # Try the changes first, so that a bad one is refused before any event is finished.
        lock_season(season)
        save_checked(season, changes, SEASON_SETTINGS)
        transaction.set_rollback(True)
    seasons.make_current(season, by=by)
    change_season(season, **changes)


def delete_league(league: League) -> None:
    """Delete a league with all its results and their history.

    A large league takes many transactions, so it is first made private and its events are finished. If the work is
    interrupted, its organisers can delete it again.
    """
    its_events = Event.objects.filter(season__league=league)
    pairs_first = league.players.order_by(F("partner_0").asc(nulls_last=True))
    with transaction.atomic():
        league.lock()
        League.objects.filter(pk=league.pk).update(public=False)
        its_events.unfinished().update(state=Event.State.FINISHED)

    def step() -> bool:
        if deletion.purge_some_fixtures(Fixture.objects.filter(event__in=its_events)):
            return True
        if ids := list(its_events.values_list("pk", flat=True)[:_EVENTS_A_STEP]):
            histories = (Fixture.history.filter(event_id__in=ids), Entry.history.filter(event_id__in=ids))
            if not any(map(deletion.purge_some, (Entry.objects.filter(event__in=ids), *histories))):
                Event.objects.filter(pk__in=ids).delete()
        elif ids := list(pairs_first.values_list("pk", flat=True)[:_PLAYERS_A_STEP]):
            Player.objects.filter(pk__in=ids).delete()
            Player.history.filter(id__in=ids).delete()
        else:
            Player.history.filter(league_id=league.pk).delete()  # Of those who were merged or deleted before.
            league.delete()
            return False
        return True

    with suppress(League.DoesNotExist):  # Another organiser was deleting it too.
        in_batches(league.lock, step)


def sole_organiser_warnings(user: User, **details: object) -> list[str]:
    """Warn of each league that would have no organiser if this account were deleted."""
    shared = League.objects.filter(organisers__in=User.objects.filter(is_active=True).exclude(pk=user.pk))
    return [
        f"{user} is the only organiser of {league}. Unless another is appointed, only an administrator can run it."
        for league in user.organised_leagues.exclude(pk__in=shared)
    ]
