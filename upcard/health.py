"""Whether the database and the broker can be reached, for `upcard doctor` and for /healthz."""

from celery import current_app
from django.db import Error, connection
from django.http import HttpRequest, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from kombu.exceptions import OperationalError


class Healthz(MiddlewareMixin):
    """A middleware and not a view, because a probe comes by plain HTTP and under any host name."""

    def process_request(self, request: HttpRequest) -> JsonResponse | None:
        return report() if request.path_info == "/healthz" else None


def report() -> JsonResponse:
    """Only the database decides the status code: with the broker down, the site still serves."""
    database_up, broker_up = database_trouble() is None, broker_trouble() is None
    return JsonResponse(
        {
            "status": "down" if not database_up else "ok" if broker_up else "degraded",
            "database": "ok" if database_up else "down",
            "broker": "ok" if broker_up else "down",
        },
        status=200 if database_up else 503,
        headers={"Cache-Control": "no-store"},
    )


def database_trouble() -> str | None:
    """Say why the database cannot be reached, if it cannot."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error as error:
        return str(error).strip().split("\n")[0]
    return None


def broker_trouble() -> str | None:
    with current_app.connection_for_write() as broker:
        try:
            broker.ensure_connection(max_retries=0)
        except OperationalError as error:
            return str(error)
    return None
