"""The web server: gunicorn runs the processes, Hypercorn speaks HTTP, and Django's ASGI application answers."""
