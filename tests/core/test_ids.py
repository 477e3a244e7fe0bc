import pytest

from core.ids import parse_id


@pytest.mark.parametrize("number", [0, 7, 10**18 - 1])
def test_digits_are_an_id(number):
    assert parse_id(str(number)) == number


@pytest.mark.parametrize("text", ["", "-1", " 7", "7\n", "1_0", "²", "٧", "9" * 19])
def test_nothing_else_is(text):
    assert parse_id(text) is None
