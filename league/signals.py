"""What a league tells the apps above it. Each is sent under the league's lock, inside the change's transaction.

A receiver that raises `ValidationError` refuses the change, whichever page, admin or API call asked for it.
"""

from django.dispatch import Signal

league_started = Signal()
"""With `league`, and `by`: the account that made it, if any did."""
terms_set = Signal()
"""With `league`, whose rules or length of match have been chosen or changed."""
event_planned = Signal()
"""With `event`, which has been made, reopened, or given another format, length or rules."""
event_grew = Signal()
"""With `event`, which has been given more players, or a match by hand."""
match_rebuilt = Signal()
"""With `match`, whose totals have been worked out afresh. Whoever keeps sums of its games makes them again."""
