from django.contrib.auth import models as auth
from django.db import models
from django.db.models.functions import Upper
from django.urls import reverse
from django.utils import timezone


class UserManager(auth.UserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        """Ignore letter case, as a phone's keyboard does."""
        return self.get(username__iexact=username)


class User(auth.AbstractUser):
    """Someone who signs in. An administrator is a superuser."""

    objects = UserManager()  # type: ignore[misc]

    class Meta:
        ordering = ["username"]
        constraints = [
            models.UniqueConstraint(
                Upper("username"),
                name="username_is_unique_in_any_case",
                violation_error_message="That name is taken.",
            )
        ]

    def lock(self) -> None:
        """Keep their other requests waiting until this transaction ends, so that a quota is counted truly."""
        User.objects.filter(pk=self.pk).update(is_active=models.F("is_active"))


class Token(models.Model):
    """A personal key to the API. Only its hash is kept, and deleting the row revokes it."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=60, help_text="What it is for, such as “laptop”.")
    digest = models.CharField(max_length=64, unique=True, editable=False, help_text="The secret's SHA-256.")
    ending = models.CharField(max_length=4, editable=False, help_text="The secret's last characters.")
    made_at = models.DateTimeField(auto_now_add=True)
    used_on = models.DateField(null=True, editable=False, help_text="The last day on which it was used.")

    class Meta:
        ordering = ["-pk"]
        verbose_name = "API token"

    def __str__(self) -> str:
        return f"{self.name} (…{self.ending})"


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def usable(self) -> "InvitationQuerySet":
        return self.exclude(uses_left=0).exclude(expires_at__lte=timezone.now())


class Invitation(models.Model):
    """A code that lets someone sign up when sign-up is by invitation. Deleting the row revokes it."""

    code = models.CharField(max_length=20, unique=True, editable=False)
    note = models.CharField(max_length=100, blank=True, help_text="Whom it is for.")
    uses_left = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        default=1,
        help_text="How many more accounts it can make. Empty for any number.",
    )
    expires_at = models.DateTimeField(null=True, blank=True, help_text="Empty for never.")

    objects = InvitationQuerySet.as_manager()

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return f"{reverse('accounts:signup')}?code={self.code}"


class RequestKey(models.Model):
    """A request that has been acted on, or is being, so that sending it again does nothing more."""

    digest = models.CharField(max_length=64, primary_key=True, help_text="A hash of the key and its sender.")
    contents = models.CharField(max_length=64, help_text="A hash of what was sent.")
    answer = models.TextField(blank=True, help_text="Encrypted with the key. Empty until there is one.")
    sent_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.digest
