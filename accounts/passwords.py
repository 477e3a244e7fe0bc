"""One-time links that set a password, for sites with no mail."""

from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from accounts.models import User


def reset_path(user: User) -> str:
    """It works once, within three days, and stops working if the user signs in meanwhile."""
    uid = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("accounts:new_password", args=[uid, default_token_generator.make_token(user)])
