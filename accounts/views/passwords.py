"""A forgotten password: by mail where the site has mail, and otherwise by an administrator's link."""

from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts import lockouts
from accounts.forms import ForgottenPasswordForm, NewPasswordForm
from accounts.views.signup import BACKEND
from core.http import public_url


def forgotten(request: HttpRequest) -> HttpResponse:
    form = ForgottenPasswordForm(request.POST or None) if settings.UPCARD_SENDS_MAIL else None
    if form and form.is_valid():
        lockouts.RESET_MAILS.spend(form.cleaned_data["email"].lower())
        site = urlsplit(public_url(request, "/"))
        form.save(
            domain_override=site.netloc,
            use_https=site.scheme == "https",
            email_template_name="accounts/reset_mail.txt",
        )
        messages.success(request, "If an account has that address, a link is on its way to it.")
        return redirect("accounts:login")
    return render(request, "accounts/forgotten.html", {"form": form})


class NewPasswordView(views.PasswordResetConfirmView):
    template_name = "accounts/new_password.html"
    form_class = NewPasswordForm
    post_reset_login = True
    post_reset_login_backend = BACKEND
    success_url = "/"

    def form_valid(self, form: NewPasswordForm) -> HttpResponse:  # type: ignore[override]
        lockouts.forget_failures(form.user)
        messages.success(
            self.request, f"Your new password is set, and you are signed in.{form.revoke_tokens_if_asked()}"
        )
        return super().form_valid(form)
