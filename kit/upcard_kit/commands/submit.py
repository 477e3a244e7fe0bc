"""Upload a bot to a site, wait for its validation, and print the verdict."""

import json
import os
import secrets
import sys
import time
from argparse import ArgumentParser, Namespace
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from upcard_kit.arena.packaging.packages import Upload, read_path
from upcard_kit.commands.arguments import CommandError, as_text, whole_number
from upcard_kit.commands.contestants import package_of

ATTEMPTS = 4


class _Refused(CommandError):
    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("bot", metavar="BOT", help="a file, folder or zip. Where it holds several bots, write PATH:NAME")
    add("--server", metavar="URL", default=os.environ.get("UPCARD_SERVER"), help="or set UPCARD_SERVER")
    add("--token", default=os.environ.get("UPCARD_TOKEN"), help="from your account page; or set UPCARD_TOKEN")
    add("--name", help="the bot's name (default: the file's). The same name makes a new version")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--league", help="a league or contest to enter, as it is named in its address (default: your only contest)")
    where("--no-league", dest="league", action="store_const", const="", help="enter it nowhere new")
    add("--framework", type=Path, metavar="PATH", help="the EAAI framework, for an entry that lacks it")
    add("--wait", type=whole_number(0, 86400), default=300, metavar="SECONDS", help="default: %(default)s")
    add("--json", action="store_true", help="print the version as the API gives it")


def run(options: Namespace) -> int:
    if not (options.server or "").startswith(("http://", "https://")):
        raise CommandError("Give the site's address, as in --server https://gin.example.org.")
    server, token = options.server.rstrip("/").removesuffix("/api/v1"), (options.token or "").strip()
    if not (token.isascii() and token.isprintable() and token):
        raise CommandError(f"Make a token at {server}/accounts/tokens/ and set UPCARD_TOKEN to it.")
    upload, package = package_of(options.bot, options.framework)
    fields = {
        "name": options.name or Path(upload.name).stem,
        "league": options.league,
        "entry": package.entry or None,
    }
    files = {"file": upload} | ({"framework": read_path(options.framework)} if options.framework else {})
    try:
        version = _call(f"{server}/api/v1/versions/", token, *_multipart(fields, files))
    except _Refused as refusal:
        if refusal.code == "too_many_bots":
            raise CommandError(f"{refusal} Give the name with --name, or keep this bot out with --no-league.") from None
        raise
    print(as_text(f"Uploaded {version['name']} v{version['number']}. Waiting for its trial."), file=sys.stderr)

    deadline = time.monotonic() + options.wait
    while version["status"] == "pending" and time.monotonic() < deadline:
        time.sleep(0.5)
        version = _call(f"{server}/api/v1/versions/{version['id']}/", token)
    print(json.dumps(version) if options.json else as_text(_verdict(version)))
    if options.json:
        print(as_text(_where(version)), file=sys.stderr)
    return {"ready": 0, "failed": 1}.get(version["status"], 3)


def _verdict(version: dict[str, Any]) -> str:
    report = version["validation"]
    verdict = {"ready": "is ready.", "failed": "failed."}.get(version["status"], "is still waiting.")
    parts = [f"{version['name']} v{version['number']} {verdict}", report["problem"], report["waiting"]]
    parts.append(_where(version))
    return "\n".join(filter(None, [*parts, report["log"][-4000:].strip(), version["page"]]))


def _where(version: dict[str, Any]) -> str:
    names = " and ".join(league["name"] for league in version["counts_in"])
    counts = "It counts" if version["status"] == "ready" else "If it passes, it counts"
    return "\n".join(
        [f"{counts} in {names}." if names else "It counts in no league or contest.", *version["obstacles"]]
    )


def _multipart(fields: dict[str, str | None], files: dict[str, Upload]) -> tuple[bytes, str]:
    boundary = secrets.token_hex(16)
    parts = [(f'name="{name}"', value.encode()) for name, value in fields.items() if value is not None]
    for name, upload in files.items():
        filename = "".join(c for c in upload.name if c.isprintable() and c not in '"\\')
        parts.append((f'name="{name}"; filename="{filename}"', upload.data))
    body = b"".join(
        f"--{boundary}\r\nContent-Disposition: form-data; {heading}\r\n\r\n".encode() + content + b"\r\n"
        for heading, content in parts
    )
    return body + f"--{boundary}--\r\n".encode(), f"multipart/form-data; boundary={boundary}"


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would turn the upload into a GET, and could carry the token to another host."""

    def redirect_request(self, *arguments: Any) -> None:
        return None


def _call(url: str, token: str, body: bytes | None = None, content_type: str = "") -> Any:
    """Call the API, with retries. Retrying an upload is safe, because the same file makes no new version."""
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json", "Content-Type": content_type}
    for attempt in range(ATTEMPTS):
        time.sleep(attempt)
        try:
            with build_opener(_NoRedirects).open(Request(url, body, headers), timeout=120) as response:
                return json.load(response)
        except HTTPError as error:
            failure = _refusal(error)
            if error.code < 500:
                break
        except (OSError, HTTPException) as error:
            failure = _Refused(f"The site cannot be reached: {getattr(error, 'reason', error)}.")
        except ValueError:
            raise CommandError(f"{url} is not Upcard's API. Check --server.") from None
    raise failure


def _refusal(error: HTTPError) -> _Refused:
    if moved := error.headers.get("Location"):
        return _Refused(f"The site has moved to {moved}. Change --server.")
    try:
        answer = json.load(error)["error"]
        return _Refused(str(answer["message"]), answer["code"])
    except (ValueError, KeyError, TypeError):
        return _Refused(f"The site answered {error.code} {error.reason}. Check --server.")
