"""Every kind of page, filled with long names: each name can be read, and axe-core finds no fault.

The pages are those of the table of routes, so a new one is covered as soon as it has its row.
"""

import re
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.test import Client
from django.urls import reverse

from cardroom import clocks, play, seating
from league import events, members
from league.draw import entries, partnerships, rounds
from league.models.formats import FORMAT_SPECS
from league.results import writes
from tests.league.factories import knock, make_fixture, make_players
from tests.support.browser import scrolls_sideways, sign_in
from tests.upcard.test_routes import ROUTES, world  # noqa: F401
from upcard_kit.house import next_move

pytestmark = [pytest.mark.slow, pytest.mark.needs("sandbox")]

NAMES = [
    "Bartholomew Featherstonehaugh",
    "Wilhelmina Montgomery-Cholmondeley",
    "Henry Thompson",
    "Sivasubramaniam Venkataraghavan",
    "María Guadalupe Fernández Villalobos",
    "Konstantinos Papadimitriou",
    "Oluwadamilola Oyelaran",
    "Barbara Hollingsworth",
    "Christopher Wojciechowski",
]
WORDS = sorted({word for name in NAMES for word in re.split("[ -]", name)}, key=len, reverse=True)
NAME_FAULTS = (Path(__file__).parents[1] / "support" / "names.js").read_text()
# Swagger UI and the admin's Select2 write their own markup.
OUR_MARKUP = {"exclude": ["#swagger-ui", ".select2"]}
# To preload, axe-core would copy style sheets inline, which the content security policy forbids.
AXE_OPTIONS = {"resultTypes": ["violations"], "preload": False}
# The test server cannot end a card table's stream.
NO_STREAMS = """{
  const { fetch: send } = window;
  window.fetch = (to, how) => (String(to).includes("events/?seen") ? new Promise(() => {}) : send(to, how));
}"""
# A4 less its margins is 718 px wide.
MEDIA = {"phone": ("screen", 320, 640), "projector": ("screen", 1920, 1080), "paper": ("print", 718, 1040)}
VARIANTS = {
    **{name: {"format": name} for name, spec in FORMAT_SPECS.items() if spec.for_people},
    "hollywood": {"format": "swiss", "length_kind": "hollywood"},
    "partners": {"format": "swiss", "partners": "drawn"},
}


@pytest.fixture
def players(league, member):
    first, *others = make_players(league, *NAMES[:4])
    first.user = member
    first.save()
    return [first, *others]


def under_way(league, people, settings):
    """An event with results, and a match that has had a hand."""
    event = events.create_event(league, "Club night", **settings)
    entries.change_field(event, arriving=people)
    if event.partners:
        entries.seed(event, [partnerships.join(event, *two) for two in zip(people[::2], people[1::2], strict=False)])
    elif event.has_rounds:
        entries.seed(event, people)
    if event.has_rounds:
        tables = rounds.open_next_round(event).fixtures.in_play()
        if not event.partners and not event.length.hollywood:
            for fixture in tables:
                writes.record_totals(fixture, (112, 87), by=None)
            tables = rounds.open_next_round(event).fixtures.in_play()
        fixture = min(tables, key=lambda each: min(each.people_ids))  # The first names are the longest.
    else:
        writes.record_totals(make_fixture(event, *people[2:4]), (112, 87), by=None)
        fixture = make_fixture(event, *people[:2])
    writes.record_hand(fixture, knock(0, 4, 18), by=None)
    return event, fixture


def pages_of(event, fixture):
    yield event.get_absolute_url()
    yield reverse("desk:room", args=[event.pk])
    if event.format == "swiss":
        yield from (reverse(name, args=[event.pk]) for name in ("desk:event", "league:crosstable"))
        yield from (reverse("desk:print", args=[event.pk, what]) for what in ("pairings", "scorecards", "standings"))
        yield fixture.get_absolute_url()
        yield reverse("pad:score", args=[fixture.match_id])
        if event.partners:
            yield reverse("pad:score", args=[fixture.match_id, 0])


def table_at_a_discard(event, players, user):
    seating.set_terms(event, clocks.live())
    fixture = make_fixture(event, *players)
    *_, table = (seating.sit_at_match(fixture, seat) for seat in (0, 1))
    while (move := next_move("simple", table.game.hand)).do not in ("discard", "knock") or table.turn:
        play.play(table, [move])
    table.seats.filter(number=0).update(user=user)
    (client := Client()).force_login(user)
    assert 'value="discard"' in client.get(table.get_absolute_url()).text
    return table.get_absolute_url()


def routed_pages(values, users):
    """One address for each template that a route shows, with the user who sees most of it."""
    clients = {who: Client() for who in "VMOA"}
    for who in "MOA":
        clients[who].force_login(users[who])
    found = {}
    for name, (admitted, arguments, *methods) in ROUTES.items():
        if not admitted or "get" not in (methods or ["get"]) or name == "cardroom:events":
            continue
        who = next(each for each in ("VMOA" if name.startswith("accounts:") else "OMA") if each in admitted)
        address = reverse(name, args=[values.get(word, word) for word in arguments.split()])
        response = clients[who].get(address)
        if response.status_code == 200 and response.templates and "<html" in response.text:
            found.setdefault(response.templates[0].name, (users.get(who), address))
    return list(found.values())


@pytest.fixture
def pages(live_server, world, league, players, event, monkeypatch):  # noqa: F811
    """Addresses, each with the user to open it as."""
    monkeypatch.setattr("jobs.views.REFRESH_SECONDS", 3600)  # Or the page reloads while it is being checked.
    values, users = world
    people = [*players, *members.add_players(league, NAMES[4:])]
    found = [(users["M"], table_at_a_discard(event, players[0:4:3], users["M"]))]
    for settings in VARIANTS.values():
        found += [(users["O"], address) for address in pages_of(*under_way(league, people, settings))]
    found += [(users["M"], reverse("pad:next", args=[players[0].pk])), (None, "/"), (None, "/no-such-page/")]
    found += [(users["A"], address) for address in admin_pages(values)]
    return list(dict.fromkeys([*found, *routed_pages(values, users)]))


def admin_pages(values):
    """The admin's pages are made from a few templates, which these show."""
    yield from (reverse(f"admin:{name}") for name in ("machinery", "league_player_changelist", "league_event_add"))
    yield reverse("admin:league_league_change", args=[values["league"]])
    yield reverse("admin:league_event_play", args=[values["event"]])


def visit(pages, new_page, site):
    """Open each page in turn, with all its folds open and a knocker chosen."""
    tabs = {}
    for user, address in pages:
        if user not in tabs:
            tabs[user] = new_page(service_workers="block", reduced_motion="reduce")
            tabs[user].add_init_script(NO_STREAMS)
            if user:
                sign_in(tabs[user], site, user)
        page = tabs[user]
        page.goto(site + address)
        page.evaluate(
            "document.querySelectorAll('details').forEach((fold) => (fold.open = true)); "
            "document.querySelector('[name=knocker]')?.click()"
        )
        yield address, page


def name_faults(page):
    for medium, (media, width, height) in MEDIA.items():
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": height})
        if is_room := page.url.endswith("/room/"):
            page.evaluate("new Promise(requestAnimationFrame)")  # Its type is sized once the window has been.
        faults = page.evaluate(NAME_FAULTS, WORDS)
        if scrolls_sideways(page):
            faults.append("it scrolls sideways")
        if is_room and medium == "projector" and page.evaluate("document.documentElement.scrollHeight") > height:
            faults.append("it runs off the screen")
        yield from (f"{medium}: {fault}" for fault in faults)


def accessibility_faults(page):
    # Only colours differ in the dark, and axe-core is in the page by then.
    in_the_dark = {"runOnly": ["color-contrast", "link-in-text-block"]}
    for scheme, axe, options in (("light", Axe(), {}), ("dark", Axe(axe_script=""), in_the_dark)):
        page.emulate_media(color_scheme=scheme)
        page.evaluate("document.getAnimations().forEach((fade) => fade instanceof CSSTransition && fade.finish())")
        for rule in axe.run(page, OUR_MARKUP, AXE_OPTIONS | options).response["violations"]:
            yield f"{scheme}: {rule['id']}: " + " ".join(node["html"][:120] for node in rule["nodes"][:3])


@pytest.mark.parametrize("faults_of", [name_faults, accessibility_faults])
def test_no_page_has_a_fault(pages, new_page, live_server, faults_of):
    assert len(pages) > 100
    faults = [
        f"{address} {fault}" for address, page in visit(pages, new_page, live_server.url) for fault in faults_of(page)
    ]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    ("style", "fault"),
    [
        ("display: block; width: 4em; overflow: hidden; white-space: nowrap", "phone: Bartholomew is clipped"),
        ("display: block; width: 4em; overflow-wrap: anywhere", "paper: Bartholomew is broken"),
        ("font-size: 6px", "projector: Bartholomew is tiny"),
        ("display: block; width: 400px", "phone: it scrolls sideways"),
    ],
)
def test_a_name_that_cannot_be_read_is_found(page, style, fault):
    page.set_content(f'<!doctype html><p class="name" style="{style}">{NAMES[0]}</p>')
    assert fault in "\n".join(name_faults(page))


def test_text_that_is_faint_only_in_the_dark_is_found(page):
    page.set_content("<style>@media (prefers-color-scheme: dark) { p { color: #222; background: #000 } }</style><p>Ann")
    faults = "\n".join(accessibility_faults(page))
    assert "dark: color-contrast" in faults
    assert "light: color-contrast" not in faults
