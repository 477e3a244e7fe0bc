"""The first administrator. There is no default password: whoever can read the console gets a link."""

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from accounts.models import User


def active() -> QuerySet[User]:
    return User.objects.filter(is_superuser=True, is_staff=True, is_active=True)


def exist() -> bool:
    return active().exists()


def is_the_last(user: User) -> bool:
    return list(active()[:2]) == [user]


def check_not_the_last(user: User) -> None:
    """Raise if this is the only administrator. The rows stay locked, so that the last two cannot both go at once."""
    if list(active().select_for_update()) == [user]:
        raise ValidationError("This is the only administrator's account. Appoint another one first.")


def setup_path() -> str:
    return reverse("accounts:setup", args=[_setup_key()])


def may_set_up(key: str) -> bool:
    return constant_time_compare(key, _setup_key()) and not exist()


def _setup_key() -> str:
    # Should every administrator be deactivated one day, a link from an old log must not work again.
    former = list(User.objects.filter(Q(is_superuser=True) | Q(is_staff=True)).values_list("pk", flat=True))
    return salted_hmac("first administrator", str(former), algorithm="sha256").hexdigest()[:32]
