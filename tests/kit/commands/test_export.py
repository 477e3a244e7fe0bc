import csv
import hashlib
import json
import runpy
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest

from tests.kit.sources import source
from tests.support.commands import kit_command
from tests.support.site import CHECKOUT
from upcard_kit import Game, duel, read_decisions, read_hands
from upcard_kit.arena import transcripts
from upcard_kit.arena.transcripts import Dealer, TableGame
from upcard_kit.gin.packing import pack
from upcard_kit.gin.rules import PRESETS
from upcard_kit.gin.seeds import Seed
from upcard_kit.house import next_move
from upcard_kit.policy import ACTIONS
from upcard_kit.version import VERSION
from upcard_kit.workbench import exports

BOTS = ["house:simple", "house:patient"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(exports, "BATCH_ROWS", 100)


def play(*options, bots=BOTS, games=4):
    done = kit_command(
        "duel", *bots, "--games", games, "--seed=1", "--jobs=1", "--json", "--save=match.jsonl", *options
    )
    return json.loads(done.out)


def lines_of():
    return [json.loads(line) for line in Path("match.jsonl").read_text().splitlines()]


def save(lines, file="match.jsonl"):
    Path(file).write_text("".join(f"{json.dumps(line)}\n" for line in lines))


def table_of(file):
    """An export's columns, whatever its format."""
    if file.endswith(".npz"):
        return {name: array.tolist() for name, array in np.load(file).items()}
    if file.endswith(".parquet"):
        return pyarrow.parquet.read_table(file).to_pydict()
    with Path(file).open(newline="", encoding="utf-8") as text:
        names, *rows = csv.reader(text)
    columns = {name: [row[at] for row in rows] for at, name in enumerate(names)}
    for name, size in (("observation", 639), ("mask", 107)) if "mask_0" in names else ():
        columns[name] = np.array([columns.pop(f"{name}_{at}") for at in range(size)], np.float32).T
    return columns


@pytest.mark.parametrize("ending", ["csv", "npz", "parquet"])
def test_counting_winners_gives_what_the_duel_reported(ending):
    result = play(games=20)
    kit_command("export", "match.jsonl", "--hands", f"hands.{ending}")
    hands = table_of(f"hands.{ending}")
    games = Counter(dict(zip(hands["game"], hands["game_winner"], strict=True)).values())
    assert [hands["winner"].count(bot) for bot in BOTS] == np.sum(list(result["won_by"].values()), axis=0).tolist()
    assert [games[bot] for bot in BOTS] == result["wins"]
    assert len(hands["winner"]) == result["hands"]


@pytest.mark.parametrize("ending", ["csv", "npz", "parquet"])
def test_a_file_of_decisions_holds_what_the_reader_yields(ending):
    play(games=2)
    heading, *rest = lines_of()
    save([heading | {"bots": ["A name that is longer than any before", "Zoë"]}, *rest], "other.jsonl")
    kit_command("export", ".", "--decisions", f"decisions.{ending}")
    table, decisions = table_of(f"decisions.{ending}"), list(read_decisions("."))
    assert np.array_equal(table["observation"], [each.observation for each in decisions])
    assert np.array_equal(table["mask"], [each.mask for each in decisions])
    assert list(map(int, table["action"])) == [each.action for each in decisions]
    assert list(map(int, table["points"])) == [each.points for each in decisions]
    assert table["bot"] == [each.bot for each in decisions]
    assert not table.keys() & {"opponent_hand", "stock"}


def table_game(rules, **terms):
    """A game at a card table, and each view and move that was a choice."""
    game, hands, choices = Game(PRESETS[rules], "table", **terms), [], []
    while not game.over:
        hand = game.deal() if game.hand.over else game.hand
        move = next_move("simple", hand, game.points)
        if hand.phase != "stock" and move.do != "big_gin":
            choices.append((hand.to_move, game.view(hand.to_move), move, hand.cards(1 - hand.to_move)))
        game.play(move)
        hands += [pack(hand)] * hand.over
    return Dealer(game.rules, game.seed, **terms), TableGame(game, hands), choices


@pytest.mark.parametrize(
    ("rules", "terms"), [("modern", {}), ("eaai", {"hollywood": True}), ("classic", {"hand_limit": 9})]
)
def test_each_decision_has_the_view_that_its_player_had(rules, terms):
    dealer, game, choices = table_game(rules, **terms)
    save(transcripts.table_lines(["Ann", "Bob"], dealer, [game]))
    decisions = list(read_decisions("match.jsonl", hidden=True))
    assert [(each.seat, each.view, ACTIONS[each.action], each.opponent_hand) for each in decisions] == choices
    assert all(each.mask[each.action] for each in decisions)
    assert all((each.points > 0) == (each.winner == each.bot) for each in decisions)


def test_hidden_cards_come_only_when_asked_for():
    play(games=2)
    kit_command("export", "match.jsonl", "--decisions=all.csv", "--hidden")
    table, deal, plain = table_of("all.csv"), lines_of()[1], next(read_decisions("match.jsonl"))
    assert table["stock"][0].split() == deal["stock"]
    assert set(table["opponent_hand"][0].split()) == set(deal["second_hand"])
    assert plain.stock is None
    assert plain.opponent_hand is None


def test_a_void_table_in_format_4_has_hands_but_no_game_winner():
    dealer, game, _ = table_game("classic")
    unplayed = TableGame(dealer.begin(2), [], stated=(1, (0, 100)))
    save(transcripts.table_lines(["Ann", "Bob"], dealer, [game, unplayed], void=True))
    assert lines_of()[0]["upcard_match"] == 4
    assert [hand.game_winner for hand in read_hands("match.jsonl")] == [None] * len(game.hands)


@pytest.mark.parametrize("options", [[], ["--independent-deals"]], ids=["format 1", "format 2"])
def test_a_heading_from_an_earlier_release_reads(options):
    result = play(*options)
    heading, *rest = lines_of()
    del heading["kit_version"], heading["bot_hashes"]
    save([heading, *rest])
    assert len(list(read_hands("match.jsonl"))) == result["hands"]
    assert kit_command("verify", "match.jsonl").status == 0


def test_a_heading_names_the_kit_and_each_bots_file():
    Path("mine.py").write_text(source())
    play("--in-process", bots=["mine.py", "house:simple"], games=2)
    heading = lines_of()[0]
    assert heading["kit_version"] == VERSION
    assert heading["bot_hashes"] == [hashlib.sha256(source().encode()).hexdigest(), None]
    assert heading["upcard_match"] == 1


@pytest.mark.parametrize("ending", ["csv", "npz", "parquet"])
def test_a_match_with_no_hands_gives_an_empty_table(ending):
    save([transcripts.heading(BOTS, PRESETS["classic"], Seed.from_text("a"), 0)])
    assert kit_command("export", "match.jsonl", "--decisions", f"none.{ending}").status == 0
    assert table_of(f"none.{ending}")["action"] == []


def test_a_name_stays_text_in_a_spreadsheet():
    play(games=2)
    heading, *rest = lines_of()
    save([heading | {"bots": ["=1+1", 'Zoë, "the\nbold"']}, *rest])
    kit_command("export", "match.jsonl", "--decisions=all.csv")
    assert set(table_of("all.csv")["bot"]) == {"'=1+1", 'Zoë, "the\nbold"'}


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: lines[:-1], "cut off: it has 3 whole games of 4"),
        (lambda lines: [line for line in lines if line.get("game") != 2], "Game 2 should come next"),
        (lambda lines: [*lines[:-2], lines[-1]], "not those that were played"),
        (lambda lines: lines * 2, "A second match begins here"),
        (lambda lines: lines[1:], "Line 1: This is not a match file"),
        (lambda lines: [], "empty"),
    ],
)
def test_a_damaged_match_is_named_and_an_earlier_export_is_kept(damage, cause):
    play()
    save(damage(lines_of()))
    Path("hands.csv").write_text("earlier")
    done = kit_command("export", "match.jsonl", "--hands=hands.csv")
    assert done.status == 2
    assert "match.jsonl: " in done.err
    assert cause in done.err
    assert Path("hands.csv").read_text() == "earlier"
    assert sorted(path.name for path in Path().iterdir()) == ["hands.csv", "match.jsonl"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "Say what to write"),
        (["--hands=hands.xlsx"], "must end in one of .csv, .npz, .parquet"),
        (["--hands=a.csv", "--decisions=./a.csv"], "a file of its own"),
        (["--hands=absent/a.csv"], "no folder absent"),
        (["--hands=a.csv"], "absent.jsonl: No such file"),
    ],
)
def test_a_mistake_is_explained(options, cause):
    assert cause in kit_command("export", "absent.jsonl", *options).err


def test_parquet_names_its_missing_library(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "pip install pyarrow" in kit_command("export", "match.jsonl", "--hands=a.parquet").err


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
@pytest.mark.parametrize("ending", ["csv", "npz", "parquet"])
def test_memory_does_not_grow_with_the_decisions(ending):
    def peak_kb(games):
        play(games=games)
        code = "from upcard_kit.cli import main; main(); print(open('/proc/self/status').read().split('VmHWM:')[1])"
        command = [sys.executable, "-c", code, "export", "match.jsonl", f"--decisions=all.{ending}"]
        return int(subprocess.check_output(command, text=True).splitlines()[1].split()[0])

    # The further observations alone would take over 100 MB.
    assert peak_kb(250) - peak_kb(50) < 25_000


@pytest.mark.slow
def test_the_example_learns_from_the_shark_and_beats_simple(monkeypatch):
    play("--independent-deals", "--luck=never", bots=["house:shark"] * 2, games=20)
    monkeypatch.setattr(sys, "argv", ["imitate.py", "match.jsonl"])
    runpy.run_path(str(CHECKOUT / "kit/examples/imitate.py"), run_name="__main__")
    assert duel("pupil", "house:simple", games=150, seed="fresh").win_rate.low > 0.5
