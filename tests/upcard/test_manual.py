import re
import tomllib
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import get_resolver

from bots.competitions import tournaments
from bots.jobs import scheduler
from bots.models import Rung
from tests.bots.leagues import bot_league
from tests.support.jobs import run_next_job
from tests.support.site import CHECKOUT
from upcard import manual

pytestmark = pytest.mark.django_db
README = (CHECKOUT / "README.md").read_text()


def link(page, text):
    return unescape(re.search(rf'href="([^"]*)"[^>]*>{text}</a>', page.text)[1])


def manual_links(text):
    """Every Markdown link to a chapter, as `manual.address` takes it."""
    return [
        slug + anchor for slug, anchor in re.findall(r"\]\((?:docs/)?([\w-]+)\.md(#[^)]*)?\)", text) if slug.islower()
    ]


def leads_somewhere(target):
    slug, _, anchor = target.partition("#")
    return slug in manual.FILES and (not anchor or f'id="{anchor}"' in manual.read(slug).html)


def test_every_file_in_docs_is_in_exactly_one_group():
    assert sorted(manual.SLUGS) == sorted(path.stem for path in (CHECKOUT / "docs").glob("*.md"))


def test_the_contents_page_lists_every_chapter_in_order(client):
    assert re.findall(r'href="/manual/([\w-]+)/"', client.get("/manual/").text) == [*manual.SLUGS, "changelog"]


def test_the_readme_has_the_same_groups_and_titles():
    rows = re.findall(r"^\| ([\w ]+) \| (\[.*) \|$", README, re.MULTILINE)
    assert dict(rows) == {
        heading: " · ".join(f"[{manual.read(slug).title}](docs/{slug}.md)" for slug in slugs)
        for heading, slugs in manual.GROUPS.items()
    }


@pytest.mark.parametrize("slug", manual.SLUGS)
def test_every_link_in_a_chapter_leads_somewhere(slug):
    text = (CHECKOUT / "docs" / f"{slug}.md").read_text()
    targets = manual_links(text) + [slug + anchor for anchor in re.findall(r"\]\((#[^)]*)\)", text)]
    assert [target for target in targets if not leads_somewhere(target)] == []


def test_a_chapter_links_to_pages_and_not_to_files(client):
    page = client.get("/manual/backups/")
    assert "CHANGELOG.md" in page.text
    assert not re.search(r'href="[^"]*\.md', page.text)
    assert link(client.get("/manual/bots/"), "ladder") == "/manual/duels/#ladders"


def test_the_link_to_the_changelog_leads_to_its_page(client):
    page = client.get(link(client.get("/manual/backups/"), "CHANGELOG.md"))
    assert '<h1 id="changelog">Changelog</h1>' in page.text


def test_every_link_into_the_manual_leads_somewhere():
    templates = "".join(path.read_text() for path in (CHECKOUT / "templates").rglob("*.html"))
    in_templates = ["".join(parts) for parts in re.findall(r"'manual:chapter' '([\w-]+)' %}(#[\w-]+)?", templates)]
    assert in_templates
    targets = [*in_templates, *manual.CHAPTERS.values(), *manual_links(README)]
    assert [target for target in targets if not leads_somewhere(target)] == []


@pytest.mark.parametrize("slug", ["developing", "formats"])
def test_every_path_in_a_chapter_about_the_source_exists(slug):
    paths = re.findall(r"`([\w.]+/[\w./]*)`", (CHECKOUT / "docs" / f"{slug}.md").read_text())
    assert paths
    assert [path for path in paths if not (CHECKOUT / path).exists()] == []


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
    assert "docs" in wheel["only-include"]
    assert wheel["sources"]["docs"] == "upcard/docs"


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
        run_next_job()
    scheduler.sweep()
    assert Rung.objects.get(version__bot__owner__username="ann").games
