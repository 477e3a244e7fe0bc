"""Templates keep to the order of the apps, which import-linter checks for Python."""

import re

from django.conf import settings
from django.template import engines

from upcard.wiring import PANELS

TEMPLATES = settings.ASSETS / "templates"
FOLDERS = dict.fromkeys(["desk", "member", "pad", "schedule"], "league") | {app: app for app in settings.OWN_APPS}


def level(folder):
    """0 is the lowest. Templates in a folder of no app are shared by all."""
    return settings.OWN_APPS[::-1].index(FOLDERS.get(folder, "core"))


def folders_used(source):
    libraries = engines["django"].engine.libraries
    for names in re.findall(r"{% load (.*?) %}", source):
        yield from (libraries[name].partition(".")[0] for name in names.split() if name in libraries)
    yield from re.findall(r'{% (?:include|extends) "(\w+)/', source)


def test_no_template_loads_the_tags_or_templates_of_a_higher_app():
    upward = [
        (str(name), used)
        for name in (path.relative_to(TEMPLATES) for path in TEMPLATES.rglob("*.html"))
        for used in folders_used((TEMPLATES / name).read_text())
        if level(used) > level(name.parts[0])
    ]
    assert upward == []


def test_the_places_on_the_pages_are_those_that_are_wired():
    sources = "".join(path.read_text() for path in TEMPLATES.rglob("*.html"))
    assert set(re.findall(r'{% panels "(.*?)" %}', sources)) == set(PANELS)
