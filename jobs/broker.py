"""Check that the broker can be reached."""

from celery import current_app
from kombu.exceptions import OperationalError


def trouble() -> str | None:
    """Say why the broker cannot be reached, if it cannot."""
    with current_app.connection_for_write() as connection:
        try:
            connection.ensure_connection(max_retries=0)
        except OperationalError as error:
            return str(error)
    return None
