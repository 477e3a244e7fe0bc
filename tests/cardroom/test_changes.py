import asyncio

from cardroom import play, seating, streams
from upcard_kit.gin.rules import Rules


def test_under_strain_a_player_is_told_while_a_spectator_waits(transactional_db, monkeypatch):
    table = seating.join(seating.open_table(seating.Sitter(None, "host"), Rules()), seating.Sitter(None, "friend"))
    play.move(moved := play.reread(table), table.turn, table.moment, table.game.hand.legal_moves()[0])
    monkeypatch.setattr(streams._Lookout, "strain", 0)
    monkeypatch.setattr(streams, "SPECTATORS_WAIT", 10**6)

    async def news(seated):
        stream = streams._follow(b"", table, streams.Audience(lambda now: str(now.moment), seated, seated))
        await anext(stream)
        return await anext(stream)

    async def who_is_told(quick_look):
        monkeypatch.setattr(streams, "QUICK_LOOK", quick_look)
        monkeypatch.setattr(streams, "SLOW_LOOK", quick_look + 1)
        spectator, player = (asyncio.create_task(news(seated)) for seated in (False, True))
        assert await player == b"data: %d\n\n" % moved.moment
        await asyncio.wait([spectator], timeout=30 if quick_look > 0 else 0.3)
        return spectator.done()

    assert [asyncio.run(who_is_told(quick_look)) for quick_look in (60, -1)] == [True, False]
