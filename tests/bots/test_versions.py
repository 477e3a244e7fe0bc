import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models import User
from bots import versions
from bots.models import Version
from tests.bots.leagues import upload
from tests.kit.arena.test_entry_points import BASE, IMPROVED
from tests.kit.sources import source, zipped
from upcard_kit.arena.packaging.packages import Upload

pytestmark = pytest.mark.django_db

FOLDER = Upload("mine.zip", zipped({"base.py": BASE, "bot.py": IMPROVED}))


def test_the_page_and_the_api_name_the_class_to_its_author_until_it_is_retired(client, member, organiser):
    client.force_login(member)
    answer = client.post("/api/v1/versions/", {"name": "mine", "file": SimpleUploadedFile(*FOLDER)}).json()
    assert answer["plays"] == "class Improved in bot.py"
    version = Version.objects.get()
    assert "class Improved in bot.py" in client.get(version.get_absolute_url()).text
    client.force_login(organiser)
    for address in (version.get_absolute_url(), f"/api/v1/versions/{version.pk}/"):
        assert "Improved" not in client.get(address).text
    versions.retire(version.bot)
    assert Version.objects.get().plays == ""


def test_a_name_typed_another_way_is_the_same_bot_and_the_same_owner(client):
    author = User.objects.create(username="Émile")
    first = upload(author, "Café")
    assert upload(author, "ＣＡＦＥ\u0301", source("'newer'")).bot == first.bot
    with pytest.raises(ValidationError, match="does not begin"):
        upload(author, "ｈouse：shark")

    client.force_login(author)
    found = [client.get("/api/v1/bots/", {"owner": name}).json()["results"] for name in ("éMILE", "Emile")]
    assert [[bot["name"] for bot in bots] for bots in found] == [["Café"], []]
