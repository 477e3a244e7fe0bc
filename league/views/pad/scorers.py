"""Who may use a pad, and who is sending from one.

A pad's page carries a signed ticket, which the phone stores with each hand. It says which match the hand is for and who
typed it, however much later it is sent: after the match has been deleted, say, or the session has expired.
"""

import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass

from django.core.exceptions import PermissionDenied
from django.core.signing import BadSignature, Signer
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from accounts.models import User
from games.history import Recorder
from league import access
from league.models import Event, Fixture, KeptHands, Player, PlayerLink, Round
from league.results.kept_hands import Pad
from league.validators import is_suspended

_SALT = "pad ticket"


@dataclass(frozen=True)
class Scorer:
    pad: Pad
    fixture: Fixture | None
    by: Recorder
    #: Why they may not write to the sheet, if they may not. What they send is then kept for an organiser.
    barred: KeptHands.Reason | None = None


def scored_fixture(request: HttpRequest, pk: int, table: int | None = None) -> Fixture:
    """The fixture of a match whose pad the visitor may open."""
    fixture = _visible_fixture(request, pk, table)
    if not access.may_score(request, fixture):
        if access.has_no_pad(fixture):
            raise PermissionDenied(
                "Upcard deals this match and keeps its score, so it has no pad. See the match's page."
            )
        raise PermissionDenied("Only its two players and the organisers can score this match. Scan your card first.")
    return fixture


def ticket(request: HttpRequest, fixture: Fixture, table: int | None) -> str:
    pad = _current_pad(request, fixture, table)
    link = access.own_links(request).filter(player=pad.person or 0).values_list("pk", flat=True).first()
    return Signer(salt=_SALT).sign_object([asdict(pad), link], compress=True)


def identify(request: HttpRequest, pk: int, table: int | None) -> Scorer:
    """Find who has posted to this pad: by their ticket, or failing that by their session."""
    pad, link = _read_ticket(request, pk, table) or (_pad_by_session(request, pk, table), None)
    if not request.user.is_superuser and is_suspended(pad.league):
        raise Http404
    if (fixture := pad.fixture()) is None:
        return Scorer(pad, None, None)
    if isinstance(request.user, User) and access.may_score(request, fixture):
        return Scorer(pad, fixture, request.user)
    if access.has_no_pad(fixture):
        return Scorer(pad, fixture, None, KeptHands.Reason.ONLINE)
    # A card stays good until it is revoked. An account's word ends with its session.
    cards = PlayerLink.objects.working().filter(player__in=fixture.people_ids).select_related("player")
    if card := cards.filter(pk=link or 0).first():
        return Scorer(pad, fixture, f"{card.player}'s link")
    if access.may_score(request, fixture):
        return Scorer(pad, fixture, access.recorder(request, fixture))
    return Scorer(pad, fixture, None, KeptHands.Reason.SIGNED_OUT)


def former_pad(request: HttpRequest, pk: int, table: int) -> Pad:
    """The pad of a match that has gone, as far as the history shows it, for one of its players or an organiser."""
    was = Fixture.history.filter(match_id=pk).first()
    if was is None or Fixture.objects.filter(match=pk).exists():
        raise Http404
    ids, event = [was.home_id, was.away_id], Event.objects.filter(pk=was.event_id).first()
    sides = Player.objects.in_bulk(ids)
    person = (
        access.own_players(request).filter(pk__in=[pk for side in sides.values() for pk in side.people_ids]).first()
    )
    if person:
        league = person.league
    elif event and access.organises(request, event.league):
        league = event.league
    else:
        raise Http404
    return Pad(
        league=league.pk,
        event=was.event_id,
        round_number=Round.objects.filter(pk=was.round_id or 0).values_list("number", flat=True).first(),
        match=pk,
        table=table,
        sides=ids,
        names=[str(sides.get(side, "A former member")) for side in ids],
        rule_settings=(event or league).rules.to_dict(),
        person=person.pk if person else None,
        sender=_sender(request),
    )


def _visible_fixture(request: HttpRequest, pk: int, table: int | None) -> Fixture:
    fixture = get_object_or_404(access.fixtures(request).for_display(), match=pk)
    if table is not None and not (fixture.match and fixture.match.partnership):
        raise Http404
    return fixture


def _read_ticket(request: HttpRequest, pk: int, table: int | None) -> tuple[Pad, int | None] | None:
    with suppress(BadSignature):
        fields, link = Signer(salt=_SALT).unsign_object(request.POST.get("ticket", ""))
        if ((pad := Pad(**fields)).match, pad.table) == (pk, table or 0):
            return pad, link
    return None


def _pad_by_session(request: HttpRequest, pk: int, table: int | None) -> Pad:
    try:
        fixture = _visible_fixture(request, pk, table)
    except Http404:
        return former_pad(request, pk, table or 0)
    if fixture.league.refereed or not access.seated_person(request, fixture):
        fixture = scored_fixture(request, pk, table)
    return _current_pad(request, fixture, table)


def _current_pad(request: HttpRequest, fixture: Fixture, table: int | None) -> Pad:
    return Pad.of(fixture, table or 0, access.seated_person(request, fixture), _sender(request))


def _sender(request: HttpRequest) -> str:
    return str(request.session.setdefault("pad", secrets.token_hex(8)))
