import pytest

from bots.competitions import entries
from bots.models import Rung
from cardroom import bot_seat, play, ratings
from cardroom.models import BotGame, BotSeat, OpenBot, Table
from jobs import leases, queue
from jobs.models import Queue, Worker
from league.models import Event
from tests.bots.leagues import bot_league, ready, upload
from tests.cardroom.callers import Caller
from tests.kit.sources import source
from tests.league.factories import make_event
from tests.support.jobs import run_next_job

STEADY = "view.hand[0]"
FICKLE = "view.hand[os.urandom(1)[0] % 11]"


def uploaded(user, choice=STEADY, **options):
    code = source("print('thinking of it'); return False", "import os", f"def discard(self, view): return {choice}")
    version = ready(user, code=code, **options)
    assert version.ready, version.validation.problem
    return version


def play_two_hands(caller, monkeypatch, turns_a_worker):
    """The person moves while the worker waits. Now and then the worker gives the table up."""
    waits = []

    def wait(process, table):
        waits.append(table)
        while caller.table.turn == 0:
            caller.resign() if caller.table.hands.count() == 2 else caller.move()
        return len(waits) % turns_a_worker != 0

    monkeypatch.setattr(bot_seat._BotProcess, "_wait", wait)
    while not (table := caller.table).over:
        assert caller.move() if table.turn == 0 else run_next_job()
        assert not BotSeat.objects.get().error
    return table


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize("choice", [STEADY, FICKLE])
def test_a_bot_goes_on_under_a_new_worker_and_its_author_reads_its_log(ann, member, monkeypatch, choice, tmp_path):
    ann.open(rules="eaai", opponent=uploaded(member, choice).pk, house_rules={"target": 500})
    table = play_two_hands(ann, monkeypatch, turns_a_worker=5)
    assert (table.ending, table.bot_seat.fault) == ("resigned", "")
    assert ann.verified(tmp_path)
    ann.client.force_login(member)
    assert "thinking of" in ann.client.get(f"/tables/{table.key}/").text
    assert "thinking of" not in Caller().client.get(f"/tables/{table.key}/").text


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize(("choice", "rated"), [(STEADY, True), (FICKLE, False)])
def test_a_game_is_rated_only_if_a_restarted_bot_kept_its_memory(ann, member, monkeypatch, choice, rated):
    ann.open(opponent=uploaded(member, choice).pk)
    monkeypatch.setattr(bot_seat._BotProcess, "_wait", lambda process, table: False)
    for _ in range(3 if rated else 40):
        while ann.table.turn == 0:
            ann.move()
        run_next_job()
        if ann.look()["notices"]:
            break
    assert ("is not rated" in str(ann.resign()["notices"])) != rated
    assert member.bot_games.exists() == rated


def play_until_it_forgets(caller):
    while not caller.look()["notices"]:
        while caller.table.turn == 0:
            caller.move()
        run_next_job()
        assert not BotSeat.objects.running().exists()
    return caller.look()["notices"][0]


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize(("winner", "scores"), [(1, [0]), (0, []), (None, [])])
def test_waiting_until_a_bot_forgets_escapes_no_loss_and_earns_no_win(ann, member, monkeypatch, winner, scores):
    ann.open(opponent=uploaded(member, FICKLE).pk)
    monkeypatch.setattr(bot_seat, "QUIET_SECONDS", -1)
    assert "rated only if it wins" in play_until_it_forgets(ann)
    play.end(ann.table, Table.Ending.PLAYED, winner)
    assert list(member.bot_games.values_list("score", flat=True)) == scores


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize(
    ("prompt_seconds", "own_work", "loss_counts"), [(-1, False, True), (600, False, False), (600, True, True)]
)
def test_when_other_work_takes_the_worker_a_loss_counts_if_that_was_the_players_doing(
    ann, member, outsider, monkeypatch, settings, prompt_seconds, own_work, loss_counts
):
    ann.open(opponent=uploaded(member, FICKLE).pk)
    settings.UPCARD_BLOCK_SECONDS = 0
    upload(member if own_work else outsider, "Waiting")
    monkeypatch.setattr(queue, "claim_next", lambda: leases.claim(BotSeat.objects.for_worker(None)))
    monkeypatch.setattr(bot_seat, "PROMPT_SECONDS", prompt_seconds)
    play_until_it_forgets(ann)
    ann.resign()
    assert member.bot_games.exists() == loss_counts


@pytest.mark.needs("sandbox")
def test_a_bot_that_faults_forfeits(ann, member, monkeypatch):
    ann.open(opponent=uploaded(member, "view.hand[0] if view.rules.target == 100 else 1 / 0").pk, rules={"target": 99})
    table = play_two_hands(ann, monkeypatch, turns_a_worker=99)
    assert (table.ending, table.winner) == ("fault", 0)
    assert "ZeroDivisionError" in table.bot_seat.fault + str(table.bot_seat.log)


@pytest.mark.needs("sandbox")
def test_others_play_a_bot_within_its_owners_limit_and_are_told_when_workers_are_busy(member, guest, settings):
    version = uploaded(member, league=bot_league(public=True))
    assert guest.error_code("", opponent=version.pk) == "not_open"
    OpenBot.objects.create(bot=version.bot, tables=2)
    other = Caller()
    for caller in (guest, other):
        caller.open(opponent=version.pk)
        while caller.table.turn == 0:
            caller.move()
    assert guest.error_code("", opponent=version.pk) == "bot_busy"
    settings.UPCARD_MAX_BOT_TABLES = 2
    assert Caller(member).error_code("", opponent=version.pk) == "over_ceiling"
    assert "No worker" in other.look()["waiting"]
    Worker.objects.create(name="one", queues=Queue.Name.MATCHES, slots=1, runtimes=["python"])
    leases.claim(BotSeat.objects.for_worker(None))
    assert (guest.look()["waiting"], other.look()["waiting"][:25]) == (None, "All the workers are busy.")
    assert not other.look()["clocks"][0]["running"]


def test_games_against_bots_place_a_person_among_them(ann, member, client):
    for moves in (0, 1):
        ann.open(opponent="shark")
        for _ in range(moves):
            ann.move()
        ann.resign()
    assert list(member.bot_games.values_list("score", flat=True)) == [0]
    member.bot_games.all().delete()
    simple = entries.house_bots().get(name="simple").versions.get()
    BotGame.objects.bulk_create(BotGame(user=member, version=simple, score=game % 4 > 0) for game in range(400))
    arena = bot_league("simple")
    Rung.objects.create(
        event=make_event(arena, format="ladder"), player=arena.players.get(), version=simple,
        rank=1, rating=1200, margin=9, games=90, best_rank=1, worst_rank=1,
    )  # fmt: skip
    house, ladder = ratings.standings(member, Event.objects.all())
    three_to_one = 191
    assert (house.rating, ladder.rating) == pytest.approx((1385 + three_to_one, 1200 + three_to_one), abs=2)
    assert house.margin == pytest.approx(39, abs=1)
    names = [place.name for place in house.places]
    assert names.index("Shark") < names.index("You") < names.index("Patient")
    client.force_login(member)
    assert f"<strong>{house.rating:.0f}</strong>" in client.get("/play/").text
