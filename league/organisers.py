"""No league loses its last organiser unawares."""

from accounts.models import User
from league.models import League


def left_without(user: User) -> list[str]:
    shared = League.objects.filter(organisers__in=User.objects.filter(is_active=True).exclude(pk=user.pk))
    return [
        f"{user} is the only organiser of {league}. Unless another is appointed, only an administrator can run it."
        for league in user.organised_leagues.exclude(pk__in=shared)
    ]
