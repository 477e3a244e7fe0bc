"""Export one league to a file, and load such a file on another installation.

Accounts, players' links and bots' sources, logs and secrets are not the league's to take, and stay behind.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import IO, Any

from django.db import connection, transaction
from django.db.models import BigIntegerField, CharField, JSONField, Model, Q, QuerySet, Value
from django.db.models.functions import Cast, Coalesce
from django.template.defaultfilters import pluralize

from accounts.models import User
from backups import archives, conversions
from backups.archives import Row
from bots.competitions import entries
from bots.models import Bot, Duel, Entrant, Fault, Rung, Version
from cardroom.models import Interruption, OnlineEvent, PlayedHand, Table, new_code, new_key
from core.models import unsuspended
from core.text import folded
from games import summaries
from games.models import Game, Hand, Match
from league import events, leagues, signals, states
from league.draw import rounds
from league.models import (
    Challenge,
    Entry,
    Event,
    Fixture,
    KeptHands,
    League,
    Payment,
    Placement,
    Player,
    Round,
    Season,
    Signup,
)
from league.results import endings

logger = logging.getLogger(__name__)

FORMAT = 4
MAX_UNPACKED = 4 * 2**30

_HISTORIES: list[Any] = [model.history.model for model in (Match, Game, Hand, Fixture)]
_KeptApart = Player.kept_apart_from.through
_MODELS: list[type[Model]] = [
    *(League, Season, Player, Placement, _KeptApart, Event, Entry, Round, Match, Game, Hand, Fixture, KeptHands),
    *(Signup, Payment, Challenge),
    *(Bot, Version, Entrant, Duel, Fault, Rung, OnlineEvent, Table, PlayedHand, Interruption, *_HISTORIES),
]


def _outside_references(model: type[Model]) -> dict[str, Any]:
    """NULL for each column that refers to a table outside the file, such as the accounts."""
    outside = (field for field in model._meta.concrete_fields if field.related_model not in (None, *_MODELS))
    return {field.attname: Cast(Value(None), BigIntegerField()) for field in outside}


def _tables(league: League) -> Iterator[tuple[QuerySet[Any], dict[str, Any]]]:
    own = Event.objects.filter(season__league=league)
    fixtures = Fixture.objects.filter(event__in=own)
    matches = Match.objects.filter(fixture__in=fixtures)
    games = Game.objects.filter(match__in=matches)
    # Until a match of bots is over, its moves are secret. A card table shows each hand as it ends.
    hands = Hand.objects.filter(game__in=games)
    if league.refereed:
        hands = hands.filter(Q(moves=None) | Q(game__match__over=True))
    bots = Bot.objects.filter(entrants__player__league=league)
    duels = Duel.objects.filter(match__in=matches, match__over=True)
    yield League.objects.filter(pk=league.pk), {}
    yield league.seasons.all(), {}
    yield league.players.all(), {}
    yield Placement.objects.filter(season__league=league), {}
    yield _KeptApart._default_manager.filter(from_player__league=league), {}
    for rows in (own, Entry.objects.filter(event__in=own), Round.objects.filter(event__in=own), matches, games, hands):
        yield rows, {}
    yield fixtures, {}
    yield league.kept_hands.all(), {}
    yield Signup.objects.filter(event__in=own), {}
    yield Payment.objects.filter(event__in=own), {}
    yield Challenge.objects.filter(event__in=own), {}
    yield bots, {}
    authors_own = dict.fromkeys(["filename", "entry", "plays", "borrows", "note"], Cast(Value(""), CharField()))
    yield Version.objects.filter(bot__in=bots), authors_own | {"parameters": Value({}, JSONField())}
    yield Entrant.objects.filter(player__league=league), {}
    yield duels, {}
    yield Fault.objects.filter(duel__in=duels), {"reason": Value("")}
    yield Rung.objects.filter(event__in=own), {}
    yield OnlineEvent.objects.filter(event__in=own), {}
    card_tables = Table.objects.filter(match__in=matches, stored_game__isnull=False).exclude(ending="")
    yield card_tables, dict.fromkeys(["key", "code"], Cast(Value(""), CharField()))
    yield PlayedHand.objects.filter(table__in=card_tables), {}
    yield Interruption.objects.filter(match__card_table__in=card_tables), {}
    by_name = {"history_change_reason": Coalesce("history_user__username", "history_change_reason")}
    yield Match.history.filter(id__in=matches.values("pk")), by_name
    yield Game.history.filter(match_id__in=matches.values("pk")), by_name
    yield Hand.history.filter(game_id__in=games.values("pk")), by_name
    yield Fixture.history.filter(id__in=fixtures.values("pk")), by_name


@archives.snapshot()
def export_league(league: League, file: IO[bytes], report: Callable[[int, int], None] | None = None) -> None:
    """Write the league's file. `report` is told how many tables have been written, and of how many."""
    if connection.vendor == "postgresql":
        # Misled by statistics from when the tables were empty, it would nest these loops five deep, for hours.
        connection.cursor().execute("SET LOCAL enable_nestloop = off")

    def tables() -> Iterator[tuple[QuerySet[Any], dict[str, Any]]]:
        for done, (rows, instead) in enumerate(_tables(league)):
            if report:
                report(done, len(_MODELS))
            yield rows, _outside_references(rows.model) | instead

    archives.write(file, {"upcard": "league", "format": FORMAT, "name": league.name}, tables())


def load_league(file: IO[bytes], organiser: User | None = None) -> League:
    """Add the league beside whatever is here. Its totals and tables are worked out afresh."""
    with archives.reading(file, "league", FORMAT, MAX_UNPACKED) as archive, transaction.atomic():
        league = _store(archive)
        leagues.change_league(league)
        league.current_season()
        for match in Match.objects.filter(fixture__event__season__league=league).iterator():
            summaries.rebuild(match)
            signals.match_rebuilt.send(Match, match=match)
        for event in Event.objects.filter(season__league=league):
            if league.of_bots:  # Its bots are not here to play on.
                events.finish_event(event, unfinished=endings.Unfinished.STOP)
            rounds.update_standings(event)
            states.set_paused(event, not event.finished)  # Its players do not know of this copy yet.
        if organiser:
            leagues.appoint(league, organiser)
        return league


def _store(archive: archives.Reader) -> League:
    format, loader = archive.manifest["format"], _Loader(archive)
    for model in _MODELS:
        table = model._meta.label_lower
        if conversions.has_table(format, table):
            for batch in archive.batches(model, conversions.ROW_STEPS.get(table) if format < FORMAT else None):
                loader.store(model, batch)
    loader.link()
    for change in archive.changes:
        logger.warning("league_file.value_changed", extra={"change": change})
    [league] = League.objects.filter(pk__in=loader.ids[League].values())
    for last, step in conversions.LEAGUE_STEPS:
        if format <= last:
            step(league)
    league.refresh_from_db()
    return league


class _Loader:
    """Gives every row a new id. A reference can lead only to a row of the same file."""

    def __init__(self, archive: archives.Reader) -> None:
        self._archive = archive
        self.ids: defaultdict[type[Model], dict[int, int]] = defaultdict(dict)
        self._house: dict[int, Bot] = {}
        self._ahead: list[tuple[Model, list[tuple[str, type[Model], int]]]] = []

    def store(self, model: type[Model], batch: list[Row]) -> None:
        key = model._meta.pk.attname
        batch = [row for row in batch if not self._is_house(model, row)]
        old = [row[key] for row in batch]
        rows = []
        for row in batch:
            self._archive.place = archives.place(model, row[key])
            rows.append(self._row(model, row))
        self._archive.insert(model, rows, old)
        if model is League:  # Inserting it has set the time by which its copies are known.
            League.objects.filter(pk=rows[0].pk).update(created_at=batch[0]["created_at"])
        self.ids[model].update(zip(old, (row.pk for row in rows), strict=True))

    def link(self) -> None:
        """Fill in the references to rows that were stored after the rows that name them."""
        for row, references in self._ahead:  # A row's all at once, as a pair cannot have only one of its partners.
            columns = {column: self.ids[target][old] for column, target, old in references}
            type(row)._base_manager.filter(pk=row.pk).update(**columns)

    def _is_house(self, model: type[Model], row: Row) -> bool:
        if model is Bot and row["house"]:
            self._house[row["id"]] = entries.house_bots().get(name=row["name"])
            self.ids[Bot][row["id"]] = self._house[row["id"]].pk
        elif model is Version and row["bot_id"] in self._house:
            self.ids[Version][row["id"]] = self._house[row["bot_id"]].versions.get().pk
        else:
            return False
        return True

    def _row(self, model: type[Model], row: Row) -> Model:
        history, ahead = model in _HISTORIES, []
        if not model._meta.pk.is_relation:
            del row[model._meta.pk.attname]
        for field in model._meta.concrete_fields:
            target: Any = model.instance_type if history and field.name == "id" else field.related_model  # type: ignore[attr-defined]
            if not target or (old := row.get(field.attname)) is None:
                continue
            if history:  # It also names rows that have since been deleted.
                row[field.attname] = self.ids[target].get(old, -old)
            elif old in self.ids[target] or not field.null:
                row[field.attname] = self.ids[target][old]
            else:
                row[field.attname] = None
                ahead.append((field.attname, target, old))
        if model is League:
            row |= {"slug": leagues.free_slug(row["slug"]), "ratings_leased_until": None}
            # An earlier file of a league that has since been suspended, and perhaps renamed, has its time of creation.
            if original := League.objects.filter(~unsuspended(), created_at=row["created_at"]).first():
                row["suspended_at"] = original.suspended_at
        elif model is Bot:
            row["retired"] = True
        elif model is Table:
            row |= {"key": new_key(), "code": new_code()}
        made = model(**row)
        if ahead:
            self._ahead.append((made, ahead))
        return made


def find_duplicate(file: IO[bytes]) -> League | None:
    """A league here that has the file's name or address, and most of its players. The file is left at its start."""
    with archives.reading(file, "league", FORMAT, MAX_UNPACKED) as archive:
        [stored] = next(archive.batches(League))
        names = {folded(row["name"]) for row in next(archive.batches(Player))}
        name, address = folded(stored["name"]), re.compile(rf"{re.escape(stored['slug'])}(-\d+)?")
    file.seek(0)
    for league in League.objects.order_by("-pk"):
        if folded(league.name) == name or address.fullmatch(league.slug):
            shared = names.intersection(map(folded, league.players.values_list("name", flat=True)))
            if 2 * len(shared) >= len(names):
                return league
    return None


def duplicate_warning(league: League) -> str:
    return (
        f"This site already has {league}, with the same players, at {league.get_absolute_url()}. "
        "Loading the file would make a second league beside it, and would not bring that one up to date."
    )


def loaded_in_words(league: League) -> str:
    players, nights = league.players.people().count(), Event.objects.filter(season__league=league).count()
    matches = Match.objects.filter(fixture__event__season__league=league).count()
    return (
        f"Loaded {league}, at {league.get_absolute_url()}, with {players:,} player{pluralize(players)}, "
        f"{nights:,} event{pluralize(nights)} and {matches:,} match{pluralize(matches, 'es')}. "
        "Its members need new links, since a file holds neither links nor accounts."
    ) + (" It is suspended, like the league that the file was made from." if league.suspended else "")
