"""Paper results: the final scores of every open table, typed into one page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from accounts.models import User
from games import plausibility, scoresheet
from games.descriptions import what_to_write
from games.models import Match
from league.models import Fixture, Player
from league.results import scopes, writes
from league.results.previews import Change
from league.results.scopes import Scope
from league.views.confirmation import confirm
from league.views.pad.forms import FinalsForm, problems
from league.views.shortcuts import number, numbers, organised_event, signed_in

MOST_TABLES = 600


@dataclass
class ResultRow:
    """One table's row of the page, with what was typed into it."""

    fixture: Fixture
    typed: Mapping[str, Any] = field(default_factory=dict)
    saved: bool = False
    problem: str = ""
    #: The scores that the organiser has been asked about, and those that they have said are right.
    queried: str = ""
    confirmed: str = ""

    def games(self, first: int | None = None) -> range:
        """The numbers of the games on its card: all three in Hollywood, or else the one in play."""
        match = self.fixture.match
        assert match is not None
        first = first or match.game_count + 1
        return range(1, match.length.most_games + 1) if match.length.hollywood else range(first, first + 1)

    @property
    def boxes(self) -> list[tuple[int, list[tuple[Player, str, str]]]]:
        """For each game, each player with the name of their box and what is in it."""
        seats = list(enumerate(self.fixture.players))
        return [
            (
                game,
                [(player, self.box(index, seat), self.typed.get(self.box(index, seat), "")) for seat, player in seats],
            )
            for index, game in enumerate(self.games())
        ]

    def box(self, index: int, seat: int) -> str:
        return f"{self.fixture.pk}-{2 * index + seat}"


@login_required
def grid(request: HttpRequest, pk: int) -> HttpResponse:
    """Show and save the page. Each row is saved or refused by itself, so one mistake does not lose the others."""
    event = organised_event(request, pk)
    if event.league.refereed:
        raise PermissionDenied("A contest's matches are the referee's record, and are not typed in.")
    fixtures = event.fixtures.exclude(match=None).for_display().order_by("round__number", "table", "pk")
    sent = numbers(request, "table")[:MOST_TABLES]
    posted, refused = request.POST.dict(), {}
    if request.method == "POST":
        rows = [ResultRow(f, posted, confirmed=posted.get(f"{f.pk}-sure", "")) for f in fixtures.filter(pk__in=sent)]
        filled = [row for row in rows if any(typed for _, boxes in row.boxes for *_, typed in boxes)]
        scope = scopes.of_event(event) | Scope(long=len(filled) > scopes.MOST_ENDED)
        confirm(request, "Save these results", Change(partial(_save_all, request, filled), scope))
        refused, saved = {row.fixture.pk: row for row in filled if row.problem}, sum(row.saved for row in filled)
        if saved or not refused:
            messages.success(request, f"Saved {saved} result{pluralize(saved)}.")
        if not refused:
            return redirect("desk:event", pk)
    lines = {fixture.pk: ResultRow(fixture) for fixture in fixtures.in_play()[:MOST_TABLES]} | refused
    matches = (line.fixture.match for line in lines.values() if line.fixture.match)
    guidance = dict.fromkeys(map(what_to_write, matches))
    return render(request, "desk/grid.html", {"event": event, "lines": lines.values(), "guidance": guidance})


def _save_all(request: HttpRequest, rows: list[ResultRow]) -> None:
    for row in rows:
        try:
            row.saved = _save(row, number(request, f"{row.fixture.pk}-game") or 1, signed_in(request))
        except ValidationError as error:
            row.problem = " ".join(error.messages)


def _save(line: ResultRow, first: int, by: User) -> bool:
    games = line.games(first)
    typed = {
        f"{game}-{seat}": line.typed.get(line.box(index, seat)) for index, game in enumerate(games) for seat in (0, 1)
    }
    if not (form := FinalsForm(typed, line.fixture.players, games)).is_valid():
        raise ValidationError(problems(form))
    with writes.locked(line.fixture) as match:
        whole = match.length.hollywood
        if ended := _ended(match, games[0]):
            if ended != form.finals:
                what = "match" if whole else "game"
                raise ValidationError(f"This {what} has meanwhile ended {_in_words(ended)}. Correct it if need be.")
            return False
        warnings = [
            f"Game {game}: {warning}" if whole else warning
            for game, totals in zip(games, form.finals, strict=True)
            if (warning := plausibility.doubt(totals, match.rules, match.length))
        ]
        if warnings and line.confirmed != _in_words(form.finals):
            line.queried = _in_words(form.finals)
            raise ValidationError(["Not saved.", *warnings])
        if whole:
            writes.record_all_totals(line.fixture, form.finals, by=by)
        else:
            writes.record_totals(line.fixture, form.finals[0], by=by, game=games[0])
    return True


def _ended(match: Match, game: int) -> list[tuple[int, int]]:
    """Return the final scores that the card's games already have, if they are over."""
    if match.length.hollywood:
        return [totals for sheet in scoresheet.sheets(match) for totals, _ in sheet.finals] if match.over else []
    return [done.points for done in match.games.filter(number=game, over=True)]


def _in_words(finals: list[tuple[int, int]]) -> str:
    return ", ".join(f"{first}–{second}" for first, second in finals)
