"""What bots tell the apps above them. `upcard.wiring` connects the receivers."""

from django.dispatch import Signal

duel_pruned = Signal()
"""Sent with `duel`, in the transaction that deletes its moves. Receivers delete whatever was made from those."""
