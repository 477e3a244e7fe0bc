"""People at a card table, over HTTP: by the page, with the requests that static/js/room.js makes, or by the API."""

import asyncio
import json
import re
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import NamedTuple
from urllib.parse import urlencode

from upcard_kit.gin.cards import Card, mask_of
from upcard_kit.gin.melds import least_deadwood

Move = dict[str, str]


class Sight(NamedTuple):
    """What a visitor has been told of a table."""

    moment: int
    moves: list[Move]
    hands_ended: int


class Visitor:
    """Kept connections and cookies. A client library would take more of the machine than the site does."""

    def __init__(self, port: int) -> None:
        self.port, self.cookies, self.sight, self.told = port, {}, Sight(0, [], 0), asyncio.Event()
        self.headers = {"Host": "127.0.0.1"}
        self.idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def ask(self, path: str, body: str = "", kind: str = "application/json") -> str:
        return "".join([part async for part in self._parts(path, body, kind)])

    async def events(self, path: str) -> AsyncGenerator[str, None]:
        text = ""
        async with aclosing(self._parts(path)) as parts:
            async for part in parts:
                *events, text = (text + part).split("\n\n")
                for event in events:
                    if event.startswith("data: "):
                        yield event.removeprefix("data: ")

    async def _parts(self, path: str, body: str = "", kind: str = "") -> AsyncGenerator[str, None]:
        reader, writer = self.idle.pop() if self.idle else await asyncio.open_connection("127.0.0.1", self.port)
        headers = self.headers | {"Cookie": "; ".join(map("=".join, self.cookies.items()))}
        headers |= {"Content-Type": kind, "Content-Length": len(body)} if body else {}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        try:
            writer.write(f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\n{lines}\r\n{body}".encode())
            head = (await reader.readuntil(b"\r\n\r\n")).decode()
            if head[9] not in "23":
                raise ConnectionError(f"{path}: {head[9:12]}")
            self.cookies.update(re.findall(r"(?i)set-cookie: +(\w+)=([^;]*)", head))
            if length := re.search(r"(?i)content-length: (\d+)", head):
                yield (await reader.readexactly(int(length[1]))).decode()
            else:
                while chunk := (await reader.readexactly(int(await reader.readline(), 16) + 2))[:-2]:
                    yield chunk.decode()
        except BaseException:
            writer.close()  # As a browser does when a script abandons a request.
            raise
        self.idle.append((reader, writer))

    def _show(self, sight: Sight) -> None:
        if sight.moment >= self.sight.moment:
            self.sight = sight
            self.told.set()

    async def reach(self, moment: int) -> None:
        while self.sight.moment < moment:
            self.told.clear()
            await self.told.wait()


class ByApi(Visitor):
    async def look(self, table: str) -> None:
        self.address = f"/api/v1/tables/{table}/"
        self._read(await self.ask(self.address))

    async def watch(self) -> None:
        while True:
            async for event in self.events(f"{self.address}events/"):
                self._read(event)

    async def send(self, move: Move) -> None:
        self._read(await self.ask(f"{self.address}moves/", json.dumps({"moment": self.sight.moment, **move})))

    def _read(self, answer: str) -> None:
        state = json.loads(answer)
        self._show(Sight(state["moment"], state["legal_moves"], (state["last_hand"] or {}).get("number", 0)))


class ByPolling(ByApi):
    async def watch(self) -> None:
        """On its own turn it has nothing to wait for."""
        while True:
            if self.sight.moves:
                await self.reach(self.sight.moment + 1)
            else:
                self._read(await self.ask(f"{self.address}changes/?moment={self.sight.moment}"))


class ByPage(Visitor):
    async def look(self, table: str) -> None:
        self.address = f"/tables/{table}/"
        self._read(await self.ask(self.address))
        self.headers["Upcard-Part"] = "room"

    async def watch(self) -> None:
        await asyncio.gather(self._follow(), self._check_in())

    async def _check_in(self) -> None:
        """A player's page does so when the site's last word said that it should. A spectator's does not."""
        while self.check_in_at:
            if (left := self.check_in_at - time.monotonic()) > 0:
                await asyncio.sleep(min(left, 0.5))
            else:
                self._check_in_after(json.loads(await self.ask(f"{self.address}presence/"))["again"])

    def _check_in_after(self, seconds: float | str | None) -> None:
        self.check_in_at = seconds and time.monotonic() + float(seconds)

    async def _follow(self) -> None:
        """A showdown is dismissed at once, and the move that ended the hand has not arrived until it has been."""
        while True:
            async with aclosing(self.events(f"{self.address}events/?seen={self.sight.hands_ended}")) as events:
                async for event in events:
                    if ended := self._read(await self.answer if event.isdigit() else event):
                        break
            if ended:
                self._read(await self.ask(f"{self.address}?seen={ended}"))

    async def send(self, move: Move) -> None:
        form = {"csrfmiddlewaretoken": self.cookies["csrftoken"], "seen": self.sight.hands_ended, **move}
        body = urlencode({"moment": self.sight.moment, **form})
        self.answer = asyncio.create_task(self.ask(self.address, body, "application/x-www-form-urlencoded"))
        self._read(await self.answer)

    def _read(self, page: str) -> int:
        """If it shows a showdown, how many hands have ended."""
        if 'class="notice bad move-error"' in page:
            raise ConnectionError(f"{self.address} refused a move.")
        moment, ended, showdown = re.search(r'data-moment="(\d+)".*? data-deal="(\d+)( shown)?"', page).groups()
        check_in = re.search(r'data-check-in="(.*?)"', page)
        self._check_in_after(check_in and check_in[1])
        if showdown:
            return int(ended)
        buttons = re.findall(r'<button name="do" value="(draw|pass|big_gin)"([^>]*)>', page)
        moves = [{"do": do} for do, more in buttons if "disabled" not in more]
        for card, knocks in re.findall(r'name="card" value="(..)"( class="may-knock")?', page):
            moves += [{"do": do, "card": card} for do in ["discard", "knock"][: 1 + bool(knocks)]]
        self._show(Sight(int(moment), moves, int(ended)))
        return 0


def choose(moves: list[Move]) -> Move:
    """Draw from the stock, keep the least deadwood and knock at once, so that hands end about as often as people's."""
    cards = mask_of({Card.parse(move["card"]) for move in moves if "card" in move})
    if not cards:
        return next(move for move in moves if move["do"] != "take")
    shedding = (move for move in moves if "card" in move)
    return min(shedding, key=lambda move: (move["do"] != "knock", least_deadwood(cards ^ Card.parse(move["card"]).bit)))
