"""Start, advance, pause and cancel an event of bots. `league` pairs its rounds, and this creates their duels."""

import logging
from collections.abc import Collection
from math import inf
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from bots.competitions import duels, ladder, picks
from bots.competitions.entries import Lineup
from bots.models import Bot, Contest, Duel, Run, Rung, Version
from games.history import Recorder
from league import events, playoffs
from league.draw import entries, rounds
from league.models import Event, Fixture, League
from league.models.fixtures import FixtureQuerySet
from league.results import endings, writes
from league.standings import tables
from league.validators import lock_event, lock_unfinished
from upcard_kit.gin.seeds import Seed

logger = logging.getLogger(__name__)

SEEDING_EVENTS = 3


@transaction.atomic
def launch(
    league: League,
    name: str,
    *,
    yardsticks: Collection[Bot] = (),
    late_entries: bool = False,
    independent_deals: bool = True,
    follows_uploads: bool = False,
    **settings: Any,
) -> Event:
    """Create an event and start it."""
    event = events.create_event(league, name, **settings)
    if yardsticks and not event.has_rounds:
        raise ValidationError("A ladder has no yardsticks. Untick them, and add house bots to the contest instead.")
    run = Run.objects.create(
        event=event, late_entries=late_entries, independent_deals=independent_deals, follows_uploads=follows_uploads
    )
    run.yardsticks.set(yardsticks)
    start(event)
    return event


@transaction.atomic
def launch_with(league: League, name: str, versions: Collection[Version], **settings: Any) -> Event:
    """Create an event between exactly these versions, and start it."""
    event = events.create_event(league, name, **settings)
    Run.objects.create(event=event)
    by_bot = {version.bot_id: version for version in sorted(versions, key=lambda version: version.number)}
    players = list(league.players.filter(entrant__bot__in=by_bot, active=True).select_related("entrant").order_by("pk"))
    if len(players) < 2:
        raise ValidationError("It takes two bots that are ready.")
    entries.change_field(event, arriving=players)
    picks.pick(event, {player.pk: by_bot[player.entrant.bot_id] for player in players})
    _seed_bracket(event)
    rounds.open_next_round(event)
    advance(event)
    return event


@transaction.atomic
def start(event: Event) -> None:
    """Enter every bot that is ready, or may yet prove so, unless the event is a play-off. Then open the first round."""
    lock_unfinished(event)
    if rounds.latest(event):
        return
    if not event.fed_by_id:
        lineup = Lineup(event.league)
        wanted = {*lineup.versions, *lineup.awaited} - set(event.entries.values_list("player", flat=True))
        entries.change_field(event, arriving=list(event.league.players.filter(pk__in=wanted).order_by("pk")))
    if event.has_rounds:
        if len(rounds.field(event)) < 2:
            raise ValidationError("It takes two bots that are ready. Wait for uploads, or add house bots.")
        _seed_bracket(event)
        rounds.open_next_round(event)
        advance(event)


def _seed_bracket(event: Event) -> None:
    """Bots have no ratings to be seeded by, so seed them by the latest finished events, and then by the ladders."""
    if not event.format_spec.has_bracket or event.entries.exclude(seed=None).exists():
        return
    earlier = Event.objects.filter(season__league=event.league, hidden__in={False, event.hidden}).order_by("-pk")
    finished = earlier.filter(state=Event.State.FINISHED, rungs=None).exclude(run__cancelled=True)
    ranks = [{row.player.pk: row.rank for row in tables.event_table(each)} for each in finished[:SEEDING_EVENTS]]
    ranks.append(dict(Rung.objects.filter(event__in=earlier).order_by("event").values_list("player", "rank")))
    field = list(event.league.players.filter(pk__in=rounds.field(event)).order_by("?"))
    entries.seed(event, sorted(field, key=lambda player: [rank.get(player.pk) or inf for rank in ranks]))


def without_duels() -> FixtureQuerySet:
    """The open fixtures of bots that have no duel yet."""
    return Fixture.objects.in_play().filter(match__duel=None, event__season__league__kind=League.Kind.BOTS)


def advance(event: Event) -> None:
    """Open the next round if the last is over, and create a duel for each open fixture."""
    if not (event.fixtures.in_play().exists() or Run.is_paused(event) or _awaits_yardsticks(event)):
        if event.qualifiers:
            _start_playoff(event)
        events.advance(event)
    waiting = without_duels().filter(event=event)
    if waiting.exists() and not _awaits_trials(event):
        _create_duels(event, waiting)


@transaction.atomic
def _start_playoff(event: Event) -> None:
    """After an event's last round, finish it and start its play-off, with the same versions and settings."""
    lock_event(event)
    if event.finished or event.fixtures.in_play().exists() or not (rounds.latest(event) and rounds.why_no_more(event)):
        return
    events.finish_event(event)
    if event.playoffs.exists():
        return
    settings = {name: getattr(event, name) for name in (*events.LENGTH, *events.OWN_RULES)}
    try:
        with transaction.atomic():
            playoff = playoffs.create_planned(event, f"{event.name[:70]}: play-off", **settings)
            run, _ = Run.objects.get_or_create(event=event)
            Run.objects.create(
                event=playoff, independent_deals=run.independent_deals, follows_uploads=run.follows_uploads
            )
            chosen = event.picks.filter(player__in=rounds.field(playoff)).select_related("version__bot")
            picks.pick(playoff, {pick.player_id: pick.version for pick in chosen})
            start(playoff)
    except ValidationError as error:  # Too few bots are left, or a quota is reached. The desk still offers it.
        logger.warning("event.no_playoff", extra={"event": event.pk, "reason": error.messages})


def _awaits_yardsticks(event: Event) -> bool:
    """An event does not finish while its grades can still move."""
    return event.duels.in_play().filter(kind=Duel.Kind.YARDSTICK).exists() and bool(rounds.why_no_more(event))


def _awaits_trials(event: Event) -> bool:
    undecided = _undecided(event)
    return bool(undecided and undecided & Lineup(event.league).awaited)


def _undecided(event: Event) -> set[int]:
    """The players whose version for the next matches is still to be picked."""
    fixed = event.picks.exclude(event__run__follows_uploads=True)
    return set(rounds.field(event)) - set(fixed.values_list("player", flat=True))


@transaction.atomic
def _create_duels(event: Event, waiting: FixtureQuerySet) -> None:
    lock_event(event)
    run, _ = Run.objects.get_or_create(event=event)
    contest, undecided = Contest.of(event.league), _undecided(event)
    if undecided and not event.finished:
        picks.pick(event, {pk: each for pk, each in Lineup(event.league).versions.items() if pk in undecided})
    versions = {pick.player_id: pick.version for pick in event.picks.select_related("version__bot")}
    for fixture in waiting.select_related("home", "away", "match", "round").order_by("pk"):
        assert fixture.match is not None
        home, away = (versions.get(player.pk) for player in fixture.players)
        if all(version is None or version.bot.retired for version in (home, away)):
            writes.void(fixture, by="Neither had a version that was ready")
        elif home and away:
            # From the names and not the ids, so that a copy of the event plays the same deals.
            place = f"{fixture.round.number} {fixture.home} {fixture.away}" if fixture.round else f"{fixture.pk}"
            duels.create(fixture.match, home, away, contest, Seed.from_text(run.secret).derived(place), event=event)
        else:
            writes.forfeit(fixture, 1 if home else 0, by="It had no version that was ready")
    for yardstick in run.yardsticks.all():
        measured = set(
            event.duels.filter(kind=Duel.Kind.YARDSTICK, away__bot=yardstick).values_list("home__bot", flat=True)
        )
        for version in filter(None, map(versions.get, rounds.field(event))):
            if not version.bot.house and version.bot_id not in measured:
                opponent, rules = yardstick.versions.get(), event.rules
                fields = {"kind": Duel.Kind.YARDSTICK, "event": event}
                duels.create_unrated(version, opponent, rules, event.length_count, contest, **fields)


@transaction.atomic
def pause(event: Event, *, paused: bool) -> None:
    lock_event(event)
    Run.objects.update_or_create(event=event, defaults={"paused": paused})


@transaction.atomic
def cancel(event: Event, *, by: Recorder) -> None:
    """End the event. Matches that are over stand, and the others are void."""
    lock_event(event)
    cut_short = event.duels.in_play().exists() or event.fixtures.in_play().exists()
    if event.has_rounds and not event.finished and (cut_short or not rounds.why_no_more(event)):
        Run.objects.update_or_create(event=event, defaults={"cancelled": True})
    for duel in event.duels.in_play():
        duels.void(duel, by=by)
    events.finish_event(event, unfinished=endings.Unfinished.STOP, by=by)
    if event.format_spec.pairs_itself:
        ladder.advance(event)
