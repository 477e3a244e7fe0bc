"""What workers do. The database holds the work, and a Celery message only says to come and look."""
