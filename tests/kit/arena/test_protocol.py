from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from upcard_kit.arena import protocol
from upcard_kit.arena.faults import BotFault


@settings(max_examples=300, derandomize=True, database=None)
@given(
    st.binary(max_size=40)
    | st.from_regex(
        r'\{"do":("knock"|\[\]|"x"),"card":("AS"|1|\{\}),"melds":\[\[?("AS"|1)?\]?\]\}', fullmatch=True
    ).map(str.encode)
)
@example(b"[" * 4000)
@example(b"9" * 4400)
def test_any_reply_is_a_move_or_the_bots_fault(line):
    with suppress(BotFault):
        assert protocol.read_answer(line).do


def test_a_well_formed_reply_is_read_as_its_move():
    assert str(protocol.read_answer(b'{"do":"knock","card":"AS"}')) == "knock AS"


@pytest.mark.parametrize(("line", "cause"), [(b"[]", "not a JSON object"), (b'{"do":"knock"}', "not a move")])
def test_a_malformed_reply_is_a_fault_that_names_its_cause(line, cause):
    with pytest.raises(BotFault, match=cause):
        protocol.read_answer(line)
