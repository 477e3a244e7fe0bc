"""Signing in through the site's OpenID Connect provider."""

import time

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from accounts import identities, oidc
from accounts.forms import SUSPENDED, CurrentPasswordForm
from accounts.identities import Claims
from accounts.lockouts import SIGN_INS
from accounts.models import User
from accounts.sessions import store_for_guest
from accounts.views.signup import BACKEND, next_page
from core import errors
from core.http import client_address, public_url

CHOICE_SECONDS = 600
_NEXT, _PENDING = "oidc_next", "oidc_pending"


def _admit(request: HttpRequest) -> None:
    if not settings.UPCARD_OIDC_ISSUER:
        raise Http404
    SIGN_INS.spend(client_address(request))


@never_cache
def start(request: HttpRequest) -> HttpResponse:
    """A link and not a form, because the content security policy lets no form lead to another site."""
    _admit(request)
    store_for_guest(request, _NEXT, next_page(request))
    try:
        return oidc.send_to_provider(request, public_url(request, reverse("accounts:oidc_callback")))
    except oidc.SignInFailed as failure:
        return errors.page(request, 503, str(failure), title="You are not signed in")


@never_cache
def callback(request: HttpRequest) -> HttpResponse:
    _admit(request)
    try:
        claims = oidc.read_answer(request)
    except oidc.SignInFailed as failure:
        return errors.page(request, 403, str(failure), title="You are not signed in")
    if user := identities.owner(claims):
        if request.user.is_authenticated and request.user != user:
            raise PermissionDenied(f"That sign-in belongs to the account {user}. Sign out first to use it.")
        return _sign_in(request, user, claims)
    if request.user.is_authenticated or identities.address_is_in_use(claims):
        request.session[_PENDING] = [time.time() + CHOICE_SECONDS, list(claims)]
        return redirect("accounts:oidc_connect")
    try:
        return _sign_up(request, claims)
    except ValidationError as error:
        raise PermissionDenied(error.message) from None


@never_cache
def connect(request: HttpRequest) -> HttpResponse:
    """Only its password connects an account that exists. Without that, the visitor can make a new one."""
    until, stored = request.session.get(_PENDING, [0, None])
    if until < time.time():
        return redirect("accounts:account")
    claims, user = Claims(*stored), request.user
    data = request.POST if request.method == "POST" else None
    form = CurrentPasswordForm(user, data) if isinstance(user, User) else forms.Form(data)
    if form.is_valid():
        try:
            if not isinstance(user, User):
                return _sign_up(request, claims)
            identities.connect(user, claims)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, f"From now on you can sign in with {settings.UPCARD_OIDC_NAME}.")
            return _sign_in(request, user, claims)
    return render(request, "accounts/connect.html", {"form": form, "claims": claims})


def _sign_up(request: HttpRequest, claims: Claims) -> HttpResponse:
    user = identities.create_account(claims, insider=oidc.is_own_address(claims.address))
    messages.success(request, f"Welcome. Others here will see you as {user}.")
    return _sign_in(request, user, claims)


def _sign_in(request: HttpRequest, user: User, claims: Claims) -> HttpResponse:
    if not user.is_active:
        raise PermissionDenied(SUSPENDED if user.suspended else "That account has been shut. Ask an administrator.")
    request.session.pop(_PENDING, None)
    onward = request.session.pop(_NEXT, "/")
    login(request, user, BACKEND)
    for sentence in identities.note_sign_in(user, claims):
        messages.success(request, sentence)
    return redirect(onward)
