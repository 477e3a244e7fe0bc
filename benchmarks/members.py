"""Members' phones, which make the requests that static/js/member.js and static/js/delivery.js make."""

import json
import re
import secrets
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlencode

POLL_SECONDS = 4


class Phone:
    """One kept connection, and the cookies of a member who has scanned their card."""

    def __init__(self, port: int, code: str) -> None:
        self.connection, self.cookies = HTTPConnection("127.0.0.1", port), {}
        self.ask(f"/p/{code}/")

    def ask(self, path: str, form: Mapping[str, str] | None = None, headers: Mapping[str, str] | None = None) -> str:
        sent = {"Cookie": "; ".join(map("=".join, self.cookies.items())), **(headers or {})}
        sent |= {"Content-Type": "application/x-www-form-urlencoded"} if form else {}
        started = time.perf_counter()
        self.connection.request("POST" if form else "GET", path, form and urlencode(form), sent)
        text = (response := self.connection.getresponse()).read().decode()
        self.milliseconds = 1000 * (time.perf_counter() - started)
        if response.status >= 400:
            raise ConnectionError(f"{path}: {response.status}")
        for cookie in response.headers.get_all("Set-Cookie", []):
            name, self.cookies[name] = re.match(r"(\w+)=([^;]*)", cookie).groups()
        return text

    def end_match(self, pad: str, facts: Mapping[str, Any]) -> float:
        """Open a pad and send the match's last hand. Return how long that hand took, in milliseconds."""
        page = self.ask(pad)
        ticket, seen = re.search(r'name="ticket" value="([^"]+)"', page)[1], re.search(r'"seen": (\d+)', page)[1]
        hand = urlencode({**facts, "key": secrets.token_hex(16), "age": 0, "seen": seen})
        form = {"hand": hand, "ticket": ticket, "csrfmiddlewaretoken": self.cookies["csrftoken"]}
        answer = json.loads(self.ask(pad, form, {"Accept": "application/json"}))
        assert answer["over"], f"The hand did not end the match at {pad}."
        return self.milliseconds


class OwnPage(Phone):
    def __init__(self, port: int, player: int, code: str) -> None:
        super().__init__(port, code)
        self.address, self.polls, self.redraws = f"/players/{player}/next/", [], []
        self._show(self.ask(self.address))

    def poll(self, wait: float, closed: threading.Event) -> None:
        while not closed.wait(wait):
            if part := self.ask(self.address, headers={"HX-Request": "true", "Upcard-Seen": self.stamp}):
                self._show(part)
            (self.redraws if part else self.polls).append(self.milliseconds)
            wait = POLL_SECONDS - self.milliseconds / 1000

    def _show(self, part: str) -> None:
        self.stamp = re.search(r'data-stamp="([^"]+)"', part)[1]


@contextmanager
def polling(pages: list[OwnPage]) -> Iterator[None]:
    closed = threading.Event()
    with ThreadPoolExecutor(len(pages)) as threads:
        polls = [threads.submit(page.poll, POLL_SECONDS * at / len(pages), closed) for at, page in enumerate(pages)]
        try:
            yield
        finally:
            closed.set()
    for poll in polls:
        poll.result()
