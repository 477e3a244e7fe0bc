"""The first administrator. There is no default password: whoever can read the console gets a link."""

from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from accounts.models import User


def exist() -> bool:
    return User.objects.filter(is_superuser=True, is_active=True).exists()


def setup_key() -> str:
    return salted_hmac("first administrator", "", algorithm="sha256").hexdigest()[:32]


def setup_path() -> str:
    return reverse("accounts:setup", args=[setup_key()])


def may_set_up(key: str) -> bool:
    return constant_time_compare(key, setup_key()) and not exist()
