"""Signing up and signing in."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, views
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache

from accounts import administrators, signup
from accounts.authentication import has_token, unauthenticated
from accounts.forms import InvitedSignUpForm, SignInForm, SignUpForm
from core.http import is_browser

BACKEND = "django.contrib.auth.backends.ModelBackend"

_sign_in = views.LoginView.as_view(template_name="accounts/login.html", authentication_form=SignInForm)


def sign_in(request: HttpRequest) -> HttpResponseBase:
    """A script that was sent here from another page must not take this one for what it asked for."""
    scripted = has_token(request) or not request.headers.get("User-Agent", "Mozilla").startswith("Mozilla")
    if request.method == "GET" and "next" in request.GET and scripted and not is_browser(request):
        return unauthenticated("That page is for browsers. A token opens the API, and a contest's downloads.")
    return _sign_in(request)


def next_page(request: HttpRequest) -> str:
    wanted = request.POST.get("next") or request.GET.get("next", "")
    return wanted if url_has_allowed_host_and_scheme(wanted, None) and wanted.startswith("/") else "/"


@never_cache
def sign_up(request: HttpRequest) -> HttpResponse:
    onward = next_page(request)
    if request.user.is_authenticated:
        return redirect(onward)
    if settings.UPCARD_SIGNUP == "closed":
        raise PermissionDenied("Sign-up is closed. Ask an administrator for an account.")
    form_class = InvitedSignUpForm if settings.UPCARD_SIGNUP == "invitation" else SignUpForm
    form = form_class(request.POST or None, initial={"code": request.GET.get("code", "")})
    if form.is_valid():
        user = form.save(commit=False)
        try:
            signup.sign_up(user, form.cleaned_data.get("code", ""))
        except ValidationError as error:
            form.add_error(None, error)
        else:
            login(request, user, BACKEND)
            messages.success(request, f"Welcome, {user}.")
            return redirect(onward)
    return render(request, "accounts/signup.html", {"form": form, "next": onward})


@never_cache
def set_up(request: HttpRequest, key: str) -> HttpResponse:
    if not administrators.may_set_up(key):
        raise PermissionDenied(
            "This link is mistyped or has been used. “upcard admin_link” on the server prints a new one."
        )
    form = SignUpForm(request.POST or None)
    if form.is_valid():
        user = form.save(commit=False)
        try:
            signup.make_administrator(user)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            login(request, user, BACKEND)
            messages.success(request, f"Welcome, {user}. You are this site's administrator.")
            return redirect("/")
    return render(request, "accounts/setup.html", {"form": form})
