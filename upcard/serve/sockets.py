"""Where the web server listens."""

import errno
import socket
import time
from argparse import ArgumentTypeError
from collections.abc import Iterable
from ipaddress import IPv4Address

import ifaddr
from django.core.management import CommandError

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"
VIRTUAL_ADAPTERS = ("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vbox", "tun", "utun", "wg")


def port_number(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 65535:
        raise ArgumentTypeError(f"a port is a number from 1 to 65535, not {text!r}")
    return int(text)


def listen(host: str, port: int) -> socket.socket:
    # The processes of a site that was just killed take a moment to let go.
    deadline = time.monotonic() + 1
    while True:
        try:
            return socket.create_server((host, port), backlog=2048)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise CommandError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
            if time.monotonic() > deadline:
                other = port % 65535 + 1
                raise CommandError(
                    f"Port {port} is in use. Stop what is using it, or choose another: "
                    f"`upcard serve --port {other}`, or `make run PORT={other}`."
                ) from None
            time.sleep(0.1)


def lan_address(adapters: Iterable[ifaddr.Adapter]) -> str:
    """This computer's address for the phones in the room: on wifi if it has any, and never a VPN's."""
    candidates = [
        (not adapter.name.startswith(("wl", "en0")), not address.is_private, str(address))
        for adapter in adapters
        if not adapter.name.startswith(VIRTUAL_ADAPTERS)
        for address in (IPv4Address(ip.ip) for ip in adapter.ips if ip.is_IPv4)
        if not address.is_loopback and not address.is_link_local
    ]
    if not candidates:
        raise CommandError("This computer is on no network. Join the wifi, or give `--lan ADDRESS`.")
    return min(candidates)[-1]
