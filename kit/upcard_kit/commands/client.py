"""The client of a site's API, and the options that every command which uses it takes."""

import json
import os
import secrets
import shutil
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Mapping
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import Any, TypeVar
from urllib.error import HTTPError
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from upcard_kit.arena.packaging.packages import Upload
from upcard_kit.commands.arguments import CommandError, as_text

T = TypeVar("T")
Json = dict[str, Any]

ATTEMPTS = 4
TIMEOUT = 300
"""Seconds of silence. A large match file is first made by a worker."""
LONGEST_PAUSE = 600


class Refused(CommandError):
    """A call that failed, with the API's code for why, if it gave one."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--server", metavar="URL", default=os.environ.get("UPCARD_SERVER"), help="or set UPCARD_SERVER")
    add("--token", default=os.environ.get("UPCARD_TOKEN"), help="from your account page; or set UPCARD_TOKEN")


class Client:
    """Tries a call again if the network or the site fails. A read also waits out a rate limit."""

    def __init__(self, options: Namespace, *, needs_token: bool = True) -> None:
        address = (options.server or "").strip()
        if not (address.startswith(("http://", "https://")) and address.isprintable()):
            raise CommandError("Give the site's address, as in --server https://gin.example.org.")
        self.server, token = address.rstrip("/").removesuffix("/api/v1"), (options.token or "").strip()
        if not (token.isascii() and token.isprintable()) or (needs_token and not token):
            raise CommandError(f"Make a token at {self.server}/accounts/tokens/ and set UPCARD_TOKEN to it.")
        self._headers = {"Accept": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})

    def get(self, path: str, **query: object) -> Json:
        return self._call(f"{path}?{urlencode(query)}" if query else path, _read_object)

    def each(self, path: str, **query: object) -> Iterator[Json]:
        """Yield a list's rows. Only the query of `next` is used, so the token goes to no other host."""
        page = self.get(path, **{"page_size": 200, **query})
        yield from page["results"]
        while page["next"]:
            page = self.get(path, **dict(parse_qsl(urlsplit(page["next"]).query)))
            yield from page["results"]

    def post(self, path: str, fields: Json) -> Json:
        """The key makes a retry safe."""
        headers = {"Content-Type": "application/json", "Idempotency-Key": secrets.token_hex(16)}
        return self._call(path, _read_object, json.dumps(fields).encode(), headers)

    def upload(self, path: str, fields: Mapping[str, str | None], files: Mapping[str, Upload]) -> Json:
        """Retrying is safe, because the same file makes no new version."""
        body, content_type = _multipart(fields, files)
        return self._call(path, _read_object, body, {"Content-Type": content_type})

    def save(self, path: str, target: Path) -> None:
        def copy(response: HTTPResponse) -> None:
            with target.open("wb") as file:
                shutil.copyfileobj(response, file)

        self._call(path, copy)

    def _call(
        self, path: str, read: Callable[[HTTPResponse], T], body: bytes | None = None, headers: Json | None = None
    ) -> T:
        url, failures = f"{self.server}/api/v1/{path}", 0
        while True:
            try:
                request = Request(url, body, self._headers | (headers or {}))
                with build_opener(_NoRedirects).open(request, timeout=TIMEOUT) as response:
                    return read(response)
            except HTTPError as error:
                failure, pause = _refusal(error), error.headers.get("Retry-After", "")
                if error.code == 429 and body is None and pause.isdecimal() and int(pause) <= LONGEST_PAUSE:
                    print(as_text(f"{failure} Waiting for {pause} s."), file=sys.stderr)
                    time.sleep(max(int(pause), 1))
                    continue
                if error.code < 500:
                    raise failure from None
            except (OSError, HTTPException) as error:
                failure = Refused(f"The site cannot be reached: {getattr(error, 'reason', error)}.")
            except ValueError:
                raise CommandError(f"{url} is not Upcard's API. Check --server.") from None
            if (failures := failures + 1) == ATTEMPTS:
                raise failure
            time.sleep(failures)


def _read_object(response: HTTPResponse) -> Json:
    if not isinstance(answer := json.load(response), dict):
        raise ValueError(answer)
    return answer


def _multipart(fields: Mapping[str, str | None], files: Mapping[str, Upload]) -> tuple[bytes, str]:
    boundary = secrets.token_hex(16)
    parts = [(f'name="{name}"', text.encode(errors="replace")) for name, text in fields.items() if text is not None]
    for name, upload in files.items():
        filename = "".join(c for c in upload.name if c.isprintable() and c not in '"\\')
        parts.append((f'name="{name}"; filename="{filename}"', upload.data))
    body = b"".join(
        f"--{boundary}\r\nContent-Disposition: form-data; {heading}\r\n\r\n".encode() + content + b"\r\n"
        for heading, content in parts
    )
    return body + f"--{boundary}--\r\n".encode(), f"multipart/form-data; boundary={boundary}"


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would turn an upload into a GET, and could carry the token to another host."""

    def redirect_request(self, *arguments: Any) -> None:
        return None


def _refusal(error: HTTPError) -> Refused:
    if moved := error.headers.get("Location"):
        return Refused(f"The site has moved to {moved}. Change --server.")
    try:
        answer = json.load(error)["error"]
        return Refused(str(answer["message"]), answer["code"])
    except (ValueError, KeyError, TypeError, OSError, HTTPException):
        return Refused(f"The site answered {error.code} {error.reason}. Check --server.")
