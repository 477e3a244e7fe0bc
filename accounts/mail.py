"""Mail in the site's own words to an account's owner."""

from accounts.models import User
from core import outbox
from core.http import public_url
from core.models import Mail


def tell(user: User | None, subject: str, text: str, path: str) -> None:
    """Queue the text with a link to that page, if the account has an address."""
    if user and user.email and not user.suspended:
        outbox.queue([Mail(address=user.email, subject=subject, body=f"{text}\n\n{public_url(None, path)}\n")])
