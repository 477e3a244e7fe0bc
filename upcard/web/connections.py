"""uvicorn, with the one thing that it lacks: a limit to how long it waits for a client."""

import asyncio
import os
import signal
from typing import Any

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn_worker import UvicornWorker


class Connection(H11Protocol):
    """Hangs up on a client that stalls while it sends a request or takes an answer. A view may take its time."""

    patience = 60.0
    slowest_bytes_a_second = 500

    _sending: asyncio.TimerHandle | None = None
    _taking: asyncio.TimerHandle | None = None
    _due = 0.0

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        transport.set_write_buffer_limits(0)  # So that we hear of even the last few bytes going untaken.
        self._await_request()

    def data_received(self, data: bytes) -> None:
        # Bytes buy time, so that one now and then does not hold the connection for ever.
        self._due = min(self._due + len(data) / self.slowest_bytes_a_second, self.loop.time() + self.patience)
        super().data_received(data)

    def handle_events(self) -> None:
        super().handle_events()
        self._await_request()

    def _await_request(self) -> None:
        if self._sending:
            self._sending.cancel()
        else:
            self._due = self.loop.time() + self.patience
        unfinished = self.conn.their_state in (h11.IDLE, h11.SEND_BODY) and not self.timeout_keep_alive_task
        self._sending = self.loop.call_at(self._due, self.transport.abort) if unfinished else None

    def pause_writing(self) -> None:
        super().pause_writing()
        self._taking = self.loop.call_later(self.patience, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._taking:
            self._taking.cancel()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        for timer in filter(None, (self._sending, self._taking)):
            timer.cancel()

    def shutdown(self) -> None:
        """Only a request that has arrived is worth waiting for."""
        if self._sending:
            self.transport.abort()
        else:
            super().shutdown()


class Worker(UvicornWorker):  # type: ignore[misc]
    CONFIG_KWARGS = {
        "http": Connection,
        "loop": "asyncio",
        "ws": "none",
        "lifespan": "off",
        "access_log": False,
        "server_header": False,
        "proxy_headers": False,  # Django alone decides whose X-Forwarded-For and -Proto to believe.
        "timeout_notify": 1,
    }

    async def callback_notify(self) -> None:
        await super().callback_notify()
        if os.getppid() != self.ppid:  # An orphan would keep the port from the next server.
            signal.raise_signal(signal.SIGTERM)
