"""Bots' and authors' names compare as all others do."""

import pytest
from django.core.exceptions import ValidationError

from accounts.models import User
from tests.bots.leagues import upload
from tests.kit.sources import source

pytestmark = pytest.mark.django_db


def test_a_name_typed_another_way_is_the_same_bot_and_the_same_owner(client):
    author = User.objects.create(username="Émile")
    first = upload(author, "Café")
    assert upload(author, "ＣＡＦＥ\u0301", source("'newer'")).bot == first.bot
    with pytest.raises(ValidationError, match="does not begin"):
        upload(author, "ｈouse：shark")

    client.force_login(author)
    found = [client.get("/api/v1/bots/", {"owner": name}).json()["results"] for name in ("éMILE", "Emile")]
    assert [[bot["name"] for bot in bots] for bots in found] == [["Café"], []]
