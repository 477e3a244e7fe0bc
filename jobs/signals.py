"""What the queue asks of the apps above it, and tells them. `upcard.wiring` connects the receivers."""

from django.dispatch import Signal

kinds_wanted = Signal()
"""Receivers return a list of `queue.Kind`, in the order in which one account's jobs are taken."""
timer_kinds_wanted = Signal()
"""Receivers return a dict of `timers.Kind` by name."""
runtimes_wanted = Signal()
"""Receivers return the names of the runtimes in which this worker can run bots."""
job_ran = Signal()
"""Sent by a job's model with `job`, after an attempt at it, whether or not that succeeded."""
worker_reporting = Signal()
"""Sent with `queues`, before a worker writes its row. Receivers return a dict of more fields for the row."""
worker_reported = Signal()
"""Sent after each periodic report, for chores that belong to the worker's machine."""
outage_ended = Signal()
"""Sent with `outage`, in the transaction of the first heartbeat after it."""
