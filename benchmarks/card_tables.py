"""Live card tables: how long a move takes to reach the opponent, while others play and watch.

`python -m benchmarks.card_tables 10 20` measures 10 tables for 20 seconds, on the embedded size.
"""

import asyncio
import json
import os
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks.rows import Row
from drills.rig import Rig

MOVE_EVERY = 2
SPECTATORS_A_TABLE = 2
luck = random.Random(1)


class Caller:
    """One kept connection. A client library would take more of the machine than the site does."""

    def __init__(self, port: int) -> None:
        self.port, self.key, self.streams = port, "", None

    async def ask(self, path: str, body: object = None) -> Any:
        reader, writer = self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port)
        method, data = ("POST", json.dumps(body)) if body else ("GET", "")
        headers = f"Host: 127.0.0.1\r\nUpcard-Seat: {self.key}\r\nContent-Type: application/json"
        writer.write(f"{method} /api/v1/tables/{path} HTTP/1.1\r\n{headers}\r\n".encode())
        writer.write(f"Content-Length: {len(data)}\r\n\r\n{data}".encode())
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        answer = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        if not head.startswith(b"http/1.1 20"):
            raise ConnectionError(answer[:200])
        state = json.loads(answer)
        self.key = self.key or state["seat_key"] or ""
        return state

    async def next_after(self, state: Any) -> Any:
        return await self.ask(f"{state['id']}/changes/?moment={state['moment']}")


async def play(players: list[Caller], state: Any, until: float, delays: list[float]) -> None:
    states = [await player.ask(f"{state['id']}/") for player in players]
    due = time.monotonic() + luck.uniform(0, MOVE_EVERY)
    while due < until:
        mover = 0 if states[0]["legal_moves"] else 1
        told = asyncio.create_task(players[1 - mover].next_after(states[mover]))
        await asyncio.sleep(due - time.monotonic())
        sent, move = time.monotonic(), {"moment": states[mover]["moment"], **states[mover]["legal_moves"][-1]}
        answered = asyncio.create_task(players[mover].ask(f"{state['id']}/moves/", move))
        states[1 - mover] = await told
        delays.append(time.monotonic() - sent)
        states[mover], due = await answered, due + MOVE_EVERY
        assert states[0]["moment"] == states[1]["moment"] > move["moment"]


async def watch(spectator: Caller, state: Any) -> None:
    while True:
        state = await spectator.next_after(state)


async def load(port: int, tables: int, seconds: float) -> tuple[list[float], int]:
    seated, delays = [], []
    for _ in range(tables):
        players = [Caller(port), Caller(port)]
        opened = await players[0].ask("", {"rules": {"target": 10_000}})
        seated.append((players, await players[1].ask("join/", {"code": opened["code"]})))
    until = time.monotonic() + seconds
    watching = [asyncio.create_task(watch(Caller(port), state)) for _, state in seated * SPECTATORS_A_TABLE]
    ended = await asyncio.gather(*(play(*table, until, delays) for table in seated), return_exceptions=True)
    return delays, sum(each is not None for each in ended) + sum(not task.cancel() for task in watching)


def measure(size: str, tables: int = 100, seconds: int = 60) -> Iterator[Row]:
    with tempfile.TemporaryDirectory(prefix="upcard-bench-") as folder, Rig(Path(folder), size) as rig:
        rig.serve()
        used = _web_seconds(rig)
        delays, errors = asyncio.run(load(rig.port, tables, seconds))
        used = _web_seconds(rig) - used
    slow = quantiles(delays, n=20)[-1] * 1000
    yield Row(
        f"a move reaching the opponent, {size}: {tables} tables and {tables * SPECTATORS_A_TABLE} spectators",
        f"{slow:.0f} ms at the 95th percentile, median {median(delays) * 1000:.0f}, {errors} errors in "
        f"{len(delays):,} moves; {used / len(delays) * 1000:.0f} ms of the web server's CPU a move",
        "300 ms, no errors",
        slow <= 300 and not errors,
    )


def _web_seconds(rig: Rig) -> float:
    web = (pid for pid, command in rig.site.processes().items() if " web " in command)
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split() for pid in web)
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


if __name__ == "__main__":
    print(*measure("embedded", *map(int, sys.argv[1:])))
