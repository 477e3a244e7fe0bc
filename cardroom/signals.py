"""What the card room asks of the apps above it. `upcard.wiring` connects the receivers."""

from django.dispatch import Signal

replay_context_wanted = Signal()
"""Sent with the `context` of a replay's page. Receivers return a dict of more context, for their panels on it."""
table_resumed = Signal()
"""Sent with a league's `table` that had ended, and whose last game now goes on."""
