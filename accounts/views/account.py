"""A signed-in user's own pages."""

from typing import cast

from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts import administrators, deletion, tokens
from accounts.forms import ChangePasswordForm, DeletionForm, EmailForm, TokenForm
from accounts.models import User
from core import idempotency
from core.http import public_url


@login_required
def account(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/account.html")


@login_required
def change_email(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = EmailForm(user, request.POST or None, initial={"email": user.email})
    if form.is_valid():
        user.email = form.cleaned_data["email"]
        user.save(update_fields=["email"])
        messages.success(request, "Your email address is saved." if user.email else "Your address is removed.")
        return redirect("accounts:account")
    return render(request, "accounts/change.html", {"form": form, "title": "Change your email address"})


@login_required
def change_password(request: HttpRequest) -> HttpResponse:
    form = ChangePasswordForm(cast(User, request.user), request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(
            request, f"Your password is changed, and your other devices are signed out.{form.revoke_tokens_if_asked()}"
        )
        return redirect("accounts:account")
    return render(request, "accounts/change.html", {"form": form, "title": "Change your password"})


@login_required
@never_cache
def api_tokens(request: HttpRequest) -> HttpResponse:
    """The secret is in the reply to the POST. A redirect would have to leave it in the session."""
    user, secret = cast(User, request.user), None
    form = TokenForm(request.POST or None)
    if form.is_valid():
        try:
            secret = tokens.issue(user, form.cleaned_data["name"])
        except ValidationError as error:
            form.add_error(None, error)
        else:
            form = TokenForm()
    context = {
        "form": form,
        "secret": secret,
        "tokens": user.tokens.all(),
        "server": public_url(request, "/"),
    }
    page = render(request, "accounts/tokens.html", context)
    if secret:
        idempotency.mark_saved(request)
    return page


@login_required
@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(cast(User, request.user).tokens, pk=pk)
    token.delete()
    messages.success(request, f"The token “{token.name}” no longer works.")
    return redirect("accounts:tokens")


@login_required
def delete_account(request: HttpRequest) -> HttpResponse:
    form = DeletionForm(cast(User, request.user), request.POST or None)
    if form.is_valid():
        try:
            deletion.delete_account(form.user)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            logout(request)
            messages.success(request, "Your account is deleted.")
            return redirect("/")
    return render(request, "accounts/delete.html", {"form": form, "last": administrators.is_the_last(form.user)})
