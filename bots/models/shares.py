"""Whose time a worker is spending. The account that has lately used the least is served first."""

import math
import time
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import F, OuterRef, Subquery, Value
from django.db.models.functions import Coalesce, Exp, Greatest

from core import fields
from league.models import League

HALF_LIFE_SECONDS = 15 * 60
SITE = 0
"""The share of the work that no account asked for, such as a sample league's."""


class Share(models.Model):
    """How long an account's jobs have lately held workers, asleep or awake."""

    account = fields.PositiveBigIntegerField(primary_key=True, help_text="Its id, or 0 for the site's own work.")
    seconds = models.FloatField(default=0, help_text="As of `counted_at`. It halves every 15 minutes.")
    counted_at = models.FloatField(default=0, help_text="In seconds since 1970.")

    def __str__(self) -> str:
        return f"Share of account {self.account}"

    @classmethod
    def charge(cls, account: int | None, seconds: float) -> None:
        """A negative charge gives back what was paid ahead."""
        now, row = time.time(), cls.objects.filter(pk=account or SITE)
        charged = {"seconds": Greatest(_faded(now) + seconds, 0.0), "counted_at": now}
        if not row.update(**charged):
            cls.objects.get_or_create(pk=account or SITE)
            row.update(**charged)

    @classmethod
    def used(cls) -> Coalesce:
        """For a query of jobs: the seconds that count against each one's account."""
        own = cls.objects.filter(pk=Coalesce(OuterRef("account"), SITE, output_field=fields.BigIntegerField()))
        return Coalesce(Subquery(own.values(left=_faded(time.time()))), 0.0)


def _faded(now: float) -> Any:
    exponent = (F("counted_at") - Value(now)) * (math.log(2) / HALF_LIFE_SECONDS)
    return F("seconds") * Exp(Greatest(exponent, -50.0))  # PostgreSQL takes an underflow for an error.


class Sponsor(models.Model):
    """The account that started a league of bots. The league's events count against its share and quotas.

    It is not simply an organiser, since an organiser can appoint anyone and then leave.
    """

    league = models.OneToOneField(League, models.CASCADE, primary_key=True, related_name="sponsor")
    account = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="sponsorships")

    def __str__(self) -> str:
        return f"{self.account} for {self.league}"

    @classmethod
    def of(cls, league: League) -> int | None:
        """The account's id. Where an administrator started the league, its first other organiser takes it on."""
        if sponsor := cls.objects.filter(league=league).first():
            return sponsor.account_id
        appointed = League.organisers.through.objects.filter(league=league, user__is_superuser=False)
        if first := appointed.order_by("pk").values_list("user", flat=True).first():
            return cls.objects.get_or_create(league=league, defaults={"account_id": first})[0].account_id
        return None
