import re
from pathlib import Path

import pytest
from django.conf import settings

from league.draw.formats import FORMATS
from league.draw.formats.knockout import Knockout
from league.models import Event
from league.models.formats import FORMAT_SPECS

ROOT = Path(__file__).parents[3]
FOLDERS = [*settings.OWN_APPS, "templates", "static/js"]
A_FORMAT = r"(?:\bformat\b|\[.format.\]|get\(.format.\))"
NAMED = r"(?:(?:Event\.Format|FormatName)\.[A-Z_]+|[\"'](?:{})[\"'])".format("|".join(FORMATS))
COMPARISON = re.compile(
    rf"{A_FORMAT}\s*(?:[!=]=|(?:not )?in\b)\s*[\[({{]?{NAMED}"
    r"|(?:[!=]=|\bis|\bis not|\bin|\bcase)\s*[\[({]?(?:Event\.Format|FormatName)\.[A-Z]"
    r"|\.format\s*(?:[!=]=|(?:not )?in\b)\s*[\[({]?[\"']|[\"'] (?:not )?in \w+\.format\b"
    rf"|(?:\bQ|filter|exclude)\([^()]*format(?:__in)?=[\[({{]?{NAMED}"
)


def test_every_format_has_its_object():
    assert set(FORMATS) == set(Event.Format)


@pytest.mark.parametrize(
    "line",
    [
        "if event.format == Event.Format.KNOCKOUT:",
        '{% if event.format != "knockout" %}',
        '{% elif "robin" in event.format %}',
        "events.filter(finished=False, format=Event.Format.OPEN)",
        "if name == FormatName.SWISS:",
        'Q(event__format__in=["ladder"])',
        'settings.get("format") == Event.Format.LADDER',
        "format in (Event.Format.OPEN, Event.Format.LADDER)",
    ],
)
def test_a_comparison_is_recognised(line):
    assert COMPARISON.search(line)


def test_nothing_outside_the_draw_compares_a_formats_name():
    files = [path for folder in FOLDERS for kind in ("py", "html", "js") for path in (ROOT / folder).rglob(f"*.{kind}")]
    found = [
        f"{path.relative_to(ROOT)}: {comparison[0]}"
        for path in files
        if not path.is_relative_to(ROOT / "league/draw") and "migrations" not in path.parts
        for comparison in COMPARISON.finditer(path.read_text())
    ]
    assert len(files) > 200
    assert found == []


def test_every_format_has_its_spec():
    assert set(FORMAT_SPECS) == set(Event.Format)


def test_the_formats_that_say_they_have_a_bracket_are_the_knockouts():
    knockouts = {name for name, format in FORMATS.items() if isinstance(format, Knockout)}
    assert {name for name, spec in FORMAT_SPECS.items() if spec.has_bracket} == knockouts
