"""The manual: the changelog and every file in docs/, each as a page of the site."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.html import escape
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

from core import site_settings
from core.http import public_url

EXAMPLE_SITE = "--server https://gin.example.org"
GROUPS = {
    "For organisers": [
        "organisers", "events", "timing", "members", "notices", "corrections", "seasons", "tournaments",
        "hollywood-and-partners", "sheets",
    ],
    "For players": ["own-page", "pad", "players", "review"],
    "For bot authors": ["bots", "duels", "versions", "workbench", "data", "training", "protocol", "eaai"],
    "For teachers": ["teachers", "assignments", "grades", "copies"],
    "For operators": ["operating", "admin", "sign-in", "backups", "scaling", "security"],
    "Reference": [
        "rules", "kit", "house-bots", "api", "settings", "sheet-layouts", "formats", "statistics", "performance",
        "developing",
    ],
}  # fmt: skip
"""The contents page: each reader's chapters, in reading order."""
SLUGS = [slug for slugs in GROUPS.values() for slug in slugs]
FILES = {**{slug: f"docs/{slug}.md" for slug in SLUGS}, "changelog": "CHANGELOG.md"}

CHAPTERS = {
    "league": "seasons",
    "desk": "organisers",
    "desk:event": "organisers#run-the-night",
    **dict.fromkeys(["desk:repeat_event", "league:ask"], "events"),
    "desk:new_event": "tournaments",
    **{f"desk:{name}": "members" for name in ("members", "merge")},
    **{f"desk:{name}": "tournaments#sections-and-a-play-off" for name in ("sections", "playoff")},
    **{f"desk:{name}": "notices" for name in ("links", "message")},
    "mail": "notices#for-members",
    "desk:starting_order": "tournaments#a-challenge-ladder",
    "desk:divisions": "seasons#divisions",
    "desk:event_rules": "tournaments#an-events-own-rules",
    "desk:rules": "rules",
    "desk:house_rules": "rules",
    **{f"desk:{name}": "corrections" for name in ("corrections", "correct")},
    "pad:next": "own-page",
    "pad:code": "own-page",
    "pad": "pad",
    "sheets": "sheets",
    "backups": "sheets",
    "accounts:tokens": "api",
    "admin": "admin",
    "cardroom": "players",
    "cardroom:replay": "workbench#watch-a-replay",
    "reviews": "review",
    **{f"reviews:{name}": "review#your-accuracy" for name in ("mine", "player", "retry")},
    "reviews:losses": "duels#why-does-it-lose",
    "bots": "bots",
    **{f"bots:{name}": "duels" for name in ("challenge", "duel")},
    **{f"bots:{name}": "teachers" for name in ("new_contest", "contest", "contest_settings")},
    "bots:student": "teachers#the-roster",
    "bots:plan": "grades",
    **{f"bots:{name}": "assignments" for name in ("assignment", "new_assignment", "edit_assignment", "grade")},
    "bots:gradebook": "assignments#download-the-gradebook",
}
"""Where the Help link leads from each route, or from all the routes of a namespace."""

# With `html` off, nothing in a file becomes markup of its own.
_markdown = MarkdownIt("commonmark", {"html": False}).enable("table")


@dataclass(frozen=True)
class Chapter:
    slug: str
    title: str
    sections: list[tuple[str, str]]
    """The anchor and title of each second-level heading."""
    html: str


def address(target: str) -> str:
    """Return the URL of a target such as "duels#ladders", or of the contents if there is no such chapter."""
    slug, mark, anchor = target.partition("#")
    return reverse("manual:chapter", args=[slug]) + mark + anchor if slug in FILES else reverse("manual:contents")


def address_for(request: HttpRequest) -> str:
    route = request.resolver_match
    return address(CHAPTERS.get(route.view_name) or CHAPTERS.get(route.namespace, "") if route else "")


@cache
def read(slug: str) -> Chapter:
    tokens = _markdown.parse((settings.ASSETS / FILES[slug]).read_text(encoding="utf-8"))
    title, sections = slug, []
    for token, following in zip(tokens, [*tokens[1:], Token("", "", 0)], strict=True):
        if token.type == "heading_open":
            words = "".join(child.content for child in following.children or ())
            token.attrSet("id", anchor := re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-"))  # As on GitHub.
            if token.tag == "h1":
                title = words
            elif token.tag == "h2":
                sections.append((anchor, words))
        elif token.type in ("th_open", "td_open"):
            token.attrs.pop("style", None)  # The content security policy forbids it.
        for link in token.children or ():
            if link.type == "link_open":
                _relink(link)
    html = _markdown.renderer.render(tokens, _markdown.options, {})
    html = html.replace("<table>", '<div class="scroll" tabindex="0"><table>').replace("</table>", "</table></div>")
    return Chapter(slug, title, sections, html.replace("<pre>", '<pre tabindex="0">'))


def _relink(link: Token) -> None:
    parts = urlsplit(str(link.attrs["href"]))
    if parts.scheme or not parts.path:
        return
    path = PurePosixPath(parts.path)
    if path.suffix == ".md" and (slug := path.stem.lower()) in FILES:
        link.attrSet("href", address(f"{slug}#{parts.fragment}".rstrip("#")))
    else:  # A file of the source, which the site does not serve.
        del link.attrs["href"]


@require_safe
def contents(request: HttpRequest) -> HttpResponse:
    groups = {heading: [read(slug) for slug in slugs] for heading, slugs in GROUPS.items()}
    if site_settings.current().hide_bots:
        del groups["For bot authors"], groups["For teachers"]
    return render(request, "manual/contents.html", {"groups": groups})


@require_safe
def chapter(request: HttpRequest, slug: str) -> HttpResponse:
    if slug not in FILES:
        raise Http404
    shown = read(slug)
    here = f"--server {escape(public_url(request, '/').rstrip('/'))}"
    text = mark_safe(shown.html.replace(EXAMPLE_SITE, here))
    return render(request, "manual/chapter.html", {"chapter": shown, "text": text})
