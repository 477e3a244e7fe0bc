"""What the reviews tell people and authors."""

import re
from html import unescape
from itertools import pairwise

import pytest
from django.test import Client

from bots.competitions import duels
from bots.models import Duel
from cardroom import play, seating
from games.models import Match
from reviews import access, decisions, records
from reviews.models import Review
from tests.bots.leagues import ready
from tests.cardroom.callers import table_from_a_session
from tests.reviews import games
from tests.reviews.games import SHORT, against_simple, house, online, play_out, reviewed
from upcard_kit.gin.game import Game
from upcard_kit.gin.rules import PRESETS
from upcard_kit.house import next_move
from upcard_kit.review.decisions import MISTAKE


def worst_of(table):
    [game] = access.Subject(table).games([1])
    return decisions.costliest(decisions.mistakes(game, 0), 1)[0]


def test_the_replay_marks_a_planted_blunder_and_no_close_call(ann, lost):
    page = reviewed(ann, f"/reviews/{lost.key}/")
    worst, (careless, simple) = worst_of(lost), page.context["figures"]
    assert careless.costs["discard"] > 2 * simple.costs["discard"]
    assert f'href="{worst.url}"' in page.text
    replay = unescape(ann.get(worst.url).text)
    assert f"Better was {worst.better}." in replay
    assert "was part of a meld" in replay
    costs = [each.decision.cost for each in decisions.decisions(worst.game) if each.hand == worst.hand]
    assert any(0 < cost < MISTAKE for cost in costs)
    assert len(re.findall(r">(?:mistake|blunder) −", replay)) == sum(cost >= MISTAKE for cost in costs)
    assert "Better was" not in ann.get(f"{worst.url}&view=1").text


def test_the_chart_ends_at_the_result_and_each_point_leads_to_its_move(ann, lost):
    chart = reviewed(ann, f"/reviews/{lost.key}/").context["chart"]
    assert (lost.winner, chart.points[-1].y) == (1, chart.bottom)
    assert all(chart.left < point.x < chart.right and chart.top <= point.y <= chart.bottom for point in chart.points)
    for point in (chart.points[0], chart.mistakes[0], chart.points[-1]):
        replay = ann.get(point.url).context
        assert (replay["number"], replay["step"]) == (point.hand, point.step.number)


def test_a_very_long_game_is_reviewed_in_part(ann, fixture, monkeypatch):
    monkeypatch.setattr("reviews.hands.MOST_HANDS", 2)
    play_out(online(fixture, length_kind="hands", length_count=3))
    assert "first 2 hands" in reviewed(ann, f"/reviews/{fixture.match_id}/").text


def test_a_game_that_began_before_its_table_is_reviewed_at_its_score(ann, member):
    game = Game(SHORT.changed({"target": 100}), "a")
    while not game.hand.over:
        game.play(next_move("simple", game.hand))
    game.deal()
    score, table = game.points, table_from_a_session(member, house("simple"), game)
    play.resign(play_out(table, until=lambda table: table.last_hand), 0)
    [hand] = reviewed(ann, f"/reviews/{table.key}/").context["game"].hands
    assert (hand.hand.number, hand.hand.scores) == (2, score)


def test_a_persons_page_has_their_own_side_of_their_own_games(ann, fixture, lost, outsider):
    play_out(online(fixture))
    play_out(against_simple(outsider))
    mine = reviewed(ann, "/play/accuracy/")
    assert (Review.objects.count(), len(mine.context["chart"].points), mine.context["kind"]) == (2, 2, "discard")
    assert "is <strong>choosing a discard</strong>" in mine.text
    home, away = (Client().get(f"/players/{each.pk}/accuracy/").context["record"] for each in fixture.players)
    assert [home.figures, away.figures] == home.sides[0].game.figures
    assert f"{home.figures.accuracy:.0%}" in Client().get(fixture.home.get_absolute_url()).text
    assert not Client().get("/play/accuracy/").context["record"].sides

    positions = mine.context["positions"]
    assert {each.player for each in positions} <= {"Ann", "member"}
    for position, following in pairwise(positions[:3]):
        do, card, _ = position.decision.best
        assert ann.get(position.retry_url, {"of": "me", "do": do, "card": card}).context["next"].url == following.url


def test_a_position_is_retried_as_its_player_saw_it(ann, lost):
    reviewed(ann, f"/reviews/{lost.key}/")
    worst = worst_of(lost)
    asked = ann.get(worst.retry_url).text
    assert set(re.findall(r'data-card="(\w\w)"', asked)) == {card.text for card in worst.step.view.hand}
    assert worst.better not in asked

    def answer(do, card=""):
        return ann.get(worst.retry_url, {"do": do, **({"card": card} if card else {})}).text

    assert f"costs {worst.decision.cost:.1%}" in answer(*worst.decision.played[:2])
    assert "is the best move" in answer(*worst.decision.best[:2])
    assert "Tap a card in your hand first" in answer("discard")
    for refused in (("draw",), ("discard", worst.step.view.unseen[0]), ("discard", "ZZ"), ("big_gin",), ("x",)):
        assert 'role="alert"' in answer(*refused)
    assert ann.get(f"/reviews/{lost.key}/1/1/999/").status_code == 404


def test_a_retry_says_that_the_card_just_taken_cannot_go(ann, lost):
    reviewed(ann, f"/reviews/{lost.key}/")
    after_taking = {bool(each.step.view.taken): each for each in decisions.decisions(worst_of(lost).game)}
    assert "that you have just taken" in ann.get(after_taking[True].retry_url).text
    assert "that you have just taken" not in ann.get(after_taking[False].retry_url).text


def test_every_kind_of_decision_can_be_retried(ann, lost):
    reviewed(ann, f"/reviews/{lost.key}/")
    for moment in {each.decision.played.do: each for each in decisions.decisions(worst_of(lost).game)}.values():
        do, card, _ = moment.decision.played
        tried = ann.get(moment.retry_url, {"do": do, **({"card": card} if card else {})}).context["tried"]
        assert tried.decision.cost == pytest.approx(moment.decision.cost, abs=1e-5)


def hint(client, table, **headers):
    return client.get(f"/tables/{table.key}/hint/", headers={"Upcard-Part": "hint", **headers})


def test_a_hint_is_a_legal_move_for_the_player_of_an_unrated_game_against_a_house_bot(ann, member):
    ann.post("/play/", {"bot": "simple", "preset": "classic", "practice": "on"})
    table = member.seats.get().table
    for _ in range(3):
        legal = {decisions.in_words(move, table.game.view(0)) for move in table.game.hand.legal_moves()}
        assert re.match(r"Try (.*?)\.", hint(ann, table).text)[1] in legal
        play.play(table, [next_move("simple", table.game.hand)])
    assert "Try " in ann.get(f"/tables/{table.key}/hint/", follow=True).text
    assert hint(Client(), table).status_code == 403
    assert hint(ann, play.resign(table, 0)).text == "The game is over."
    guests = against_simple(rules=PRESETS["classic"])
    assert hint(Client(), guests, **{"Upcard-Seat": "secret"}).status_code == 200


def test_no_hint_reaches_a_rated_a_leagues_or_a_friends_game(ann, member, fixture):
    friends = seating.join(seating.open_table(seating.Sitter(member), SHORT, practice=True), seating.Sitter(None, "k"))
    for table in (against_simple(member, PRESETS["classic"]), friends, online(fixture)):
        assert hint(ann, table).status_code == 403
        assert "hint" not in ann.get(table.get_absolute_url()).text


BREAKS_MELDS = """\
from upcard_kit import Bot, deadwood

class MyBot(Bot):
    def take_discard(self, view):
        return False

    def discard(self, view):
        return max(view.hand, key=lambda card: deadwood([each for each in view.hand if each != card]))
"""


@pytest.mark.needs("sandbox")
def test_the_report_on_a_versions_losses_is_bounded_and_its_tests_fail_for_it(ann, member, monkeypatch):
    monkeypatch.setattr(records, "LOSSES_AT_ONCE", 2)
    monkeypatch.setattr(records, "MOST_LOSSES", 3)
    version = ready(member, code=BREAKS_MELDS)
    address = f"{version.get_absolute_url()}losses/"
    for sides in ((version, house("simple")), (house("simple"), version)):
        duels.challenge(member, *sides, "classic", 2)
    Match.objects.update(rule_settings=SHORT.to_dict())
    assert "It has lost no game" in ann.get(address).text
    games.work()

    ann.post(address, {"more": ""})
    assert sorted(Review.objects.values_list("match", "game")) == sorted((duel.pk, 1) for duel in Duel.objects.all())
    ann.post(address, {"more": ""})
    games.work()
    report = ann.get(address).context
    assert (Review.objects.count(), report["record"].figures.games, report["more"]) == (4, 3, 0)
    assert report["record"].figures.costliest[0][0] == "discard"
    assert {each.player for each in report["positions"]} == {"Mine v1"}
    costs = [each.decision.cost for each in report["positions"]]
    assert (costs, costs[0]) == (sorted(costs, reverse=True), pytest.approx(report["record"].figures.worst))

    pasted = {}
    exec(report["positions"][0].test.replace("from mine import MyBot", BREAKS_MELDS + "#"), pasted)
    [test] = [value for name, value in pasted.items() if name.startswith("test_")]
    with pytest.raises(AssertionError):
        test()
