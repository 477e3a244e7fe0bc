"""A league's members: adding, changing and merging them, their links, and the accounts that claim them."""

from functools import partial

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.models import User
from core import outbox
from core.text import folded
from league import access, links, mail, members, merges
from league.models import League, Player
from league.names import Person, listed
from league.results import scopes
from league.results.previews import Change
from league.views.confirmation import confirm
from league.views.desk.forms import MembersForm, MergeForm, PlayerForm
from league.views.desk.mail import report
from league.views.shortcuts import (
    chosen,
    errors_as_messages,
    errors_on_form,
    form_page,
    league_page,
    organised_league,
    page_of,
    signed_in,
)


def _organised_player(request: HttpRequest, pk: int) -> Player:
    player = get_object_or_404(access.players(request).filter(partner_0=None), pk=pk)
    access.require_organiser(request, player.league)
    return player


@login_required
def roster(request: HttpRequest, slug: str) -> HttpResponse:
    league = organised_league(request, slug)
    form = MembersForm(request.POST or None, league)
    if not league.of_bots and form.is_valid():
        with errors_on_form(form):
            names = form.cleaned_data["members"]
            members.add_pasted(league, names.reading)
            messages.success(request, names.summary)
            repeated = {folded(person.name) for person in names.reading.repeated}
            if aside := [p for p in league.players.exclude(active=True, guest=False) if folded(p.name) in repeated]:
                messages.warning(
                    request, f"Still a guest, or marked as having left: {listed(aside)}. Open a name to change that."
                )
            _say_whose_addresses_stay(request, league, names.reading.repeated)
            return redirect("desk:members", slug)
    page = page_of(league.players.people().select_related("user"), request.GET.get("page"), 200)
    context = {"tab": "manage", "form": form, "page": page, "rows": _with_mail(league, list(page))}
    return league_page(request, league, "desk/members.html", context)


def _say_whose_addresses_stay(request: HttpRequest, league: League, repeated: list[Person]) -> None:
    if pasted := {folded(person.name): person.email.lower() for person in repeated if person.email}:
        known = [player for player in league.players.people() if folded(player.name) in pasted]
        if same := [player for player in known if player.email.lower() == pasted[folded(player.name)]]:
            messages.success(request, f"These have the address that you pasted: {listed(same)}.")
        if others := [player for player in known if player.email.lower() != pasted[folded(player.name)]]:
            messages.warning(request, f"These keep the address they had: {listed(others)}. Open a name to change it.")


def _with_mail(league: League, players: list[Player]) -> list[tuple[Player, mail.Status, str]]:
    """Each player with the state of their mail, and why the last mail to their address failed, if it did."""
    subscriptions = mail.Subscriptions(league, players)
    errors = outbox.failures([player.email.lower() for player in players if subscriptions.of(player)])
    return [(player, subscriptions.status(player), errors.get(player.email.lower(), "")) for player in players]


@login_required
def member(request: HttpRequest, pk: int) -> HttpResponse:
    player = _organised_player(request, pk)
    form = PlayerForm(request.POST or None, instance=player)
    if form.is_valid():
        with errors_on_form(form):
            write = partial(members.change_player, player, **form.cleaned_data)
            confirm(request, f"Change {player}", Change(write, scopes.of_player(player)))
            messages.success(request, f"{player} is saved.")
            return redirect("desk:members", player.league.slug)
    context = {"title": player.name, "form": form, "button": "Save", "player": player, "back": "Members"}
    [(_, context["status"], context["mail_error"])] = _with_mail(player.league, [player])
    context["others"] = player.league.players.people().exclude(pk=player.pk).exclude(kept_apart_from=player)
    return render(
        request, "desk/member.html", {**context, "back_url": reverse("desk:members", args=[player.league.slug])}
    )


@login_required
@require_POST
def member_action(request: HttpRequest, pk: int) -> HttpResponse:
    player, action = _organised_player(request, pk), request.POST.get("action")
    with errors_as_messages(request):
        if action == "revoke":
            links.revoke(player)
            messages.success(request, f"{player}'s link no longer works. Print their card for a new one.")
        elif action == "send_link" and player.active:
            report(request, members.send_links(player.league, by=signed_in(request), players=[player]))
        elif action == "detach":
            members.change_player(player, user=None)
            messages.success(request, f"{player} no longer belongs to an account.")
        elif action in ("approve", "decline"):
            claimant = chosen(request, "claimant", User.objects.all())
            members.answer_claim(player, claimant, approve=action == "approve")
            messages.success(request, f"The claim of {claimant} to be {player} is {action}d.")
            return redirect("desk:league", player.league.slug)
        elif action in ("keep_apart", "let_meet"):
            kept, other = set(player.kept_apart_from.all()), chosen(request, "other", player.league.players.all())
            members.keep_apart(player, kept | {other} if action == "keep_apart" else kept - {other})
            outcome = "are kept apart" if action == "keep_apart" else "may meet again"
            messages.success(request, f"{player} and {other} {outcome}.")
        elif action == "delete":
            name, warning = player.name, f"{player} is deleted for good, and a card of theirs stops working."
            change = Change(partial(members.remove_player, player), scopes.of_deleted_player(player), [warning])
            confirm(request, f"Delete {name}", change, back_url=reverse("desk:member", args=[pk]))
            messages.success(request, f"{name} has been deleted.")
            return redirect("desk:members", player.league.slug)
    return redirect("desk:member", pk)


@login_required
def merge(request: HttpRequest, pk: int) -> HttpResponse:
    duplicate = _organised_player(request, pk)
    form = MergeForm(request.POST or None, duplicate)
    if form.is_valid():
        keep = form.cleaned_data["keep"]
        with errors_on_form(form):
            confirm(request, f"Merge {duplicate} into {keep}", merges.change(keep, duplicate))
            messages.success(request, f"{duplicate} has been merged into {keep}.")
            return redirect(keep)
    return form_page(request, f"Merge {duplicate}", form, "Preview", back=duplicate)


@login_required
def claim(request: HttpRequest, pk: int) -> HttpResponse:
    player = get_object_or_404(access.players(request), pk=pk)
    form = forms.Form(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_on_form(form):
            members.claim(player, signed_in(request))
            messages.success(request, "An organiser will see your claim, and can approve it.")
            return redirect(player)
    lede = "Once an organiser approves, your account can score your matches and see the league if it is private."
    return form_page(request, f"Are you {player}?", form, "Yes, this is my record", lede=lede, back=player)
