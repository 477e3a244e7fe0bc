"""The pages to which a league's mail leads, and “Mail me my link”."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from core.http import client_address
from core.idempotency import idempotency_exempt
from core.ratelimit import RateLimit
from league import access, links, mail
from league.models import Subscription
from league.views.shortcuts import form_page

FROM_VISITOR = RateLimit("requests for a link from this address", 60, 3600)
FOR_ADDRESS = RateLimit("requests for a link to that email address", 5, 24 * 3600)


class AddressForm(forms.Form):
    email = forms.EmailField(label="Your email address", max_length=254)


def _subscription(secret: str) -> Subscription:
    if found := Subscription.objects.select_related("league").filter(secret=secret).first():
        return found
    raise PermissionDenied("That link is incomplete, or its league has been deleted.")


@require_safe
@never_cache
def open_link(request: HttpRequest, secret: str, code: str = "") -> HttpResponse:
    subscription = _subscription(secret)
    target = subscription.league.get_absolute_url()
    if code:
        if (link := links.find(code, client_address(request))) is None:
            messages.warning(request, "That link has been revoked. Ask for a new one.")
            return redirect("pad:code")
        access.remember_link(request, link)
        target = reverse("pad:next", args=[link.player_id])
    if request.method == "GET" and not subscription.confirmed:
        mail.confirm(subscription)
    wanted = request.GET.get("next", "")
    return redirect(wanted if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None) else target)


@csrf_exempt  # A mail service posts here with no cookie (RFC 8058). The secret is the proof.
@idempotency_exempt
@never_cache
def switch(request: HttpRequest, secret: str) -> HttpResponse:
    subscription = _subscription(secret)
    if request.method == "POST":
        mail.switch(subscription, on=request.POST.get("mail") == "on")
    return render(request, "league/mail/switch.html", {"subscription": subscription})


@require_POST
def turn_off(request: HttpRequest, pk: int) -> HttpResponse:
    """A member's page turns mail off but never on, because an organiser can open that page too."""
    player = get_object_or_404(access.own_players(request), pk=pk)
    if subscription := mail.Subscriptions(player.league, [player]).of(player):
        mail.switch(subscription, on=False)
    messages.success(request, "Mail is off. Your notices still show here.")
    return redirect("pad:next", pk)


def my_link(request: HttpRequest) -> HttpResponse:
    if not settings.UPCARD_SENDS_MAIL:
        messages.info(request, "This site sends no mail. Ask your organiser for your link.")
        return redirect("pad:code")
    form = AddressForm(request.POST or None)
    if form.is_valid():
        FROM_VISITOR.spend(client_address(request))
        FOR_ADDRESS.spend(form.cleaned_data["email"].lower())
        mail.send_own_links(form.cleaned_data["email"])
        messages.success(request, "If a league has that address, your link is on its way to it.")
        return redirect("pad:code")
    return form_page(request, "Mail me my link", form, "Mail it", lede="Give the address that your organiser has.")


app_name = "mail"
urlpatterns = [
    path("mail/my-link/", my_link, name="my_link"),
    path("m/<slug:secret>/", open_link, name="open"),
    path("m/<slug:secret>/<code>/", open_link, name="open"),
    path("mail/switch/<slug:secret>/", switch, name="switch"),
    path("players/<int:pk>/mail-off/", turn_off, name="off"),
]
