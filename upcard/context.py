from django.conf import settings
from django.http import HttpRequest


def site(request: HttpRequest) -> dict[str, bool]:
    """What every page needs to know about how this installation is set up."""
    return {"bots_trusted": settings.UPCARD_TRUST_BOTS, "signup_closed": settings.UPCARD_SIGNUP == "closed"}
