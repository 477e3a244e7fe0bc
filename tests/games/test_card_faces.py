from xml.etree import ElementTree

import pytest
from django.template import Context, Template

from games.templatetags.card_faces import card_face, card_name
from upcard_kit.gin.cards import DECK, CardError


@pytest.mark.parametrize("small", [False, True])
def test_no_two_cards_differ_by_colour_alone(small):
    drawings = {
        "".join(ElementTree.tostring(part, "unicode") for part in ElementTree.fromstring(card_face(card, small)))
        for card in DECK
    }
    assert len(drawings) == 52


def test_a_number_card_has_that_many_pips_besides_its_corners():
    for card in DECK:
        if card.rank <= 10:
            assert card_face(card).count("<path") == card.rank + 2


def test_cards_are_named_for_screen_readers():
    page = Template("{% load card_faces %}{% card_fan cards %}{% card_back %}").render(
        Context({"cards": ["QH", "10♠"]})
    )
    assert 'aria-label="queen of hearts"' in page
    assert 'aria-label="10 of spades"' in page
    assert 'aria-label="a card, face down"' in page


def test_text_that_is_no_card_is_never_drawn():
    with pytest.raises(CardError):
        card_name("<b>")
