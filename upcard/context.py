from django.conf import settings
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from core import site_settings
from upcard import manual


def site(request: HttpRequest) -> dict[str, object]:
    """What every page needs to know about how this installation is set up, and where the manual explains it."""
    return {
        "site_settings": SimpleLazyObject(site_settings.current),
        "bots_trusted": settings.UPCARD_TRUST_BOTS,
        "signup_closed": settings.UPCARD_SIGNUP == "closed",
        "provider": settings.UPCARD_OIDC_NAME if settings.UPCARD_OIDC_ISSUER else "",
        "sends_mail": settings.UPCARD_SENDS_MAIL,
        "own_chapter": manual.address_for(request),
    }
