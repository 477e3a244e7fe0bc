"""What a league asks of the apps above it, and tells them. `upcard.wiring` connects the receivers."""

from django.dispatch import Signal

memberships_wanted = Signal()
"""Sent with `user`. Receivers return a queryset of more leagues of which that account is a member."""
online_mode_wanted = Signal()
"""Sent with `event`. Receivers return one of the modes of `league.online`, or an empty string."""
card_tables_wanted = Signal()
"""Sent with `event`. Receivers return its `league.online.CardTables`, or None if it is not played online."""
league_changed = Signal()
"""Sent by a worker with `league`, an id, about a second after a change to that league. It may have been deleted."""
history_wanted = Signal()
"""Sent with `fixture`. Receivers return more `corrections.Change`s for the history of its match."""
code_typed = Signal()
"""Sent with a `code` that is no member's. Receivers return the address that it leads to, or None."""

# The rest are sent under the league's lock, inside the change's transaction. A receiver that raises
# `ValidationError` refuses the change, whichever page, admin or API call asked for it.

league_started = Signal()
"""Sent with `league`, and `by`: the account that made it, if any did."""
terms_set = Signal()
"""Sent with `league`, whose rules or length of match have been chosen or changed."""
event_planned = Signal()
"""Sent with `event`, which has been made, reopened, or given another format, length or rules."""
event_grew = Signal()
"""Sent with `event`, which has been given more players, or a manual pairing."""
match_rebuilt = Signal()
"""Sent with `match`, whose totals have been recomputed. Whoever keeps sums of its games recomputes those."""
event_moved = Signal()
"""Sent with `event`, which is in a new state, and `was`: its state before."""
online_match_ruled = Signal()
"""Sent with a `match` that began online, which an organiser has changed. Receivers say what followed, in a list."""
event_copied = Signal()
"""Sent with `event`, a new copy of `original`. Whoever keeps settings for an event copies those."""
