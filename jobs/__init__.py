"""The job queue. The database holds the work, and a Celery message only wakes a worker to look for it."""
