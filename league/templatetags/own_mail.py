from typing import Any

from django import template
from django.conf import settings

from league import mail
from league.models import Player

register = template.Library()


@register.inclusion_tag("league/mail/on_own_page.html")
def mail_switch(player: Player) -> dict[str, Any]:
    """Say whether the member gets mail, and offer to change that. It never shows their address."""
    status = mail.Subscriptions(player.league, [player]).status(player) if settings.UPCARD_SENDS_MAIL else None
    return {"player": player, "status": status}
