"""The challenge's framework is not ours to ship, so these use a stand-in with its names and signatures."""

import re
import subprocess

import pytest

from tests.kit.arena.test_runtimes import first_game
from tests.kit.sources import zipped
from upcard_kit.arena.faults import EntryNeeded, FrameworkNeeded, PackageError
from upcard_kit.arena.installer import check_rules
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.packaging.packages import Upload, build
from upcard_kit.arena.trials import try_out
from upcard_kit.gin.rules import PRESETS

FRAMEWORK = {
    "Card.java": """
        public class Card {
            static final Card[] ALL = java.util.stream.IntStream.range(0, 52).mapToObj(Card::new).toArray(Card[]::new);
            final int id;
            Card(int id) { this.id = id; }
            public static Card getCard(int id) { return ALL[id]; }
            public int getId() { return id; }
            public String toString() { return "" + "A23456789TJQK".charAt(id % 13) + "CHSD".charAt(id / 13); }
        }""",
    "GinRummyUtil.java": "public class GinRummyUtil {}",
    "GinRummyPlayer.java": """
        import java.util.ArrayList;
        public interface GinRummyPlayer {
            void startGame(int me, int first, Card[] cards);
            boolean willDrawFaceUpCard(Card card);
            void reportDraw(int who, Card card);
            Card getDiscard();
            void reportDiscard(int who, Card card);
            ArrayList<ArrayList<Card>> getFinalMelds();
            void reportFinalMelds(int who, ArrayList<ArrayList<Card>> melds);
            void reportScores(int[] scores);
            void reportLayoff(int who, Card card, ArrayList<Card> meld);
            void reportFinalHand(int who, ArrayList<Card> hand);
        }""",
}
# It throws back what it draws, and prints a letter for each call: a capital where the call is about itself.
ENTRY = """
    import java.util.ArrayList;
    /* class Decoy implements GinRummyPlayer {} Ünïcödé */
    public class Teller implements GinRummyPlayer {
        int me; Card drawn;
        void say(int who, String letter) { System.out.print(who == me ? letter.toUpperCase() : letter); }
        public void startGame(int me, int first, Card[] cards) { this.me = me; say(-1, "<"); }
        public boolean willDrawFaceUpCard(Card card) { say(me, "w"); return card != Card.getCard(card.getId()); }
        public void reportDraw(int who, Card card) { say(who, "d"); if (who == me) drawn = card; }
        public Card getDiscard() { say(me, "g"); return drawn; }
        public void reportDiscard(int who, Card card) { say(who, "x"); }
        public ArrayList<ArrayList<Card>> getFinalMelds() { say(me, "f"); return null; }
        public void reportFinalMelds(int who, ArrayList<ArrayList<Card>> melds) { say(who, "m"); }
        public void reportLayoff(int who, Card card, ArrayList<Card> meld) { say(who, "l"); }
        public void reportFinalHand(int who, ArrayList<Card> hand) { say(hand.size() == 10 ? who : -1, "h"); }
        public void reportScores(int[] scores) { say(-1, ">"); }
    }"""
ONE_HAND = r"<W?(dx|W?DGXF)+(mFML*)?Hh>"


def framework(package="ginrummy", folder=""):
    line = f"package {package};" if package else ""
    return {f"{folder}{package}/{name}".lstrip("/"): line + text for name, text in FRAMEWORK.items()}


def log_of(bot):
    game = first_game(bot)
    assert game.forfeit is None
    return "".join(text for _, _, text in game.logs[0])


runs = pytest.mark.needs("sandbox", "java")


@runs
def test_a_project_runs_as_it_is_and_gets_every_call_in_order(contestant):
    reading = ENTRY.replace(
        "int me; Card drawn;", 'int me; Card drawn; long size = new java.io.File("weights.txt").length();'
    )
    reading = reading.replace('say(-1, "<");', 'say(-1, size == 3 ? "<" : "?"); new Helper();')
    files = {
        **framework(folder="repo/java/src/"),
        "repo/java/src/team/Misnamed.java": f"package team; import ginrummy.*; {reading}",
        "repo/java/src/team/Others.java": "package team; class Helper {}",
        "repo/java/src/team/Broken.java": "package team; class Broken { this does not compile }",
        "repo/java/weights.txt": "1 2",
        "repo/README.md": "",
    }
    log = log_of(contestant(zipped(files), "repo.zip"))
    assert re.fullmatch(f"({ONE_HAND})+", log), log
    assert "L" in log


@runs
@pytest.mark.parametrize(("head", "given"), [("", "ginrummy"), ("import ginrummy.*;", "")])
@pytest.mark.slow
def test_a_missing_framework_is_asked_for_and_moved_to_the_bots_package(contestant, head, given):
    with pytest.raises(FrameworkNeeded, match="tneller/gin-rummy-eaai"):
        contestant(head + ENTRY, "Teller.java")
    bot = contestant(head + ENTRY, "Teller.java", framework=Upload("fw.zip", zipped(framework(given))))
    assert log_of(bot).endswith("Hh>")


@runs
@pytest.mark.slow
def test_a_jar_of_classes_runs(contestant, tmp_path):
    for name, text in {**framework(""), "Teller.java": ENTRY}.items():
        (tmp_path / name).write_text(text)
    subprocess.run("javac -encoding utf8 *.java && jar cf entry.jar *.class", shell=True, cwd=tmp_path, check=True)
    trial = try_out(contestant((tmp_path / "entry.jar").read_bytes(), "entry.jar"), PRESETS["eaai"], Limits(), bool)
    assert trial.problem == ""
    assert trial.log[:1] == "<"


@runs
@pytest.mark.parametrize(
    ("jars", "cause"),
    [
        ({}, "imports org.big, which did not come with it"),
        ({"big.jar": "version https://git-lfs.github.com/spec/v1"}, "big.jar is a Git LFS pointer"),
    ],
)
@pytest.mark.slow
def test_sources_that_do_not_compile_name_the_library_that_they_lack_and_say_where(contestant, jars, cause):
    files = {**framework(""), "Teller.java": f"import org.big.Net; {ENTRY}", **jars}
    with pytest.raises(PackageError, match=f"(?s){cause}.*Teller.java:1: error: package org.big"):
        contestant(zipped(files), "entry.zip")


def test_it_asks_which_of_several_classes_plays():
    files = {
        **framework(""),
        "A.java": ENTRY,
        "B.java": "class Bolder extends Teller {} abstract class Base extends Teller {}",
    }
    with pytest.raises(EntryNeeded) as asked:
        build(Upload("entry.zip", zipped(files)))
    assert asked.value.choices == ["Bolder", "Teller"]
    assert build(Upload("entry.zip", zipped(files)), "Bolder").entry == "Bolder"


def test_an_entry_plays_no_other_rules():
    with pytest.raises(PackageError, match="only the eaai rules"):
        check_rules("eaai", PRESETS["oklahoma"])
