"""The page on which a visitor reports another to the administrators."""

from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import Resolver404, resolve

from bots.models import Bot
from core.http import client_address
from core.ids import MAX_ID
from core.ratelimit import RateLimit
from league.models import League
from league.views.shortcuts import form_page
from moderation.models import Report

REPORTS = RateLimit("reports from this address", 20, 3600)
# From a league to the row that an address names, by the address's first word.
_IN_A_LEAGUE = {
    "leagues": "slug",
    "seasons": "seasons",
    "events": "seasons__events",
    "rounds": "seasons__events__rounds",
    "matches": "seasons__events__fixtures__match",
    "players": "players",
    "assignments": "assignments",
}


class ReportForm(forms.ModelForm[Report]):
    class Meta:
        model = Report
        fields = ["page", "reason"]
        labels = {"page": "The page", "reason": "What is wrong with it?"}
        help_texts = {"page": ""}
        widgets = {"reason": forms.Textarea({"rows": 4})}

    def clean_page(self) -> str:
        page = str(self.cleaned_data["page"])
        with suppress(Resolver404):
            resolve(page)
            return page
        raise forms.ValidationError("This site has no such page. Open it, and choose Report this page at its foot.")


def report(request: HttpRequest) -> HttpResponse:
    form = ReportForm(request.POST or None, initial={"page": request.GET.get("page", "/")})
    if form.is_valid():
        REPORTS.spend(client_address(request))
        reporter = request.user if request.user.is_authenticated else None
        Report.objects.create(**form.cleaned_data, **_subject(form.cleaned_data["page"]), reporter=reporter)
        messages.success(request, "Thank you. The site's administrators will see your report.")
        return redirect("home")
    lede = "Only the site's administrators read this. For a wrong score, tell your organiser instead."
    return form_page(request, "Report a page", form, "Send the report", lede=lede)


def _subject(page: str) -> dict[str, Any]:
    """The league or the bot that a page belongs to."""
    word, named = page.split("/")[1], resolve(page).kwargs
    key = named.get("slug" if word == "leagues" else "pk")
    if not key or (isinstance(key, int) and key >= MAX_ID):
        return {}
    if word == "bots":
        return {"bot": Bot.objects.filter(pk=key).first()}
    if word in _IN_A_LEAGUE:
        return {"league": League.objects.filter(**{_IN_A_LEAGUE[word]: key}).first()}
    return {}
