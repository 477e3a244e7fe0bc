"""What was imported, so that importing it again adds nothing and an import can be undone."""

from django.conf import settings
from django.db import models

from accounts.models import User
from core import fields
from league.models import Event, Fixture, League


class Upload(models.Model):
    """A sheet waiting between its preview and its import."""

    league = models.ForeignKey(League, models.CASCADE, related_name="sheet_uploads")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="sheet_uploads")
    name = fields.CharField(max_length=200)
    data = models.BinaryField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class SheetImport(models.Model):
    league = models.ForeignKey(League, models.CASCADE, related_name="sheet_imports")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="sheet_imports"
    )
    user_deleted = models.BooleanField(default=False, help_text="If not, one with no user came by the command line.")
    name = fields.CharField(max_length=200, help_text="The file's name.")
    created_at = models.DateTimeField(auto_now_add=True)
    undone = models.BooleanField(default=False)
    summary = fields.CharField(max_length=200, help_text="What it added, in words.")
    same = fields.JSONField(default=dict, help_text="Misspelt names and the right ones, for later imports.")
    created = fields.JSONField(default=dict, help_text="By model, the ids of the players, events... it made.")
    working_until = models.DateTimeField(
        null=True, blank=True, help_text="Set while it is being stored or undone. Past that time, the work has died."
    )

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def forget_account(cls, user: User, **details: object) -> None:
        """Mark the imports of an account that is being deleted."""
        cls.objects.filter(user=user).update(user_deleted=True)


class ImportedFixture(models.Model):
    """Says which import made a fixture, and from what."""

    sheet_import = models.ForeignKey(SheetImport, models.CASCADE, related_name="fixtures")
    fixture = models.ForeignKey(Fixture, models.CASCADE, related_name="+")
    fingerprint = fields.CharField(max_length=32, help_text="Of what the sheet said: corrections leave it.")
    held_by = models.ForeignKey(
        SheetImport,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="held",
        help_text="The last import of a later copy of the sheet that still had this match.",
    )
    replaces = fields.PositiveBigIntegerField(null=True, blank=True, help_text="The id of a fixture that it corrected.")
    added_hands = fields.JSONField(
        null=True, blank=True, help_text="If the import only carried the match on: the ids of its hands."
    )
    was_dated = models.DateField(null=True, blank=True, help_text="If the import only redated the match: its old date.")

    def __str__(self) -> str:
        return f"{self.fixture} from {self.sheet_import}"


class RemovedFixtures(models.Model):
    """Some fixtures of one event that an import replaced or deleted, kept so that undoing it can put them back."""

    sheet_import = models.ForeignKey(SheetImport, models.CASCADE, related_name="removed")
    event = models.ForeignKey(Event, models.SET_NULL, null=True, blank=True, related_name="+")
    sheet = models.BinaryField(help_text="The fixtures, as a CSV export of their hands.")
    links = fields.JSONField(help_text="For each in order: its id, the import that made it, and its fingerprint.")
    players = fields.JSONField(help_text="The id of each name in the sheet, since a player may be renamed.")

    class Meta:
        verbose_name_plural = "removed fixtures"

    def __str__(self) -> str:
        return f"Removed by {self.sheet_import}"
