from django.contrib.auth import models as auth
from django.core.exceptions import ValidationError
from django.db import models
from django.urls import reverse

from core import fields
from core.models import Suspendable
from core.text import AsciiLower, folded, plain


class UserManager(auth.UserManager["User"]):
    def namesakes(self, username: str) -> list["User"]:
        alike = self.filter(username__plain=plain(username))
        return [user for user in alike if folded(user.username) == folded(username)]

    def named(self, username: str) -> "User | None":
        """Ignore letter case, as a phone's keyboard does. Where Émile and émile both exist, the É decides."""
        exact = self.alias(key=AsciiLower("username")).filter(key=AsciiLower(models.Value(username)))
        found = list(exact) or self.namesakes(username)
        return found[0] if len(found) == 1 else None

    def get_by_natural_key(self, username: str | None) -> "User":
        if user := self.named(username or ""):
            return user
        raise self.model.DoesNotExist


class User(auth.AbstractUser, Suspendable):
    """Someone who signs in. An administrator is a superuser."""

    username = fields.CharField(
        "username",
        max_length=150,
        unique=True,
        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
        validators=[auth.AbstractUser.username_validator],
        error_messages={"unique": "A user with that username already exists."},
    )
    first_name = fields.CharField("first name", max_length=150, blank=True)
    last_name = fields.CharField("last name", max_length=150, blank=True)
    email = fields.EmailField("email address", blank=True)

    objects = UserManager()  # type: ignore[misc]

    class Meta:
        ordering = ["username__plain", "pk"]
        constraints = [
            models.UniqueConstraint(
                AsciiLower("username"),
                name="username_is_unique_in_any_case",
                violation_error_message="That name is taken.",
            ),
            # Passwords, sessions, tokens and single sign-on all refuse an account that is not active.
            models.CheckConstraint(
                condition=models.Q(suspended_at=None) | models.Q(is_active=False), name="suspended_user_is_inactive"
            ),
        ]

    def clean(self) -> None:
        super().clean()
        namesakes = User.objects.namesakes(self.username or "")
        if namesakes and self not in namesakes:
            raise ValidationError({"username": "That name is taken."})

    @property
    def signs_in_elsewhere(self) -> bool:
        """Whether the account has no password, and only a provider can say that a visitor owns it."""
        return not self.has_usable_password() and self.identities.exists()

    def lock(self) -> None:
        """Keep their other requests waiting until this transaction ends, so that a quota is counted truly."""
        User.objects.filter(pk=self.pk).update(is_active=models.F("is_active"))


class Token(models.Model):
    """A personal key to the API. Only its hash is kept, and deleting the row revokes it."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = fields.CharField(max_length=60, help_text="What it is for, such as “laptop”.")
    digest = fields.CharField(max_length=64, unique=True, editable=False, help_text="The secret's SHA-256.")
    ending = fields.CharField(max_length=4, editable=False, help_text="The secret's last characters.")
    made_at = models.DateTimeField(auto_now_add=True)
    used_on = models.DateField(null=True, editable=False, help_text="The last day on which it was used.")

    class Meta:
        ordering = ["-pk"]
        verbose_name = "API token"

    def __str__(self) -> str:
        return f"{self.name} (…{self.ending})"


class Identity(models.Model):
    """Someone at an OpenID Connect provider who signs in to this account."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = fields.CharField(max_length=255)
    subject = fields.CharField(max_length=255, help_text="The provider's id for them, which never changes.")
    address = fields.EmailField(blank=True, help_text="As the provider verified it at their last sign-in.")

    class Meta:
        verbose_name_plural = "identities"
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="identity_has_one_account")]

    def __str__(self) -> str:
        return self.address or self.subject


class Invitation(models.Model):
    """A code that lets someone sign up when sign-up is by invitation. Deleting the row revokes it."""

    code = fields.CharField(max_length=20, unique=True, editable=False)
    note = fields.CharField(max_length=100, blank=True, help_text="Whom it is for.")
    uses_left = fields.PositiveSmallIntegerField(
        null=True,
        blank=True,
        default=1,
        help_text="How many more accounts it can make. Empty for any number.",
    )
    expires_at = models.DateTimeField(null=True, blank=True, help_text="Empty for never.")

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return f"{reverse('accounts:signup')}?code={self.code}"
