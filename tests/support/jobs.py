"""Run jobs one at a time in the test's own process, as a worker's `take_jobs` would."""

from jobs import queue


def run_next_job():
    """Claim and run one job, and return it. None if there is none that this worker can do."""
    return queue.run(lease) if (lease := queue.claim_next()) else None
