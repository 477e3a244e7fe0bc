"""One table of hands, typed in at every place that takes one."""

import pytest
from django.db import transaction

from games.models import Hand, Match
from league.results import writes
from tests.league.confirming import go_on, notes
from tests.league.factories import CANCELLED, knock, points
from upcard_kit.gin.cards import Card
from upcard_kit.gin.judging import INPUT_ERRORS
from upcard_kit.gin.notation import read_facts
from upcard_kit.gin.rules import PRESETS
from upcard_kit.gin.scoring import score_hand

KNOCK = {"knocker": 0, "knocker_deadwood": 4, "defender_deadwood": 20}
BIG_GIN = {"knocker": 0, "big_gin": True, "defender_deadwood": 20}
REFUSED = None
HANDS = [
    ("classic", KNOCK, knock(0, 4, 20)),
    ("classic", KNOCK | {"knocker": 1, "knocker_deadwood": 0, "defender_deadwood": 0}, knock(1, 0, 0)),
    ("classic", KNOCK | {"upcard": "5S"}, knock(0, 4, 20, upcard=Card("5S"))),
    ("classic", {"winner": 0, "points": 0}, points(0, 0)),
    ("classic", {"winner": 1, "points": 12}, points(1, 12)),
    ("classic", {"cancelled": True}, CANCELLED),
    ("modern", BIG_GIN, knock(0, 0, 20, big_gin=True)),
    ("modern", BIG_GIN | {"knocker_deadwood": 0}, knock(0, 0, 20, big_gin=True)),
    ("oklahoma", KNOCK | {"upcard": "5S"}, knock(0, 4, 20, upcard=Card("5S"))),
    ("oklahoma", KNOCK | {"upcard": "3S"}, REFUSED),
    ("oklahoma", KNOCK, REFUSED),
    ("classic", BIG_GIN | {"knocker_deadwood": 0}, REFUSED),
    ("modern", {"big_gin": True}, REFUSED),
    ("modern", {"big_gin": True, "winner": 0, "points": 51}, REFUSED),
    ("classic", KNOCK | {"knocker_deadwood": 11}, REFUSED),
    ("classic", KNOCK | {"defender_deadwood": 99}, REFUSED),
    ("classic", KNOCK | {"knocker": 2}, REFUSED),
    ("classic", KNOCK | {"winner": 0, "points": 16}, REFUSED),
    ("classic", {"knocker": 0, "defender_deadwood": 20}, REFUSED),
    ("classic", {"knocker_deadwood": 4, "defender_deadwood": 20}, REFUSED),
    ("classic", {"winner": 0}, REFUSED),
    ("classic", {"points": 12}, REFUSED),
]
JSON = {"content_type": "application/json"}


def pad(client, fixture, typed):
    return client.post(f"/matches/{fixture.match_id}/pad/", typed | {"key": "k", "position": 1})


def api(client, fixture, typed):
    return client.post(f"/api/v1/matches/{fixture.match_id}/hands/", typed | {"position": 1}, **JSON)


def admin(client, fixture, typed):
    return client.post("/admin/games/hand/add/", typed | {"fixture": fixture.pk})


def confirmed(page, **typed):
    return go_on(page, **typed) if notes(page) else page


def corrections(client, fixture, typed):
    address = f"/matches/{fixture.match_id}/corrections/hand/?hand={Hand.objects.get().pk}"
    return confirmed(client.post(address, typed), **typed)


def api_correction(client, fixture, typed):
    return client.put(f"/api/v1/matches/{fixture.match_id}/hands/{Hand.objects.get().pk}/", typed, **JSON)


def admin_correction(client, fixture, typed):
    return confirmed(client.post(f"/admin/games/hand/{Hand.objects.get().pk}/change/", typed | {"fixture": fixture.pk}))


@pytest.mark.parametrize("enter", [pad, api, admin, corrections, api_correction, admin_correction])
def test_every_place_stores_the_same_facts_or_refuses(enter, admin_client, fixture):
    before = [] if enter in (pad, api, admin) else [points(1, 1)]
    for facts in before:
        writes.record_hand(fixture, facts, by=None)
    for preset, typed, facts in HANDS:
        with transaction.atomic():
            Match.objects.update(rule_settings=PRESETS[preset].to_dict())
            assert enter(admin_client, fixture, typed).status_code < 500
            assert [hand.facts for hand in Hand.objects.all()] == (before if facts is REFUSED else [facts]), typed
            transaction.set_rollback(True)


@pytest.mark.parametrize(("preset", "typed", "facts"), HANDS)
def test_the_notation_agrees(preset, typed, facts):
    if facts is REFUSED:
        with pytest.raises(INPUT_ERRORS):
            score_hand(read_facts(typed), PRESETS[preset])
    else:
        assert read_facts(typed) == facts


def test_a_cancelled_hand_with_a_score_is_refused_and_not_emptied(admin_client, fixture):
    assert "A cancelled hand has no knocker" in pad(admin_client, fixture, KNOCK | {"cancelled": True}).text
    assert api(admin_client, fixture, KNOCK | {"cancelled": True}).status_code == 400


def test_the_examples_in_the_api_docs_are_judged(client, db):
    schema = client.get("/api/schema/?format=json").json()
    examples = schema["paths"]["/api/v1/judge/"]["post"]["requestBody"]["content"]["application/json"]["examples"]
    answers = [client.post("/api/v1/judge/", example["value"], **JSON).json() for example in examples.values()]
    assert (answers[0]["deadwood"], answers[1]["totals"]) == (4, [18, 0])
