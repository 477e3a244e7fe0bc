import re

from django.utils.html import strip_tags

from league import events, leagues
from league.models import League


def test_no_page_of_a_contest_calls_it_a_league(client, organiser):
    contest = leagues.create_league("CS 101", kind=League.Kind.BOTS, organiser=organiser)
    event = events.create_event(contest, "Final", format="round_robin", house_rules={"target": 50})
    client.force_login(organiser)
    waiting, seen, said = {"/contests/new/", contest.get_absolute_url(), event.get_absolute_url()}, set(), {}
    while waiting:
        seen.add(address := waiting.pop())
        page = client.get(address)
        if page["Content-Type"].startswith("text/html"):
            waiting |= set(re.findall(r'href="(/(?:leagues|events)/[^"?#]+/)"', page.text)) - seen
            if found := re.findall(r".{0,30}(?<![-/])\bleague.{0,30}", strip_tags(page.text), re.IGNORECASE):
                said[address] = found
    assert f"/events/{event.pk}/desk/rules/" in seen
    assert said == {}
