"""The queue for SQLite's write lock. These tests have a file of their own, so they run with PostgreSQL too."""

import fcntl
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import IntegrityError
from django.db.utils import ConnectionHandler

from tests.support.site import wait_until
from upcard import environment


@pytest.fixture
def connect(tmp_path, monkeypatch, django_db_blocker):
    monkeypatch.setattr("core.sqlite.base.LONGEST_WAIT", 60)
    monkeypatch.delenv("DATABASE_URL", raising=False)
    connections = ConnectionHandler({"default": environment.database("DATABASE_URL", str(tmp_path / "db"))})
    with django_db_blocker.unblock():
        yield lambda: closing(connections.create_connection("default"))


@pytest.fixture
def first(connect):
    with connect() as connection, connection.cursor() as cursor:
        cursor.execute("CREATE TABLE writes (name TEXT UNIQUE)")
        yield cursor


def someone_is_in_line(tmp_path):
    with (tmp_path / "db-queue").open() as queue:
        try:
            fcntl.flock(queue, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@pytest.mark.parametrize("statements", [["{}"], ["BEGIN IMMEDIATE", "{}", "COMMIT"]], ids=["alone", "in a transaction"])
def test_a_writer_that_waits_goes_before_one_that_has_just_written(connect, first, tmp_path, statements):
    def write(cursor, name):
        for sql in statements:
            cursor.execute(sql.format(f"INSERT INTO writes VALUES ('{name}')"))

    def wait_and_write():
        with connect() as connection, connection.cursor() as cursor:
            write(cursor, "waited")

    first.execute("BEGIN IMMEDIATE")
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(wait_and_write)
        try:
            wait_until(lambda: someone_is_in_line(tmp_path))
            first.execute("INSERT INTO writes VALUES ('held the lock')")
        finally:
            first.execute("COMMIT")
        write(first, "came again")
        waiting.result()
    first.execute("SELECT name FROM writes ORDER BY rowid")
    assert first.fetchall() == [("held the lock",), ("waited",), ("came again",)]


def test_a_write_that_fails_leaves_the_queue(first, tmp_path):
    with pytest.raises(IntegrityError):
        first.execute("INSERT INTO writes VALUES ('twice'), ('twice')")
    assert not someone_is_in_line(tmp_path)


def test_a_writer_goes_ahead_if_the_first_in_line_never_moves(first, tmp_path, monkeypatch):
    monkeypatch.setattr("core.sqlite.base.LONGEST_WAIT", 0.05)
    with (tmp_path / "db-queue").open("w") as queue:
        fcntl.flock(queue, fcntl.LOCK_EX)
        first.execute("INSERT INTO writes VALUES ('out of turn')")
        assert first.rowcount == 1
        assert someone_is_in_line(tmp_path)
