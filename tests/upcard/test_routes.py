"""Who can reach each route. A route with no row here fails the test.

Everything is in two members-only leagues, one of people and one of bots, and the member plays in both.
Letters: Visitor, Link (a player's), Member, other league's organiser (X), Organiser, Administrator.
"""

import re

import pytest
from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse
from django.utils.http import urlsafe_base64_encode

from accounts import tokens
from bots.competitions import duels, tournaments
from bots.competitions.entries import house_bots
from bots.jobs import scheduler
from bots.models import Duel
from cardroom import seating
from games.models import Hand
from jobs import leases
from jobs.models import RequestJob
from league import challenges, events, leagues, links, notices, seasons
from league.draw import entries, rounds
from league.models import Availability, Event, League
from league.results import writes
from league.standings import ratings
from reviews.jobs import review as work_on_a_review
from tests.bots.classes import set_assignment
from tests.bots.leagues import bot_league, ready, work
from tests.cardroom.callers import play_online
from tests.league.factories import knock, make_fixture, play
from tests.league.pad.late import LatePhone

ALL, SIGNED_IN, MEMBERS, SCORERS, MANAGERS, ADMIN = "VLMXOA", "MXOA", "LMOA", "LMOA", "OA", "A"
BOT_LEAGUE, AUTHOR, PLAYER = "MOA", "MA", "LM"

# name: (who, its arguments, methods). A method may come with a body, as in ("post", {...}).
ROUTES = {
    **dict.fromkeys(["home", "league:all"], (ALL, "")),
    "report": (ALL, "", "get", "post"),
    "logo": ("", "wrong"),
    "api-schema": (ALL, ""),
    "api-docs": (ALL, ""),
    **dict.fromkeys(["jobs:progress", "jobs:file"], ("M", "job")),
    "jobs:cancel": ("M", "job", "post"),
    "manual:contents": (ALL, ""),
    "manual:chapter": (ALL, "chapter"),
    "admin:index": (ADMIN, ""),
    "accounts:account": (SIGNED_IN, ""),
    "accounts:email": (SIGNED_IN, ""),
    "accounts:password": (SIGNED_IN, ""),
    "accounts:tokens": (SIGNED_IN, ""),
    "accounts:revoke_token": ("M", "token", "post"),
    "accounts:delete": (SIGNED_IN, ""),
    "accounts:login": (ALL, ""),
    **dict.fromkeys(["accounts:oidc", "accounts:oidc_callback"], ("", "")),  # This site has no provider.
    "accounts:oidc_connect": (ALL, ""),
    "accounts:logout": (ALL, "", "post"),
    "accounts:signup": (ALL, ""),
    "accounts:setup": ("", "wrong"),
    "accounts:forgotten": (ALL, ""),
    "accounts:new_password": (ALL, "uid reset"),
    **dict.fromkeys(["league:league", "league:current_season", "league:players", "desk:rules"], (MEMBERS, "slug")),
    "league:calendar": (MEMBERS, "slug"),
    "league:embed": ("", "slug"),
    "league:embed_event": ("", "slug event"),
    "league:season": (MEMBERS, "season"),
    **dict.fromkeys(
        ["league:event", "league:live", "league:crosstable", "league:matches", "desk:room"], (MEMBERS, "event")
    ),
    "league:countdowns": (MEMBERS, "match"),
    "league:reply": (PLAYER, "event", "post"),
    "league:ask": ("", "event wrong", "get", "post"),
    "desk:repeat_event": (MANAGERS, "event", "get", "post"),
    "league:event_rules": (MEMBERS, "event"),
    "desk:sections": (MANAGERS, "event", "get", "post"),
    "desk:starting_order": (MANAGERS, "ladder", "get", "post"),
    "desk:divisions": (MANAGERS, "slug", "get", "post"),
    "desk:event_rules": (MANAGERS, "event", "get", "post"),
    "league:round": (MEMBERS, "round"),
    "league:match": (MEMBERS, "match"),
    "league:player": (MEMBERS, "player"),
    "desk:start": (SIGNED_IN, ""),
    **{
        f"desk:{name}": (MANAGERS, "slug", "get", "post")
        for name in [
            "league",
            "settings",
            "house_rules",
            "delete",
            "season",
            "roll_over",
            "new_event",
            "playoff",
            "members",
            "cards",
            "links",
            "download_links",
            "message",
        ]
    },
    "desk:send_links": (MANAGERS, "slug", "post"),
    "mail:my_link": (ALL, "", "get", "post"),
    "mail:open": (ALL, "subscription code"),
    "mail:switch": (ALL, "subscription", "get", "post"),
    "mail:off": (PLAYER, "player", "post"),
    "desk:organisers": (MANAGERS, "slug", "post"),
    "desk:member": (MANAGERS, "player", "get", "post"),
    "desk:member_action": (MANAGERS, "player", "post"),
    "desk:merge": (MANAGERS, "player", "get", "post"),
    "desk:claim": ("MOA", "player", "get", "post"),
    **dict.fromkeys(["desk:event", "desk:event_settings", "desk:grid"], (MANAGERS, "event", "get", "post")),
    "desk:delete_event": (MANAGERS, "event", "get", "post"),
    "desk:reopen_season": (MANAGERS, "season", "get", "post"),
    "desk:print": (MANAGERS, "event pairings"),
    **dict.fromkeys(
        ["pad:code", "pad:demo", "pad:demo_cards", "cardroom:start", "cardroom:play"], (ALL, "", "get", "post")
    ),
    "cardroom:code": (ALL, ""),
    "cardroom:join": (ALL, "invitation", "get", "post"),
    "cardroom:seat": (ALL, "seat_key"),
    "cardroom:table": (MEMBERS, "card_table", "get", "post"),
    **dict.fromkeys(["cardroom:events", "cardroom:check_in_frame", "cardroom:download"], (MEMBERS, "card_table")),
    "cardroom:check_in": (MEMBERS, "card_table", "get", "post"),
    "cardroom:hand": (MEMBERS, "card_table 1 1"),
    "cardroom:sit": (PLAYER, "online", "post"),
    "cardroom:void": (MANAGERS, "online", "get", "post"),
    "cardroom:free_seat": (MANAGERS, "online 1", "get", "post"),
    "cardroom:event_terms": (MANAGERS, "event", "get", "post"),
    "cardroom:bot_terms": (AUTHOR, "bot", "get", "post"),
    "pad:worker": (ALL, ""),
    "pad:token": (ALL, ""),
    "desk:kept_hands": (MANAGERS, "kept", "post"),
    "pad:link": (ALL, "code"),
    "pad:next": (PLAYER, "player", "get", "post"),
    "pad:manifest": (ALL, "player"),
    "pad:score": (SCORERS, "match", "get", "post"),
    "pad:act": (SCORERS, "match", "post"),
    "pad:cards": (SCORERS, "match"),
    "desk:corrections": (MANAGERS, "match"),
    "desk:correct": (MANAGERS, "match void", "get", "post"),
    **dict.fromkeys(["bots:mine", "bots:starter", "bots:join"], (ALL, "")),
    **dict.fromkeys(["bots:upload", "bots:challenge", "bots:new_contest"], (SIGNED_IN, "", "get", "post")),
    "bots:kit": (ALL, "kit.zip"),
    "bots:bot": (BOT_LEAGUE, "bot"),
    "bots:version": (BOT_LEAGUE, "bot 1"),
    "bots:enter": (AUTHOR, "bot", "post"),
    "bots:retire": (AUTHOR, "bot", "get", "post"),
    "bots:source": (AUTHOR, "bot 1"),
    "bots:test": (AUTHOR, "bot 1", "post"),
    "bots:note": (AUTHOR, "bot 1", "post"),
    "bots:restore": (AUTHOR, "bot 1", "get", "post"),
    "bots:duel": (AUTHOR, "challenge"),
    "bots:cancel": (AUTHOR, "challenge", "post"),
    "bots:transcript": (BOT_LEAGUE, "duel"),
    "cardroom:replay": (BOT_LEAGUE, "duel 1 1"),
    "reviews:match": (BOT_LEAGUE, "duel", "get", "post"),
    "reviews:game": (MEMBERS, "card_table 1", "get", "post"),
    "reviews:retry": (MEMBERS, "online 1 1 1"),
    "reviews:hint": ("M", "practice"),
    "reviews:mine": (ALL, "", "get", "post"),
    "reviews:player": (MEMBERS, "player", "get", "post"),
    "reviews:losses": (AUTHOR, "bot 1", "get", "post"),
    "bots:event_panel": (BOT_LEAGUE, "cup"),
    **dict.fromkeys(["bots:contest", "bots:contest_settings", "bots:plan"], (MANAGERS, "arena", "get", "post")),
    "bots:roster": (MANAGERS, "arena csv"),
    "bots:student": (MANAGERS, "student", "get", "post"),
    "bots:assignment": (BOT_LEAGUE, "assignment"),
    "bots:new_assignment": (MANAGERS, "arena", "get", "post"),
    **dict.fromkeys(["bots:edit_assignment", "bots:delete_assignment"], (MANAGERS, "assignment", "get", "post")),
    "bots:assignment_sources": (MANAGERS, "assignment"),
    "bots:grade": (MANAGERS, "assignment student", "get", "post"),
    "bots:gradebook": (MANAGERS, "arena"),
    "bots:download_gradebook": (MANAGERS, "arena canvas csv"),
    "bots:control": (MANAGERS, "cup", "post"),
    "bots:grades": (MANAGERS, "cup csv"),
    "bots:sources": (MANAGERS, "cup"),
    "sheets:import": (MANAGERS, "slug", "get", "post"),
    "sheets:preview": (MANAGERS, "slug 1", "get", "post"),
    "sheets:undo": (MANAGERS, "slug import", "post"),
    "sheets:exports": (MEMBERS, "slug"),
    "sheets:table": (MEMBERS, "slug hands csv"),
    "backups:download": (MANAGERS, "slug"),
    "backups:load": (ADMIN, "", "get", "post"),
}
HAND = {"winner": 0, "points": 5}
ASSIGNMENT = {"name": "Final", "deadline": "2100-01-01T00:00Z", "marks": [], "tournament": "swiss"}
# A list is open to all, and the row says who finds anything of these leagues in it.
API = {
    "api-root": ("", {"get": ALL}),
    "judge": ("", {"post": (ALL, {"question": {"cards": []}})}),
    "pairs": ("", {"post": (MANAGERS, {"event": "event"})}),
    "review": ("online 1", {"get": MEMBERS, "post": (MEMBERS, {})}),
    "leagues-list": ("", {"get": MEMBERS, "post": (SIGNED_IN, {"name": "New"})}),
    "leagues-detail": ("slug", {"get": MEMBERS, "patch": (MANAGERS, {})}),
    "leagues-standings": ("slug", {"get": MEMBERS}),
    "leagues-send-links": ("slug", {"post": (MANAGERS, {})}),
    "leagues-message": ("slug", {"post": (MANAGERS, {"subject": "Hello", "text": "Hello"})}),
    "notices-list": ("", {"get": MEMBERS}),
    "notices-detail": ("notice", {"get": MEMBERS}),
    "seasons-list": ("", {"get": MEMBERS, "post": (MANAGERS, {"league": "league", "name": "Next"})}),
    "seasons-detail": ("season", {"get": MEMBERS, "patch": (MANAGERS, {})}),
    "seasons-standings": ("season", {"get": MEMBERS}),
    "players-list": ("", {"get": MEMBERS, "post": (MANAGERS, {"league": "league", "name": "Eve"})}),
    "players-detail": ("player", {"get": MEMBERS, "patch": (MANAGERS, {})}),
    "players-merge": ("player", {"post": (MANAGERS, {"duplicate": "rival"})}),
    "players-apart": ("player", {"get": MANAGERS, "put": (MANAGERS, {"players": []})}),
    "ratings-list": ("", {"get": MEMBERS}),
    "ratings-detail": ("player", {"get": MEMBERS}),
    "events-list": ("", {"get": MEMBERS, "post": (MANAGERS, {"league": "league", "name": "Next"})}),
    "events-detail": ("event", {"get": MEMBERS, "patch": (MANAGERS, {})}),
    "events-result": ("past_event", {"get": MEMBERS}),
    "seasons-result": ("past_season", {"get": MEMBERS}),
    "events-standings": ("event", {"get": MEMBERS}),
    "entries-list": ("", {"get": MEMBERS, "post": (MANAGERS, {"event": "event", "player": "player"})}),
    "entries-detail": ("entry", {"get": MEMBERS, "delete": (MANAGERS, {})}),
    "events-schedule": ("event", {"get": MEMBERS}),
    "rounds-extend": ("round", {"post": (MANAGERS, {})}),
    "events-repeat": ("event", {"post": (MANAGERS, {"until": "2020-01-01"})}),
    "signups-list": ("", {"get": MEMBERS, "post": (SCORERS, {"event": "event", "player": "player"})}),
    "signups-detail": ("signup", {"get": MEMBERS, "delete": (SCORERS, {})}),
    "payments-list": ("", {"get": MANAGERS, "post": (MANAGERS, {"event": "event", "player": "player"})}),
    "payments-detail": ("payment", {"get": MANAGERS, "delete": (MANAGERS, {})}),
    "sections-detail": ("event", {"get": MEMBERS, "patch": (MANAGERS, {"players": []})}),
    "divisions-detail": ("season", {"get": MEMBERS, "patch": (MANAGERS, {"players": []})}),
    "playoffs-list": ("", {"post": (MANAGERS, {"event": "event", "seats": 2, "name": "Last two"})}),
    "idle-detail": ("event", {"get": MEMBERS, "delete": (MANAGERS, {})}),
    "starting-orders-detail": ("ladder", {"get": MEMBERS, "put": (MANAGERS, {"players": []})}),
    "brackets-detail": ("knockout", {"get": MEMBERS}),
    "rounds-list": ("", {"get": MEMBERS, "post": (MANAGERS, {"event": "event", "number": 1})}),
    "rounds-detail": ("round", {"get": MEMBERS, "delete": (MANAGERS, {})}),
    "rounds-swap": ("round", {"post": (MANAGERS, {"first": "player", "second": "rival"})}),
    "matches-list": ("", {"get": MEMBERS, "post": (SCORERS, {"event": "open", "home": "player", "away": "rival"})}),
    "matches-detail": ("match", {"get": MEMBERS, "delete": (SCORERS, {})}),
    "challenges-list": (
        "",
        {"get": MEMBERS, "post": (SCORERS, {"event": "open", "challenger": "player", "opponent": "rival"})},
    ),
    "challenges-detail": ("offer", {"get": MEMBERS}),
    **{f"challenges-{name}": ("offer", {"post": (SCORERS, {})}) for name in ("accept", "decline")},
    "challenges-withdraw": ("offer", {"post": (MANAGERS, {})}),
    "free-players-list": ("", {"get": MEMBERS, "post": (SCORERS, {"player": "player"})}),
    "free-players-detail": ("free", {"get": MEMBERS, "delete": (SCORERS, {})}),
    "matches-games": ("match", {"get": MEMBERS}),
    "matches-totals": ("match 1", {"put": (MANAGERS, {"points": [100, 0]})}),
    "matches-hands": ("match", {"get": MEMBERS, "post": (SCORERS, HAND | {"position": 2})}),
    "matches-hand": ("match hand", {"put": (MANAGERS, HAND), "delete": (MANAGERS, {})}),
    "matches-ending": ("match", {"put": (MANAGERS, {"ending": "void"})}),
    "matches-verdict": ("match", {"put": (PLAYER, {"agree": False})}),
    "kept-hands-list": ("", {"get": MEMBERS}),
    "kept-hands-detail": ("kept", {"get": MEMBERS}),
    "kept-hands-decision": ("kept", {"put": (MANAGERS, {"accept": True})}),
    "bots-list": ("", {"get": BOT_LEAGUE}),
    "bots-detail": ("bot", {"get": BOT_LEAGUE}),
    "versions-list": ("", {"get": BOT_LEAGUE, "post": (SIGNED_IN, None)}),
    "bots-status": ("bot", {"get": AUTHOR}),
    "versions-detail": ("version", {"get": BOT_LEAGUE, "patch": (AUTHOR, {"note": "Bolder"})}),
    "versions-restore": ("version", {"post": (AUTHOR, {})}),
    "students-list": ("", {"get": MANAGERS}),
    "students-detail": ("student", {"get": MANAGERS}),
    "duels-list": ("", {"get": BOT_LEAGUE, "post": (AUTHOR, {"version": "version", "opponent": "version"})}),
    "duels-detail": ("duel", {"get": BOT_LEAGUE}),
    "duels-download": ("duel", {"get": BOT_LEAGUE}),
    **dict.fromkeys(["duels-logs", "duels-faults"], ("duel", {"get": AUTHOR})),
    "duels-replay": ("duel 1 1", {"get": BOT_LEAGUE}),
    "runs-detail": ("cup", {"get": BOT_LEAGUE, "patch": (MANAGERS, {})}),
    "tables-list": ("", {"post": (PLAYER, {"match": "online"})}),
    "online-matches-list": ("", {"get": MEMBERS}),
    "tables-join": ("", {"post": (ALL, {"code": "invitation"})}),
    **{f"tables-{name}": ("card_table", {"get": MEMBERS}) for name in ("detail", "changes", "events", "download")},
    **{f"tables-{name}": ("card_table", {"post": ("M", {})}) for name in ("moves", "resign")},
    "tables-greet": ("card_table", {"post": ("M", {"greeting": "hello"})}),
    "tables-rematch": ("card_table", {"post": ("M", {}), "delete": ("M", {})}),
    "tables-free": ("card_table", {"post": (MANAGERS, {"seat": 1})}),
    "assignments-list": ("", {"get": BOT_LEAGUE, "post": (MANAGERS, {"league": "arena_id", **ASSIGNMENT})}),
    "assignments-detail": ("assignment", {"get": BOT_LEAGUE, "patch": (MANAGERS, {}), "delete": (MANAGERS, {})}),
    "assignments-grades": ("assignment", {"get": BOT_LEAGUE}),
    "assignments-extensions": ("assignment", {"post": (MANAGERS, {"student": "student", "until": None})}),
    "assignments-overrides": ("assignment", {"post": (MANAGERS, {"student": "student", "points": 1, "reason": "Ill"})}),
    "rungs-list": ("", {"get": BOT_LEAGUE}),
}
ONLY_OURS = {
    "leagues-list": {"name": "Tuesday"},
    "seasons-list": {"league": "league"},
    "bots-list": {"house": False},
    "versions-list": {"bot": "bot"},
}


def routes(patterns=None, prefix=""):
    for pattern in patterns or get_resolver().url_patterns:
        if not isinstance(pattern, URLResolver):
            yield prefix + (pattern.name or str(pattern.pattern)), pattern.callback
        elif pattern.namespace != "admin":
            yield from routes(pattern.url_patterns, f"{pattern.namespace}:" if pattern.namespace else prefix)


def test_every_route_has_a_row():
    found = dict(routes())
    admins = {"admin/login/", "admin/autocomplete/", "admin/password_change/"}
    assert found.keys() - admins == {*ROUTES, *(f"api:{name}" for name in API)} - {"admin:index"}
    for name, (_, methods) in API.items():
        assert set(getattr(found[f"api:{name}"], "actions", methods)) - {"head"} == set(methods), name


def writing_forms(html):
    forms = re.findall(r"<form\b.*?</form>", html, re.DOTALL)
    return [form for form in forms if re.match(r"""<form[^>]*(method=["']?post|hx-post)""", form, re.IGNORECASE)]


def test_every_writing_form_in_a_template_has_a_key():
    """The tag writes it. This covers the forms that the pages below do not happen to show."""
    folder = settings.ASSETS / "templates"

    def has_tag(source):
        included = re.findall(r'{% include "(.+?)"', source)
        direct = "{% request_key %}" in source
        return direct or any(has_tag((folder / name).read_text()) for name in included)

    # The middleware gives the admin's forms theirs, which tests/core/test_idempotency.py checks.
    own = [path for path in folder.rglob("*.html") if '{% extends "admin/' not in path.read_text()]
    forms = [(path.name, form) for path in own for form in writing_forms(path.read_text())]
    assert len(forms) > 30
    assert [name for name, form in forms if not has_tag(form)] == []


@pytest.fixture
def world(league, players, event, organiser, member, outsider, admin_user):
    ann, bob = players[:2]
    LatePhone(ann, play(event, ann, bob)).enter(knock(0, 4, 18)).send()
    ratings.refresh(league)
    night = events.create_event(league, "Night", format="round_robin")
    entries.change_field(night, arriving=[ann, bob])
    round = rounds.open_next_round(night)
    fixture = round.fixtures.get()
    writes.record_hand(fixture, knock(0, 4, 18), by=None)
    arena = bot_league("simple")
    leagues.appoint(arena, organiser)
    version = ready(member, league=arena)
    cup = tournaments.launch(arena, "Cup", format="round_robin")
    work()
    tournaments.launch(arena, "Ladder", format="ladder")
    scheduler.sweep()
    challenge = duels.challenge(member, version, house_bots().first().versions.get(), "classic", 20)
    tokens.issue(member, "laptop")
    League.objects.filter(pk__in=[league.pk, arena.pk]).update(public=False)
    rows = {
        **{"league": league, "season": league.current_season(), "event": night, "open": event, "round": round},
        **{"player": ann, "rival": bob, "entry": night.entries.first(), "match": fixture.match, "cup": cup},
        **{"hand": Hand.objects.get(game__match=fixture.match), "bot": version.bot, "version": version},
        **{"duel": Duel.objects.get(event=cup), "challenge": challenge, "token": member.tokens.get()},
        "knockout": events.create_event(league, "Cup", format="knockout"),
        "signup": night.signups.create(player=ann),
        "payment": night.payments.create(player=ann),
        "kept": league.kept_hands.get(),
        "ladder": events.create_event(league, "Ladder", format="challenge_ladder"),
        "import": league.sheet_imports.create(name="sheet"),
        "student": member.studies.get(),
        "assignment": set_assignment(arena),
        "arena_id": arena,
    }
    values = {name: row.pk for name, row in rows.items()} | {"slug": league.slug, "arena": arena.slug}
    values["offer"] = challenges.challenge(event, players[3], ann).pk
    challenges.set_free(ann, True)
    values["free"] = Availability.objects.get().pk
    values["chapter"] = "bots"
    play(past := events.create_event(league, "Last year's", format="open"), ann, bob)
    values |= {"past_event": past.pk, "past_season": seasons.add_past(league, "Last year").pk}
    Event.objects.filter(pk=past.pk).update(state="finished", season=values["past_season"])
    values["subscription"] = league.subscriptions.create(address="ann@example.org").secret
    values["notice"] = notices.notify(league, [ann], notices.Kind.MESSAGE, "Hello")[0].pk
    values["job"] = RequestJob.objects.create(account=member, caller=f"user {member.pk}", title="Export").key
    values |= {"code": links.link_of(ann).code, "uid": urlsafe_base64_encode(str(outsider.pk).encode())}
    online = play_online(make_fixture(event, ann, players[2]))
    online.seats.filter(number=0).update(user=member, key="held")
    casual = seating.open_table(seating.Sitter(None, "secret"), league.rules)
    values |= {"online": online.match_id, "card_table": online.key, "invitation": casual.code, "seat_key": "secret"}
    online.match.reviews.create(game=1)
    work_on_a_review(leases.claim(online.match.reviews.all()))
    house = house_bots().first().versions.get()
    values["practice"] = seating.open_table(seating.Sitter(member), league.rules, house, practice=True).key
    values["reset"] = default_token_generator.make_token(outsider)
    return values, dict(zip("MXOA", (member, outsider, organiser, admin_user), strict=True))


def admitted(world, who, method, name, arguments, body=None):
    values, users = world
    with transaction.atomic():
        client = Client()
        if who == "L":
            client.get(f"/p/{values['code']}/")
        elif who != "V":
            client.force_login(users[who])
        address = reverse(name, args=[values.get(word, word) for word in arguments.split()])
        data = {
            key: values.get(value, value) if isinstance(value, str) else value for key, value in (body or {}).items()
        }
        json = {"content_type": "application/json"} if body is not None and method != "get" else {}
        response = getattr(client, method)(address, data, **json)
        transaction.set_rollback(True)
    assert response.status_code < 500
    for form in writing_forms(response.text if "html" in response.get("Content-Type", "") else ""):
        assert 'name="request_key"' in form, f"A form of {name} has no request key."
    assert response.status_code not in (405, 415), (name, method)
    if response.status_code == 400 and body is not None:  # An id that the caller cannot see.
        return "There is none with the id" not in response.text
    if name.endswith("-list") and method == "get":
        return bool(response.json()["results"])
    if name == "pad:next":  # Anyone else is asked for their code.
        return response.get("Location") != reverse("pad:code")
    return response.status_code not in (401, 403, 404) and "/login/" not in response.get("Location", "")


@pytest.mark.slow
@pytest.mark.needs("sandbox")
def test_each_route_admits_exactly_those_in_its_row(world):
    expected, found = {}, {}
    for name, (who, arguments, *methods) in ROUTES.items():
        for method in methods or ["get"]:
            expected[name, method] = who
            found[name, method] = "".join(each for each in ALL if admitted(world, each, method, name, arguments))
    for name, (arguments, methods) in API.items():
        for method, rule in methods.items():
            expected[name, method], body = (rule, ONLY_OURS.get(name)) if method == "get" else rule
            found[name, method] = "".join(
                each for each in ALL if admitted(world, each, method, f"api:{name}", arguments, body)
            )
    assert found == expected
