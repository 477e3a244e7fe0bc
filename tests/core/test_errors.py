from django.db import OperationalError

from core.ratelimit import RateLimit


def test_an_absent_database_is_logged_once_and_without_the_players_link(client, db, monkeypatch, caplog):
    """This relies on `log_response`, which Django does not document."""

    def fail(*args):
        raise OperationalError

    monkeypatch.setattr(RateLimit, "check", fail)
    response = client.get("/p/SECRETCODE/")
    assert response.status_code == 503
    assert response["Retry-After"] == "5"
    assert caplog.messages == ["database.unavailable"]
