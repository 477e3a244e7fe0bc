from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth import forms as auth
from django.core.exceptions import ValidationError
from django.template.loader import render_to_string
from django.utils import timezone

from accounts import deletion
from accounts.lockouts import PASSWORD_CHECKS
from accounts.models import Token, User
from core import outbox, site_settings
from core.models import Mail

JUST_SIGNED_IN = timedelta(minutes=10)
SUSPENDED = "That account is suspended. Ask an administrator."
PASSWORD_HELP = "At least 8 characters, and not a common password."


class SignInForm(auth.AuthenticationForm):
    error_messages = {
        **auth.AuthenticationForm.error_messages,
        "invalid_login": "That username and password do not match an account.",
    }

    def clean(self) -> dict[str, Any]:
        try:
            return super().clean()
        except ValidationError:
            user = User.objects.named(self.cleaned_data["username"])
            if user and user.suspended and user.check_password(self.cleaned_data["password"]):
                raise ValidationError(SUSPENDED) from None
            raise


class SignUpForm(auth.UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username", "email"]
        field_classes = {"username": auth.UsernameField}
        labels = {"email": "Email address (optional)"}
        help_texts = {
            "username": "Others will see it. Letters, digits and . _ - with no spaces.",
            "email": "Never shown. It lets you get a new password if you forget yours.",
        }
        error_messages = {"username": {"unique": "That name is taken."}}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = PASSWORD_HELP
        self.fields["password2"].label, self.fields["password2"].help_text = "Password again", ""


class InvitedSignUpForm(SignUpForm):
    code = forms.CharField(label="Invitation code", max_length=40)

    field_order = ["code"]


class NewPasswordForm(auth.SetPasswordForm):  # type: ignore[type-arg]
    """Offers to revoke the API tokens too, since whoever knew the old password may have made one."""

    revoke_by_default = True

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = PASSWORD_HELP
        self.fields["new_password2"].label, self.fields["new_password2"].help_text = "New password again", ""
        if names := ", ".join(map(str, self.user.tokens.all())):
            self.fields["revoke_tokens"] = forms.BooleanField(
                label="Revoke my API tokens too",
                label_suffix="",
                help_text=f"Otherwise these go on working: {names}.",
                required=False,
                initial=self.revoke_by_default,
            )

    def revoke_tokens_if_asked(self) -> str:
        """Revoke the tokens if that was asked for, and say what became of them."""
        if self.cleaned_data.get("revoke_tokens"):
            self.user.tokens.all().delete()
            return " Your API tokens are revoked."
        kept = self.user.tokens.exists()
        return " Your API tokens still work: you can revoke them on your account page." if kept else ""


class CurrentPasswordForm(forms.Form):
    """Asks for the current password, so that someone who finds a phone unlocked cannot make the change.

    An account that has none must have just signed in through its provider.
    """

    password = forms.CharField(
        label="Your current password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        self.user = user
        super().__init__(*args, **kwargs)
        if user.signs_in_elsewhere:
            del self.fields["password"]

    def clean(self) -> None:
        signed_in = self.user.last_login or self.user.date_joined
        if self.user.signs_in_elsewhere and timezone.now() - signed_in > JUST_SIGNED_IN:
            raise ValidationError("To show that it is you, sign out and in again. Then do this within ten minutes.")

    def clean_password(self) -> None:
        PASSWORD_CHECKS.spend(self.user.pk)
        if not self.user.check_password(self.cleaned_data["password"]):
            raise ValidationError("That is not your password.")


class DeletionForm(CurrentPasswordForm):
    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(user, *args, **kwargs)
        self.warnings = deletion.warnings(user)
        if self.warnings:
            self.fields["anyway"] = forms.BooleanField(label="Delete it all the same", label_suffix="")


class ChangePasswordForm(NewPasswordForm, auth.PasswordChangeForm):
    revoke_by_default = False

    def clean_old_password(self) -> str:
        PASSWORD_CHECKS.spend(self.user.pk)
        return super().clean_old_password()


class ForgottenPasswordForm(auth.PasswordResetForm):
    def send_mail(
        self,
        subject_template_name: str,
        email_template_name: str,
        context: dict[str, Any],
        from_email: str | None,
        to_email: str,
        html_email_template_name: str | None = None,
    ) -> None:
        if name := site_settings.current().name:
            context = {**context, "site_name": name}
        subject, body = (render_to_string(name, context) for name in (subject_template_name, email_template_name))
        outbox.queue([Mail(address=to_email, subject=subject, body=body)])


class EmailForm(CurrentPasswordForm):
    email = forms.EmailField(label="Email address", required=False, max_length=254)

    field_order = ["email"]


class TokenForm(forms.ModelForm[Token]):
    class Meta:
        model = Token
        fields = ["name"]
