"""Ask the apps above for something, by a signal. `upcard.wiring` connects the receivers."""

from typing import Any

from django.dispatch import Signal

panels_wanted = Signal()
"""Sent with the name of a `place` on a page. Receivers return the names of the templates to include there."""

mail_due = Signal()
"""Sent with the time `at` which the outbox has mail to send. The receiver has a worker send it then.

New mail also has a `key` for a timer of its own, so that its transaction locks no row that other leagues need.
"""


def answers(signal: Signal, sender: type | None, **details: object) -> list[Any]:
    """Send a signal, and return what each of its receivers returned."""
    return [answer for _, answer in signal.send(sender, **details)]
