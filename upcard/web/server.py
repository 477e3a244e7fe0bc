"""The settings of gunicorn and Hypercorn, and the worker that joins them.

Hypercorn is used because it closes a connection that never finishes its headers. uvicorn, and gunicorn's own ASGI
worker, wait for those for ever.
"""

import asyncio
import gc
import logging
import os
import socket
import sys
from typing import Any

from django.conf import settings
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication
from gunicorn.workers.base import Worker
from hypercorn.asyncio import serve
from hypercorn.config import Config

from cardroom import streams
from jobs import uptime
from upcard.web import limits, middleware

# Longer than a proxy's (Caddy's is two minutes), or it would send a request down a connection as we close it.
KEEP_ALIVE_SECONDS = 150
STOP_SECONDS = 4
SWITCH_SECONDS = 0.0005
"""A view lets go of Python's lock for each query or row. By default, a busy thread then keeps it waiting for 5 ms."""
YOUNG_OBJECTS = 20_000
"""With Python's 700, every large write may start a full collection, which takes 1 s with thousands of connections."""


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, bind: str) -> None:
        self.bind = bind
        super().__init__()

    def load_config(self) -> None:
        for name, value in {
            "bind": self.bind,
            "workers": settings.UPCARD_WEB_PROCESSES,
            "worker_class": HypercornWorker,
            "preload_app": True,
            "timeout": 120,
            "graceful_timeout": STOP_SECONDS + 1,
            "loglevel": "warning",
            "control_socket_disable": True,
        }.items():
            self.cfg.set(name, value)

    def load(self) -> limits.Application:
        settings.MIDDLEWARE = [*middleware.BEFORE, *settings.MIDDLEWARE, *middleware.AFTER]
        from upcard.asgi import application

        # Importing the views before the fork spares each process a slow first request.
        get_resolver().url_patterns  # noqa: B018
        import networkx  # noqa: F401 (or the first pairing would import it while it holds its league's lock)

        gc.freeze()  # Or now and then a request waits 60 ms while the collector walks all that was imported.
        gc.set_threshold(YOUNG_OBJECTS)
        return limits.BodyLimit(limits.on_one_thread(application))


class HypercornWorker(Worker):  # type: ignore[misc]
    def run(self) -> None:
        for listener in self.sockets:
            _drop_stalled_readers(listener)
        config = Config.from_mapping(
            bind=[f"fd://{os.dup(listener.fileno())}" for listener in self.sockets],
            backlog=self.cfg.backlog,
            keep_alive_timeout=KEEP_ALIVE_SECONDS,  # It runs until a request's headers are complete.
            graceful_timeout=STOP_SECONDS,
            h11_max_incomplete_size=2**16,
            include_server_header=False,
            errorlog=logging.getLogger("hypercorn"),
        )
        sys.setswitchinterval(SWITCH_SECONDS)
        uptime.start_heartbeat()
        with asyncio.Runner() as runner:
            runner.get_loop().set_exception_handler(_log_unless_dropped)
            runner.run(serve(self.wsgi, config, shutdown_trigger=self._until_stopped, mode="asgi"))

    def handle_quit(self, signal: int, frame: object) -> None:
        """Stop on Ctrl-C as on SIGTERM, and not by raising SystemExit in the middle of the event loop."""
        self.handle_exit(signal, frame)

    async def _until_stopped(self) -> None:
        # An orphan stops too, or it would keep the port from the next server.
        while self.alive and os.getppid() == self.ppid:
            self.notify()
            await asyncio.sleep(0.5)
        streams.end_all()


def _drop_stalled_readers(listener: socket.socket) -> None:
    """Have Linux close a connection whose client takes none of its response. Connections inherit the option."""
    if hasattr(socket, "TCP_USER_TIMEOUT") and listener.family != socket.AF_UNIX:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, limits.STALL_SECONDS * 1000)


def _log_unless_dropped(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A connection that timed out, or was cut off when the server stopped, is not an error of ours."""
    if not isinstance(context.get("exception"), TimeoutError | asyncio.CancelledError):
        loop.default_exception_handler(context)
