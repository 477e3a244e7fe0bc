"""The web server: gunicorn keeps the processes, uvicorn the connections, and Django answers."""
