import time
from contextlib import suppress

import pytest
from celery import Celery
from django.db import transaction

from jobs import wakeups
from jobs.wakeups import send_on_commit

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def task(tmp_path):
    app = Celery(set_as_current=False, fixups=[])
    app.conf.update(broker_url="folder://localhost", broker_transport="jobs.transport:Transport")
    app.conf.update(broker_transport_options={"folder": str(tmp_path)}, task_publish_retry=False)

    @app.task(shared=False)
    def look():
        pass

    return look


@pytest.fixture
def sent(tmp_path):
    def count():
        wakeups._sender().submit(bool).result()  # It has one thread, so all that came before is done.
        return len(list(tmp_path.glob("matches/*.json")))

    return count


def test_a_wake_up_waits_for_its_transaction_and_goes_with_one_that_fails(task, sent):
    with suppress(ZeroDivisionError), transaction.atomic():
        send_on_commit(task, queue="matches")
        raise ZeroDivisionError
    with transaction.atomic():
        send_on_commit(task, queue="matches")
        assert sent() == 0
    assert sent() == 1


def test_a_broker_that_cannot_be_written_costs_only_a_warning(task, sent, tmp_path, caplog):
    (tmp_path / "matches").touch()
    send_on_commit(task, queue="matches")
    assert (sent(), [record.message for record in caplog.records]) == (0, ["wakeup.lost"])
    (tmp_path / "matches").unlink()
    send_on_commit(task, queue="matches")
    assert sent() == 1


def test_a_wake_up_that_has_waited_too_long_is_dropped(task, sent, monkeypatch):
    monkeypatch.setattr(wakeups, "STALE_AFTER_SECONDS", 0.01)
    with transaction.atomic():
        send_on_commit(task, queue="matches")
        wakeups._sender().submit(time.sleep, 0.5)
    assert sent() == 0
