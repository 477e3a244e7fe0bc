"""Reaching the members: their links, by mail or as a sheet, and messages to them all."""

from collections import Counter
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from core import spreadsheets
from core.http import public_url
from league import links, members, notices
from league.mail import Outcome
from league.models import League, Player, PlayerLink
from league.models.notices import MAX_SUBJECT, MAX_TEXT
from league.views.desk.leagues import back_to
from league.views.shortcuts import (
    errors_as_messages,
    errors_on_form,
    league_page,
    organised_league,
    page_of,
    signed_in,
)

_NOT_MAILED = {
    Outcome.NO_ADDRESS: "{:,} with no address",
    Outcome.UNANSWERED: "{:,} with an unanswered invitation",
    Outcome.TURNED_OFF: "{:,} with mail turned off",
    Outcome.OVER_LIMIT: "{:,} because today's limit on mail has been reached",
}
_RECENT_MESSAGES = 5


class MessageForm(forms.Form):
    subject = forms.CharField(max_length=MAX_SUBJECT)
    text = forms.CharField(label="Message", max_length=MAX_TEXT, widget=forms.Textarea({"rows": 8}))


def report(request: HttpRequest, outcomes: Counter[Outcome], first: str = "") -> None:
    """Say how many are being mailed, and why the others are not."""
    sent = outcomes[Outcome.SENT]
    sentences = [first, f"Mail is on its way to {sent:,}." if sent else "Nobody was mailed."]
    if reasons := [words.format(outcomes[outcome]) for outcome, words in _NOT_MAILED.items() if outcomes[outcome]]:
        sentences.append(f"Not mailed: {'; '.join(reasons)}.")
    show = messages.warning if outcomes[Outcome.OVER_LIMIT] or not sent else messages.success
    show(request, " ".join(sentences).strip())


def _club(request: HttpRequest, slug: str) -> League:
    league = organised_league(request, slug)
    if league.of_bots:
        raise PermissionDenied("Bots have no links, and get no messages.")
    return league


@login_required
@require_POST
def send_links(request: HttpRequest, slug: str) -> HttpResponse:
    league = _club(request, slug)
    with errors_as_messages(request):
        report(request, members.send_links(league, by=signed_in(request)))
    return redirect("desk:members", slug)


@login_required
def message(request: HttpRequest, slug: str) -> HttpResponse:
    league, form = _club(request, slug), MessageForm(request.POST or None)
    if form.is_valid():
        with errors_on_form(form):
            outcomes = members.message(league, **form.cleaned_data, by=signed_in(request))
            if settings.UPCARD_SENDS_MAIL:
                report(request, outcomes, "It is on every member's page.")
            else:
                messages.success(request, "It is on every member's page. You can also copy or share it, below.")
            return redirect("desk:message", slug)
    sent = league.notices.filter(kind=notices.Kind.MESSAGE).values("subject", "text", "created_at").distinct()
    context: dict[str, Any] = {"title": "Message the members", "form": form, "button": "Send it", **back_to(league)}
    context["recent"] = [
        each | {"whole": f"{each['subject']}\n\n{each['text']}"}
        for each in sent.order_by("-created_at")[:_RECENT_MESSAGES]
    ]
    with timezone.override(league.zone):
        return render(request, "desk/message.html", context)


@login_required
@never_cache
def sheet_of_links(request: HttpRequest, slug: str) -> HttpResponse:
    league = _club(request, slug)
    page = page_of(league.players.people().filter(active=True), request.GET.get("page"), 200)
    context = {"tab": "manage", "page": page, "rows": _with_links(request, league, list(page))}
    return league_page(request, league, "desk/links.html", context)


@login_required
def download_links(request: HttpRequest, slug: str) -> HttpResponseBase:
    league = _club(request, slug)
    found = _with_links(request, league, list(league.players.people().filter(active=True)))
    rows = [(player.name, player.email, url, link.spaced_code) for player, link, url in found]
    return spreadsheets.download(f"{league} links", "csv", ["Name", "Email", "Link", "Code"], rows)


def _with_links(request: HttpRequest, league: League, players: list[Player]) -> list[tuple[Player, PlayerLink, str]]:
    own = links.links_of(league, players)
    return [(player, own[player.pk], public_url(request, own[player.pk].get_absolute_url())) for player in players]
