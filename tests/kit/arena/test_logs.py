from upcard_kit.arena import logs


def test_each_table_has_its_own_limit_of_log():
    log = logs.Log(20)
    log.start_game(tables=3)
    log.add(b"\x1e2\n" + b"x" * 30 + b"\x1e1\nshort")
    assert sorted(log.take_tables()) == [(1, "short"), (2, "x" * 20 + logs.CUT.decode())]
