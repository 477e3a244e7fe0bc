import re
import tomllib
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import get_resolver

from bots.competitions import tournaments
from bots.jobs import scheduler
from bots.models import Rung
from jobs import queue
from tests.bots.leagues import bot_league
from tests.support.site import CHECKOUT
from upcard import manual

pytestmark = pytest.mark.django_db


def link(page, text):
    return unescape(re.search(rf'href="([^"]*)"[^>]*>{text}</a>', page.text)[1])


def test_every_file_in_docs_is_a_chapter_and_every_link_leads_somewhere(client):
    paths = [f"/manual/{path.stem}/" for path in (CHECKOUT / "docs").glob("*.md")]
    pages = {path: client.get(path).text for path in ["/manual/", *paths]}
    assert all(f'href="{path}"' in pages["/manual/"] for path in paths)
    links = {(path, to) for path, text in pages.items() for to in re.findall(r'href="((?:/manual/|#)[^"]*)"', text)}
    links |= {("", manual.address(target)) for target in [*manual.CHAPTERS.values()]}
    targets = [(path, *to.partition("#")) for path, to in links]
    assert [
        (path, to, anchor) for path, to, _, anchor in targets if anchor and f'id="{anchor}"' not in pages[to or path]
    ] == []
    assert not any(re.search(r'href="(?!http)[^"]*\.md', text) for text in pages.values())


def test_only_routes_that_exist_are_given_a_chapter():
    for name in manual.CHAPTERS:
        namespace, _, route = name.partition(":")
        routes = get_resolver().namespace_dict[namespace][1].reverse_dict
        assert not route or route in routes, name


@pytest.mark.parametrize("path", ["/manual/nothing/", "/manual/..%2FREADME/", "/manual/bots.md/"])
def test_there_are_no_other_chapters(client, path):
    assert client.get(path).status_code == 404


def test_the_wheel_carries_the_manual():
    wheel = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert ("docs" in wheel["only-include"], wheel["sources"]["docs"]) == (True, "upcard/docs")


@pytest.mark.needs("sandbox")
def test_a_student_follows_links_from_the_front_page_to_a_ranked_bot(client):
    league = bot_league("simple", public=True)
    tournaments.launch(league, "Ladder", format="ladder")
    bots = client.get(link(client.get("/"), "Bots"))
    chapter = client.get(link(bots, "Help"))
    assert "Five minutes to a ranked bot" in chapter.text
    assert "--server http://testserver " in chapter.text
    password = "a long way round"
    client.post("/accounts/signup/", {"username": "ann", "password1": password, "password2": password})
    starter = client.get(link(bots, "Python"))
    client.post(
        link(bots, "Upload a bot"), {"file": SimpleUploadedFile("mine.py", starter.content), "league": league.slug}
    )
    for _ in range(4):
        scheduler.sweep()
        queue.run_next()
    scheduler.sweep()
    assert Rung.objects.get(version__bot__owner__username="ann").games
