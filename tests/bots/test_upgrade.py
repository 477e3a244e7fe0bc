"""What `migrate` does for bots that were stored under earlier releases.

The module's database is made once: it is taken back to the older tables, filled, and migrated.
"""

import hashlib
import json
import pickle

import pytest
from django.contrib.contenttypes.models import ContentType
from django.core import mail
from django.core.management import call_command
from django.test import override_settings

from accounts.models import User
from backups import schema
from bots.jobs import package_cache
from bots.models import Student, Version
from tests.bots.leagues import ready
from tests.kit.arena.test_entry_points import BASE, IMPROVED
from tests.kit.sources import source
from upcard_kit import Card
from upcard_kit.arena.installer import install
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.packaging.archives import write_zip
from upcard_kit.arena.trials import try_out
from upcard_kit.gin.rules import PRESETS

pytestmark = [pytest.mark.slow, pytest.mark.django_db]

OLD_IMPORTS = """
import games.gin.melds, games.gin.cards, bots.kit, bots.house.simple, upcard_kit, upcard_kit.house.simple
from games.gin import cards, scoring
from games.gin.hand import Hand
from bots.house import house_bot
from bots.kit.search import deal_unseen
assert Hand is bots.kit.Hand is upcard_kit.Hand and games.gin.cards.Card is upcard_kit.Card
assert house_bot("simple") is bots.house.simple.Simple is upcard_kit.house.simple.Simple
assert games.gin.melds.least_deadwood(cards.mask_of(cards.parse_cards("AS 2S 3S KD"))) == 10
"""
RENAMED = """
from bots.kit.loading import load
from games.gin.scoring import Line
from bots.house.shark import reading
from upcard_kit.house.orca.outlook import worth_a_look
from bots.house.orca.networks import Network, trained
import bots.house.orca.believing, upcard_kit.house.orca.reading, upcard_kit.house.orca.shapes, upcard_kit.gin.drawing
assert isinstance(trained("judge"), Network)
"""
OLD_BOT = source().replace("upcard_kit", "bots.kit")
UNPICKLES = "import pickle, upcard_kit\nassert pickle.load(open('ace', 'rb')) is upcard_kit.Card('AS')"

# The first file of each is its entry.
FROM_EITHER_RELEASE = {
    "one file": {"bot.py": OLD_BOT},
    "every old name": {"bot.py": OLD_BOT + OLD_IMPORTS},
    "renamed modules": {"bot.py": OLD_BOT + RENAMED},
    "during play": {"bot.py": source("from games.gin.cards import Card")},
    "a house bot's subclass": {"bot.py": "from bots.house.simple import Simple\nclass Mine(Simple): pass"},
    "a pickle": {
        "bot.py": source(top=UNPICKLES),
        "ace": pickle.dumps(Card("AS"), 0).replace(b"upcard_kit.gin", b"games.gin"),
    },
    "called bots.py": {"bots.py": OLD_BOT + OLD_IMPORTS},
    "called games.py": {"games.py": OLD_BOT + OLD_IMPORTS},
    "in a folder called bots": {"bots/mine.py": OLD_BOT, "bots/__init__.py": "", "games/notes.txt": ""},
}
FROM_472C146 = FROM_EITHER_RELEASE | {
    "beside a bots.py that never ran": {"bot.py": OLD_BOT, "bots.py": "raise SystemExit"},
    "beside its copy of the kit": {"bot.py": OLD_BOT, "bots/kit/__init__.py": "class Bot: pass"},
}
FROM_8D86EE3 = FROM_EITHER_RELEASE | {
    "with its own packages": {
        "bot.py": source(top="from games.gin import OWN\nfrom bots.kit import ALSO\nimport bots\nbots.OWN"),
        "games/gin/__init__.py": "OWN = 1",
        "bots/__init__.py": "OWN = 1",
        "bots/kit.py": "ALSO = 1",
    },
    "with its own modules beside the old names": {
        "bot.py": OLD_BOT + OLD_IMPORTS + "from bots import OWN\nfrom games.mine import ALSO",
        "bots.py": "OWN = 1",
        "games/mine.py": "ALSO = 1",
    },
    "imported by its helper": {"bots.py": OLD_BOT + "import helper", "helper.py": "from bots import Mine"},
}
# What the upgrade says that each plays, and what it says that the author may have meant.
CHOICES = {
    "a subclass": ({"base.py": BASE, "bot.py": IMPROVED}, "class Base in base.py", "class Improved in bot.py"),
    "in any file": ({"base.py": BASE, "new.py": IMPROVED}, "class Base in base.py", "class Improved in new.py"),
    "a library": ({"libx.so.1": "\x7fELF", "mine.py": BASE}, "libx.so.1", "class Base in mine.py"),
    "asked": ({"base.py": BASE, "new.py": BASE}, "class Base in base.py", None),
    "insisted": ({"base.py": BASE, "bot.py": BASE}, "class Base in base.py", None),
    "right": ({"bot.py": BASE, "base.py": BASE}, "class Base in bot.py", None),
}
STUDENTS = {
    ("Cy Young, Team 3", "cy@example.edu 20261235"): ("Cy Young", "20261235", "cy@example.edu", "Team 3"),
    ("Di Park team 3", "7 di@example.edu d@example.org"): ("Di Park", "7 d@example.org", "di@example.edu", "Team 3"),
    ("Smith, John", "room 4, @js"): ("Smith, John", "room 4, @js", "", ""),
}


def package(files):
    comment = json.dumps({"format": 1, "runtime": "python", "entry": next(iter(files))}).encode()
    contents = {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}
    return write_zip(sorted(contents.items()), comment)


def store_old_versions():
    models = {model._meta.label: model._base_manager for model in schema.models_at(schema.applied())}
    author = models["accounts.User"].create(username="author", email="author@example.org")

    def store(name, files, **fields):
        data = package(files)
        file, _ = models["bots.BotFile"].get_or_create(owner=author, sha256=hashlib.sha256(data).hexdigest(), data=data)
        bot, _ = models["bots.Bot"].get_or_create(owner=author, name=name[:40])
        fields |= {"runtime": "python", "entry": next(iter(files)), "status": "ready", "sha256": "of the upload"}
        version = bot.versions.create(number=bot.versions.count() + 1, file=file, **fields)
        models["bots.Validation"].create(version=version, done=True, log="Its own words.")

    for name, files in FROM_472C146.items():
        store(f"1 {name}", files)
    for name, files in FROM_8D86EE3.items():
        store(f"2 {name}", files, plays="class Mine")
    for name, (files, *_) in CHOICES.items():
        store(name, files)
    contest = models["league.League"].create(name="CS", slug="cs", kind="bots")
    for code, (name, reference) in enumerate(STUDENTS):
        models["bots.Student"].create(league=contest, name=name, reference=reference, code=code)
    store("a subclass", CHOICES["a subclass"][0])
    store("told", CHOICES["a subclass"][0], plays="class Base in base.py", passed_over="class Improved in bot.py")


@pytest.fixture(scope="module", autouse=True)
def mails(django_db_setup, django_db_blocker):
    """Upgrade the site, and give the mail that this sent."""
    with django_db_blocker.unblock(), override_settings(UPCARD_SENDS_MAIL=True):
        call_command("migrate", "bots", "0011", verbosity=0)
        store_old_versions()
        mail.outbox = []
        call_command("migrate", verbosity=0)
        call_command("migrate", verbosity=0)
    yield list(mail.outbox)
    with django_db_blocker.unblock():
        call_command("flush", interactive=False)
    ContentType.objects.clear_cache()


@pytest.fixture
def author(client):
    client.force_login(user := User.objects.get(username="author"))
    return user


def stored(name):
    return Version.objects.get(bot__name=name[:40], number=1)


def problem(version):
    return try_out(package_cache.contestant(version, bool), PRESETS["classic"], Limits(), bool).problem


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize("name", [*(f"1 {name}" for name in FROM_472C146), *(f"2 {name}" for name in FROM_8D86EE3)])
def test_a_stored_bot_plays_on(name):
    assert problem(stored(name)) == ""


def test_it_plays_on_a_site_that_trusts_its_bots(settings):
    settings.UPCARD_TRUST_BOTS = True
    assert problem(stored("2 every old name")) == ""


@pytest.mark.needs("sandbox")
def test_it_plays_from_a_copy_that_a_worker_unpacked_before_the_upgrade(settings, tmp_path):
    settings.UPCARD_DATA, data = tmp_path, package(FROM_472C146["every old name"])
    old_copy = install(data, package_cache.folder() / hashlib.sha256(data).hexdigest(), sandboxed=True).folder
    assert problem(stored("1 every old name")) == ""
    assert list(package_cache.folder().iterdir()) == [old_copy]


def test_its_author_downloads_what_was_stored(client, author):
    version = stored("1 one file")
    assert client.get(f"{version.get_absolute_url()}source/").getvalue() == package(FROM_472C146["one file"])
    assert version.sha256 == "of the upload"


@pytest.mark.needs("sandbox")
def test_the_same_file_as_a_new_upload_is_told_the_new_import(author):
    version = ready(author, "New", OLD_BOT)
    assert version.file == stored("1 one file").file
    assert "Import upcard_kit in place of bots.kit" in version.validation.problem


@pytest.mark.parametrize("name", CHOICES)
def test_a_versions_page_says_what_plays_and_what_its_author_may_have_meant(client, author, name):
    _, plays, meant = CHOICES[name]
    page = client.get(stored(name).get_absolute_url()).text
    assert f"It plays {plays}." in page
    assert (f"without asking you. If you meant {meant}," in page) if meant else ("without asking" not in page)
    assert "Its own words." in page


def test_a_warning_that_was_already_on_the_page_stays_there(client, author):
    assert "If you meant class Improved in bot.py" in client.get(stored("told").get_absolute_url()).text


def test_an_author_is_mailed_once_for_each_bot_and_not_again_for_one_already_told(mails):
    wrong = ["a library v1", "a subclass v2", "in any file v1"]
    assert sorted(each.subject for each in mails) == [f"{name} may be playing the wrong code" for name in wrong]
    assert {tuple(each.to) for each in mails} == {("author@example.org",)}


def test_the_mail_leads_to_the_versions_page(mails):
    [message] = [each for each in mails if each.subject.startswith("a library")]
    assert "If you meant class Base in mine.py" in message.body
    assert message.body.endswith(f"{stored('a library').get_absolute_url()}\n")


def test_a_students_number_address_and_team_are_taken_apart():
    assert list(Student.objects.values_list("name", "number", "email", "team")) == list(STUDENTS.values())
