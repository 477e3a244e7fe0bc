"""What bots tell the apps above them. `upcard.wiring` connects the receivers."""

from django.dispatch import Signal

class_list_given = Signal()
"""Sent with a roster's bytes as `data`. The receiver returns a `ClassList`, or raises `ValidationError`."""
duel_pruned = Signal()
"""Sent with `duel`, in the transaction that deletes its moves. Receivers delete whatever was made from those."""
