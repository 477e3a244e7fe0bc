"""The site's public address and the visitor's own, allowing for proxies and a club's wifi."""

from ipaddress import IPv6Address, ip_address, ip_network

from django.conf import settings
from django.http import HttpRequest


def is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def public_url(request: HttpRequest, path: str) -> str:
    """The address of `path` for another device, as in a QR code or a mail.

    An organiser may be looking at localhost while the phones need the laptop's address on the wifi.
    """
    return f"{settings.UPCARD_URL}{path}" if settings.UPCARD_URL else request.build_absolute_uri(path)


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
