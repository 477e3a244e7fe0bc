"""Have PostgreSQL end the transaction of a worker that has frozen or vanished, which unlocks its league."""

from typing import Any

from celery import signals
from django.conf import settings
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created


@signals.worker_process_init.connect
def _in_workers_only(**details: Any) -> None:
    """Other processes have no limit: an import or a backup may be silent for minutes inside a transaction."""
    connection_created.connect(limit_silence)


def limit_silence(connection: BaseDatabaseWrapper, **details: Any) -> None:
    if connection.vendor != "postgresql":
        return
    silence = f"{2 * settings.UPCARD_LEASE_SECONDS}s"
    # The first is for silence between statements, and the others for a machine that goes in the middle of one.
    names = ("idle_in_transaction_session_timeout", "tcp_user_timeout", "tcp_keepalives_idle")
    with connection.cursor() as cursor:
        for name in names:
            cursor.execute("SELECT set_config(%s, %s, false)", [name, silence])
