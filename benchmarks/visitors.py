"""People at a card table, over HTTP: by the page, with the requests that static/js/room.js makes, or by the API."""

import asyncio
import json
import re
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
    showdown: bool = False


class Visitor:
    """Kept connections and cookies. A client library would take more of the machine than the site does."""

    def __init__(self, port: int, token: str = "") -> None:
        self.port, self.cookies = port, {}
        self.headers = {"Host": "127.0.0.1", **({"Authorization": f"Bearer {token}"} if token else {})}
        self.idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def ask(self, path: str, body: str = "", kind: str = "application/json") -> str:
        reader, writer = self.idle.pop() if self.idle else await asyncio.open_connection("127.0.0.1", self.port)
        headers = self.headers | {"Cookie": "; ".join(map("=".join, self.cookies.items()))}
        headers |= {"Content-Type": kind, "Content-Length": len(body)} if body else {}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        try:
            writer.write(f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\n{lines}\r\n{body}".encode())
            head = (await reader.readuntil(b"\r\n\r\n")).decode()
            answer = await reader.readexactly(int(re.search(r"(?i)content-length: (\d+)", head)[1]))
        except asyncio.CancelledError:
            writer.close()  # As a browser does when a script abandons a request.
            raise
        self.idle.append((reader, writer))
        if head[9] not in "23":
            raise ConnectionError(f"{path}: {head[9:12]} {answer[:200]}")
        self.cookies.update(re.findall(r"(?i)set-cookie: +(\w+)=([^;]*)", head))
        return answer.decode()


class ByApi(Visitor):
    async def look(self, table: str) -> Sight:
        self.address = f"/api/v1/tables/{table}/"
        return self._read(await self.ask(self.address))

    async def wait(self, sight: Sight) -> Sight:
        return self._read(await self.ask(f"{self.address}changes/?moment={sight.moment}"))

    async def send(self, sight: Sight, move: Move) -> Sight:
        return self._read(await self.ask(f"{self.address}moves/", json.dumps({"moment": sight.moment, **move})))

    def _read(self, answer: str) -> Sight:
        state = json.loads(answer)
        return Sight(state["moment"], state["legal_moves"], state["last_hand"]["number"] if state["last_hand"] else 0)


class ByPage(Visitor):
    async def look(self, table: str) -> Sight:
        self.address = f"/tables/{table}/"
        sight = self._read(await self.ask(self.address))
        self.headers["Upcard-Part"] = "room"
        return sight

    async def wait(self, sight: Sight) -> Sight:
        return await self._past(await self.ask(f"{self.address}changes/?moment={sight.moment}&seen={self.seen}&wait=25"))

    async def send(self, sight: Sight, move: Move) -> Sight:
        form = {"csrfmiddlewaretoken": self.cookies["csrftoken"], "moment": sight.moment, "seen": self.seen, **move}
        return await self._past(await self.ask(self.address, urlencode(form), "application/x-www-form-urlencoded"))

    async def _past(self, page: str) -> Sight:
        """A showdown is dismissed at once, and that request counts in the move's time."""
        sight = self._read(page)
        return self._read(await self.ask(f"{self.address}?seen={sight.hands_ended}")) if sight.showdown else sight

    def _read(self, page: str) -> Sight:
        if 'class="notice bad refusal"' in page:
            raise ConnectionError(f"{self.address} refused a move.")
        moment, self.seen, ended, shown = re.search(
            r'data-moment="(\d+)" data-seen="(\d+)" data-deal="(\d+)( shown)?"', page
        ).groups()
        buttons = re.findall(r'<button name="do" value="(draw|pass|big_gin)"([^>]*)>', page)
        moves = [{"do": do} for do, more in buttons if "disabled" not in more]
        for card, knocks in re.findall(r'name="card" value="(..)"( class="may-knock")?', page):
            moves += [{"do": do, "card": card} for do in ["discard", "knock"][: 1 + bool(knocks)]]
        return Sight(int(moment), moves, int(ended), bool(shown))


def choose(moves: list[Move]) -> Move:
    """Draw from the stock, keep the least deadwood and knock at once, so that hands end about as often as people's."""
    cards = mask_of({Card.parse(move["card"]) for move in moves if "card" in move})
    if not cards:
        return next(move for move in moves if move["do"] != "take")
    shedding = (move for move in moves if "card" in move)
    return min(shedding, key=lambda move: (move["do"] != "knock", least_deadwood(cards ^ Card.parse(move["card"]).bit)))
