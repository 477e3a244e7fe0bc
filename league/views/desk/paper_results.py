"""Paper results: the final scores of every open table, typed into one page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from accounts.models import User
from games import scoresheet
from games.descriptions import what_to_write
from games.models import Match
from league.models import Fixture, Player
from league.results import writes
from league.views.pad.forms import FinalsForm, problems
from league.views.shortcuts import number, numbers, organised_event, signed_in

MOST_TABLES = 600


@dataclass
class ResultRow:
    """One table's row of the page, with what was typed into it."""

    fixture: Fixture
    typed: Mapping[str, Any] = field(default_factory=dict)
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
        raise PermissionDenied("This league's matches are the referee's record, and are not typed in.")
    fixtures = event.fixtures.exclude(match=None).for_display().order_by("round__number", "table", "pk")
    sent = numbers(request, "table")[:MOST_TABLES]
    refused, saved, posted = {}, 0, request.POST.dict()
    for fixture in fixtures.filter(pk__in=sent):
        line = ResultRow(fixture, posted, confirmed=posted.get(f"{fixture.pk}-sure", ""))
        try:
            saved += _save(line, number(request, f"{fixture.pk}-game") or 1, signed_in(request))
        except ValidationError as error:
            line.problem, refused[fixture.pk] = " ".join(error.messages), line
    if request.method == "POST":
        if saved or not refused:
            messages.success(request, f"Saved {saved} result{pluralize(saved)}.")
        if not refused:
            return redirect("desk:event", pk)
    lines = {fixture.pk: ResultRow(fixture) for fixture in fixtures.in_play()[:MOST_TABLES]} | refused
    matches = (line.fixture.match for line in lines.values() if line.fixture.match)
    guidance = dict.fromkeys(map(what_to_write, matches))
    return render(request, "desk/grid.html", {"event": event, "lines": lines.values(), "guidance": guidance})


def _save(line: ResultRow, first: int, by: User) -> bool:
    games = line.games(first)
    typed = {
        f"{game}-{seat}": line.typed.get(line.box(index, seat)) for index, game in enumerate(games) for seat in (0, 1)
    }
    if not any(typed.values()):
        return False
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
            if (warning := _warning(match, totals))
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


def _warning(match: Match, totals: tuple[int, int]) -> str:
    """Say why these look wrong as the final scores of a completed game, or return an empty string."""
    rules, (low, high) = match.rules, sorted(totals)
    if not high:
        return "0–0 would be a draw, with points for both. If it was not played, void it or record a forfeit."
    if match.length.hand_limit:
        return ""
    if high < rules.target:
        return f"Nobody has reached {rules.target}. Was the game stopped on time?"
    if high < (least := rules.target + rules.game_bonus + rules.box_bonus):
        return f"With the bonuses at the end, a winner has at least {least}. Were they left out?"
    if low >= rules.target and not rules.box_bonus:
        return f"Both have reached {rules.target}, but the game ends when one does."
    return "A game that is played to its end is not drawn." if low == high else ""
