"""The manual: every file in docs/, as a page of the site."""

import re
from dataclasses import dataclass
from functools import cache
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

from core.http import public_url

EXAMPLE_SITE = "--server https://gin.example.org"
DOORS = {
    "players": "To play",
    "organisers": "To run a club",
    "bots": "To write a bot",
    "teachers": "To hold a class contest",
    "operating": "To run a site",
}
"""Where each kind of reader begins."""

CHAPTERS = {
    "league": "organisers#standings-and-the-season",
    "desk": "organisers",
    "desk:event": "organisers#a-night-at-the-desk",
    "desk:new_event": "organisers#formats",
    **{f"desk:{name}": "organisers#names" for name in ("members", "merge")},
    **{f"desk:{name}": "tournaments#sections-and-a-play-off" for name in ("sections", "playoff")},
    "desk:divisions": "tournaments#divisions",
    "desk:event_rules": "tournaments",
    "desk:rules": "rules",
    "desk:house_rules": "rules",
    "pad": "organisers#the-pad",
    "sheets": "sheets",
    "backups": "sheets",
    "accounts:tokens": "api",
    "admin": "operating",
    "cardroom": "players",
    "cardroom:replay": "workbench",
    "reviews": "review#on-the-site",
    **{f"reviews:{name}": "review#your-accuracy" for name in ("mine", "player", "retry")},
    "reviews:losses": "review#a-bots-losses",
    "bots": "bots",
    "bots:upload": "bots#five-minutes-to-a-ranked-bot",
    **{f"bots:{name}": "bots#is-it-better" for name in ("challenge", "duel")},
    **{f"bots:{name}": "teachers" for name in ("new_contest", "contest", "contest_settings")},
    "bots:student": "teachers#the-roster",
    "bots:plan": "teachers#the-final",
}
"""What explains each route, or all the routes of a namespace."""

# With `html` off, nothing in a file becomes markup of its own.
_markdown = MarkdownIt("commonmark", {"html": False}).enable("table")


@dataclass(frozen=True)
class Chapter:
    slug: str
    title: str
    sections: list[tuple[str, str]]
    """The anchor and title of each."""
    html: str


def address(target: str) -> str:
    """Of "bots#ladders", say. A chapter that is not there gives the contents."""
    slug, mark, anchor = target.partition("#")
    return reverse("manual:chapter", args=[slug]) + mark + anchor if slug in _slugs() else reverse("manual:contents")


def address_for(request: HttpRequest) -> str:
    route = request.resolver_match
    return address(CHAPTERS.get(route.view_name) or CHAPTERS.get(route.namespace, "") if route else "")


@cache
def _slugs() -> list[str]:
    return sorted(path.stem for path in (settings.ASSETS / "docs").glob("*.md"))


@cache
def read(slug: str) -> Chapter:
    tokens = _markdown.parse((settings.ASSETS / "docs" / f"{slug}.md").read_text(encoding="utf-8"))
    title, sections = slug, []
    for token, following in zip(tokens, [*tokens[1:], Token("", "", 0)], strict=True):
        if token.type == "heading_open":
            words = "".join(child.content for child in following.children or ())
            token.attrSet("id", anchor := re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-"))  # As a git host's.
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
    if (slug := parts.path.removesuffix(".md")) in _slugs():
        link.attrSet("href", address(f"{slug}#{parts.fragment}".rstrip("#")))
    else:  # A file of the source, which the site does not serve.
        del link.attrs["href"]


@require_safe
def contents(request: HttpRequest) -> HttpResponse:
    chapters = sorted(map(read, _slugs()), key=lambda chapter: chapter.title)
    doors = [(purpose, read(slug)) for slug, purpose in DOORS.items() if slug in _slugs()]
    return render(request, "manual/contents.html", {"chapters": chapters, "doors": doors})


@require_safe
def chapter(request: HttpRequest, slug: str) -> HttpResponse:
    if slug not in _slugs():
        raise Http404
    shown = read(slug)
    here = f"--server {escape(public_url(request, '/').rstrip('/'))}"
    text = mark_safe(shown.html.replace(EXAMPLE_SITE, here))
    return render(request, "manual/chapter.html", {"chapter": shown, "text": text})
