"""The site's public address and the visitor's own, allowing for proxies and a club's wifi."""

from ipaddress import IPv6Address, ip_address, ip_network
from pathlib import Path

from django.conf import settings
from django.http import HttpRequest


def is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def is_browser(request: HttpRequest) -> bool:
    """Whether a person is opening a page. Some HTTP libraries ask for text/html too, but none for this."""
    return "application/xhtml+xml" in request.headers.get("Accept", "")


def public_url(request: HttpRequest | None, path: str) -> str:
    """Build the absolute link to `path`. Every such link is built here; a mail or a command has no request.

    The site's own address comes first: a proxy may name another host, and an organiser may be looking at localhost
    while the phones need the laptop's address on the wifi.
    """
    if settings.UPCARD_URL:
        return f"{settings.UPCARD_URL}{path}"
    if request is not None:
        return f"{request.scheme}://{request.get_host()}{path}"
    last_served = address_file().read_text() if address_file().exists() else ""
    return f"{last_served or 'http://127.0.0.1:8000'}{path}"


def address_file() -> Path:
    """Where `upcard serve` records the address at which it serves the data folder."""
    return settings.UPCARD_DATA / "serving"


def client_address(request: HttpRequest) -> str:
    """The visitor's IP address, for rate limits. Of X-Forwarded-For, only what our own proxies added is believed."""
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), request.META.get("REMOTE_ADDR", "")]
    for hop in hops[-1 - settings.UPCARD_PROXIES :]:
        try:
            address = ip_address(hop.strip())
        except ValueError:
            continue
        if isinstance(address, IPv6Address):
            # One subscriber holds a whole /64.
            return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False)[0])
        return str(address)
    return "0.0.0.0"


def caller(request: HttpRequest) -> str:
    """Whom a limit counts a request against: its account, or else its address."""
    return f"user {request.user.pk}" if request.user.is_authenticated else client_address(request)


def is_account(caller: str) -> bool:
    return caller.startswith("user ")
