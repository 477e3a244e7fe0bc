"""Serving behind a reverse proxy, and finding out for `upcard doctor` what that proxy fails to pass on."""

import json
import re
import ssl
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, JsonResponse
from django.utils.deprecation import MiddlewareMixin

PROBE_PATH = "/healthz/proxy"
PROBE_SECONDS, REFUSAL_SECONDS = 5, 1


class ProxyMiddleware(MiddlewareMixin):
    """On an HTTPS site, take what the proxy left out of a request from the site's address.

    Upcard speaks no TLS, so such a request has come through a proxy. By default nginx names 127.0.0.1 as the host and
    gives no scheme, and Django would redirect there.
    """

    def process_request(self, request: HttpRequest) -> JsonResponse | None:
        if request.path_info == PROBE_PATH:
            return JsonResponse({"proxy_problems": _header_problems(request)}, headers={"Cache-Control": "no-store"})
        if settings.HTTPS:
            request.META.setdefault("HTTP_X_FORWARDED_PROTO", "https")
            if _host(request) in settings.ALLOWED_HOSTS:
                request.META["HTTP_HOST"] = urlsplit(settings.UPCARD_URL).netloc
        return None


def _host(request: HttpRequest) -> str:
    """The Host header without its port. `get_host` would raise for a name that the site does not answer to."""
    return re.sub(r":\d+$", "", request.META.get("HTTP_HOST", "")).lower()


def _header_problems(request: HttpRequest) -> list[str]:
    """Judge the doctor's own request, which was sent to the site's address with no forwarding headers."""
    problems = []
    if renamed := _host(request).strip("[]") != urlsplit(settings.UPCARD_URL).hostname:
        problems.append("It does not pass on the Host header.")
    if settings.HTTPS and request.META.get("HTTP_X_FORWARDED_PROTO") != "https":
        problems.append("It does not set X-Forwarded-Proto to https, so plain HTTP cannot be told from HTTPS.")
    hops = len(request.META.get("HTTP_X_FORWARDED_FOR", "").replace(",", " ").split())
    if not hops and (renamed or settings.UPCARD_PROXIES):
        problems.append("It does not set X-Forwarded-For, so all visitors share one rate limit.")
    elif hops != settings.UPCARD_PROXIES:
        problems.append(f"X-Forwarded-For shows {hops} in front of the site. Set UPCARD_PROXIES={hops}.")
    return problems


class Unreachable(Exception):
    """The site's address does not lead to Upcard from this machine."""


def problems() -> list[str]:
    """Ask the site at its public address, as a visitor would, and say what is wrong with the way there."""
    try:
        with closing(_connect()) as connection:
            connection.request("GET", PROBE_PATH)
            if (response := connection.getresponse()).status != 200:
                raise Unreachable(f"it answers {response.status} {response.reason}")
            found: list[str] = json.loads(response.read(2**16))["proxy_problems"]
        if _refuses_uploads():
            found.append(f"It refuses uploads that are within the site's limit of {settings.UPCARD_MAX_REQUEST_MB} MB.")
    except (OSError, HTTPException) as error:
        raise Unreachable(str(error)) from None
    except (ValueError, LookupError, TypeError):
        raise Unreachable("something else answers there") from None
    return found


def _refuses_uploads() -> bool:
    """Announce the largest upload and send none of it. A proxy that would take it waits, and any other refuses."""
    with closing(_connect()) as connection:
        connection.request("POST", PROBE_PATH, headers={"Content-Length": str(settings.UPCARD_MAX_REQUEST_MB * 2**20)})
        connection.sock.settimeout(REFUSAL_SECONDS)
        try:
            return connection.getresponse().status == 413
        except TimeoutError:
            return False


def _connect() -> HTTPConnection:
    address = urlsplit(settings.UPCARD_URL).netloc
    if not settings.HTTPS:
        return HTTPConnection(address, timeout=PROBE_SECONDS)
    # Nothing secret is sent, and a school's own certificate should not keep its proxy from being checked.
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return HTTPSConnection(address, timeout=PROBE_SECONDS, context=context)
