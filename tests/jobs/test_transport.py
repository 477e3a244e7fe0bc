"""The broker of files, through kombu as Celery uses it."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import Empty

import pytest
from kombu import Connection


@pytest.fixture
def connect(tmp_path):
    return lambda: Connection(transport="jobs.transport:Transport", transport_options={"folder": str(tmp_path)})


def send(connect, *bodies, queue="jobs"):
    with connect() as connection, connection.SimpleQueue(queue) as messages:
        for body in bodies:
            messages.put(body)


def drain(connect, queue="jobs"):
    bodies = []
    with connect() as connection, connection.SimpleQueue(queue, no_ack=True) as messages:
        while True:
            try:
                bodies.append(messages.get_nowait().payload)
            except Empty:
                return bodies


def test_messages_outlive_their_sender_and_arrive_once_in_order_on_their_own_queue(connect):
    send(connect, *range(20), {"name": "Émile"})
    send(connect, "other", queue="chores")
    assert (drain(connect), drain(connect)) == ([*range(20), {"name": "Émile"}], [])
    assert drain(connect, "chores") == ["other"]


def test_with_many_writers_and_readers_at_once_each_message_is_read_once(connect):
    with ThreadPoolExecutor(8) as pool:
        writers = [pool.submit(send, connect, *range(start, start + 40)) for start in range(0, 160, 40)]

        def read():
            bodies = []
            while not all(writer.done() for writer in writers):
                bodies += drain(connect)
            return bodies + drain(connect)

        readers = [pool.submit(read) for _ in range(4)]
    assert sorted(body for reader in readers for body in reader.result()) == list(range(160))


def test_a_message_cannot_be_read_while_it_is_half_written(connect, monkeypatch):
    def in_halves(path, text):
        write(path, text[: len(text) // 2])
        assert (drain(connect), path.exists()) == ([], True)
        write(path, text)

    write = Path.write_text
    monkeypatch.setattr(Path, "write_text", in_halves)
    send(connect, "whole")
    assert drain(connect) == ["whole"]


@pytest.mark.parametrize("left", [b"", b'{"body": "e', b"\0" * 64, b"\xff\xfe\xfd"])
def test_what_a_power_cut_left_is_cleared_away(connect, tmp_path, left):
    send(connect, "sound")
    (tmp_path / "jobs" / "0.json").write_bytes(left)
    assert (drain(connect), list((tmp_path / "jobs").iterdir())) == (["sound"], [])


def test_a_message_that_was_taken_and_not_acknowledged_goes_back(connect):
    send(connect, "again")
    with connect() as connection, connection.SimpleQueue("jobs") as messages:
        assert messages.get(timeout=30).payload == "again"
        assert drain(connect) == []
    assert drain(connect) == ["again"]


def test_a_queue_can_be_counted_and_purged(connect):
    send(connect, 1, 2, 3)
    with connect() as connection, connection.SimpleQueue("jobs") as messages:
        assert (messages.qsize(), messages.clear(), messages.qsize()) == (3, 3, 0)
