"""What the shared templates ask of the apps above them. `upcard.wiring` connects the receivers."""

from django.dispatch import Signal

panels_wanted = Signal()
"""Sent with the name of a `place` on a page. Receivers return the names of the templates to include there."""
