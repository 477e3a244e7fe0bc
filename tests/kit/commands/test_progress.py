import pytest

from upcard_kit.commands import progress


@pytest.fixture
def printed(monkeypatch, capsys):
    """What is printed by a job of eight games that ends one every three seconds."""

    def run(note="", **options):
        now = 0
        monkeypatch.setattr(progress, "monotonic", lambda: now)
        show = progress.as_lines(8, "games", **options)
        for done in range(1, 9):
            now += 3
            show(done, note)
        return capsys.readouterr().err.splitlines()

    return run


def test_a_line_is_printed_at_once_and_then_every_few_seconds(printed):
    assert printed("1 to 0") == [f"{done} of 8 games: 1 to 0" for done in (1, 3, 5, 7)]


def test_a_delay_holds_back_the_first_line_and_the_end_has_none(printed):
    assert printed(delay=5) == [f"{done} of 8 games" for done in (2, 4, 6)]
