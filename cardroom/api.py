"""Card tables, for programs."""

import json
import time
from functools import partial
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404, HttpResponse, HttpResponseBase
from django.middleware.csrf import get_token
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request

from accounts.authentication import account
from bots import access as bot_access
from bots.competitions import entries
from bots.models import Version
from cardroom import access, clocks, downloads, greetings, interruptions, play, presence, rematches, seating, streams
from cardroom.api_schema import CardTableSerializer, GreetingSerializer
from cardroom.models import MOST_DAYS, MOST_SECONDS, Table
from cardroom.places import Place
from cardroom.serializers import state
from cardroom.streams import LONGEST_WAIT, Audience
from core.api.guards import CALLS
from core.api.inputs import StrictView, check_no_body, takes_query, validated_data
from core.http import caller, client_address
from core.idempotency import idempotency_exempt, starts_guest_session
from core.ids import parse_id
from games.api.serializers import HouseRulesField
from league import access as league_access
from league.models import Fixture
from upcard_kit.gin.judging import INPUT_ERRORS
from upcard_kit.gin.notation import ACTIONS, read_move
from upcard_kit.gin.rules import Rules, RulesError, preset
from upcard_kit.house import HOUSE_BOTS

ID = OpenApiParameter("id", str, "path")
SEAT = OpenApiParameter(access.HEADER, str, "header", description="A guest's `seat_key`, in place of a cookie.")
EVENT = {"type": "object", "properties": {"data": {"type": "string", "description": "The table, as JSON."}}}


class ClockSerializer(serializers.Serializer[Any]):
    seconds = serializers.IntegerField(min_value=1, max_value=MOST_SECONDS, required=False, help_text="Live: a move.")
    reserve = serializers.IntegerField(min_value=0, max_value=MOST_SECONDS, required=False, help_text="Live: seconds.")
    days = serializers.IntegerField(min_value=1, max_value=MOST_DAYS, required=False, help_text="Slow: a move.")

    def validate(self, given: dict[str, int]) -> clocks.Clock:
        if not given or ("days" in given and len(given) > 1):
            raise serializers.ValidationError("Give either days, or seconds and reserve.")
        return clocks.slow(**given) if "days" in given else clocks.live(**given)


class NewTableSerializer(serializers.Serializer[Any]):
    rules = serializers.JSONField(default="classic", help_text="A preset's name, or an object of settings.")
    house_rules = HouseRulesField(default=dict, help_text="Settings that differ from the preset.")
    opponent = serializers.CharField(
        max_length=100, default=None, allow_null=True, help_text="A house bot's name or a version's id. None: a friend."
    )
    clock = ClockSerializer(default=None, allow_null=True)
    name = serializers.CharField(max_length=30, default="", allow_blank=True, help_text="What a guest is called.")
    practice = serializers.BooleanField(default=False, help_text="Against a bot: it counts for no rating.")
    memory_aid = serializers.BooleanField(default=True, help_text="Its page lists what was taken and discarded.")
    match = serializers.IntegerField(
        min_value=1, max_value=2**62, default=None, allow_null=True, help_text="Sit down to your league match instead."
    )

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        terms = ["rules", "house_rules", "opponent", "clock", "practice", "memory_aid"]
        if given["match"] and (stated := [name for name in terms if self.initial_data.get(name)]):
            raise serializers.ValidationError({name: ["A league's match has its own terms."] for name in stated})
        try:
            rules = preset(given["rules"]) if isinstance(given["rules"], str) else Rules.from_dict(given["rules"])
            return given | {"rules": rules.changed(given["house_rules"])}
        except RulesError as error:
            raise serializers.ValidationError({"rules": [str(error)]}) from None

    def validate_opponent(self, given: str | None) -> Version | None:
        if given is None:
            return None
        if (name := given.lower().removeprefix("house:")) in HOUSE_BOTS:
            return entries.house_bots().get(name=name).versions.get()
        versions = bot_access.versions(self.context["request"])
        if version := versions.filter(pk=parse_id(given) or 0).first():
            return version
        raise serializers.ValidationError(f"Give the id of a version that you can see, or {', '.join(HOUSE_BOTS)}.")


class JoinSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(max_length=40)
    name = serializers.CharField(max_length=30, default="", allow_blank=True, help_text="What a guest is called.")


class FreeSeatSerializer(serializers.Serializer[Any]):
    seat = serializers.IntegerField(min_value=0, max_value=1, help_text="In the match: 0 is its home player.")


class MadeMoveSerializer(serializers.Serializer[Any]):
    do = serializers.ChoiceField(ACTIONS, required=False)
    card = serializers.CharField(max_length=20, required=False, allow_null=True)
    melds = serializers.JSONField(required=False, allow_null=True, help_text="A knocker may declare them.")


class MoveSerializer(MadeMoveSerializer):
    moment = serializers.IntegerField(help_text="The table's, as you last read it.")
    move = MadeMoveSerializer(required=False, help_text="One of `legal_moves`. Or give its fields beside `moment`.")

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if "move" in given and (twice := sorted(given.keys() - {"moment", "move"})):
            raise serializers.ValidationError({name: ["Put it inside `move`, or leave that out."] for name in twice})
        try:
            return {"moment": given["moment"], "made": read_move(given.get("move", given))}
        except INPUT_ERRORS as error:
            raise serializers.ValidationError({"move": [str(error)]}) from None


class ChangesQuery(serializers.Serializer[Any]):
    moment = serializers.IntegerField(required=False, help_text="The one that you have.")
    wait = serializers.IntegerField(
        min_value=0, required=False, help_text=f"Seconds, up to {LONGEST_WAIT}, the default."
    )


class TableViewSet(StrictView, viewsets.ViewSet):
    """Each answer is the table as the caller may know it."""

    lookup_field = "id"

    def check_permissions(self, request: Request) -> None:
        if access.HEADER not in request.headers or self.action in ("create", "join"):
            super().check_permissions(request)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Whoever asks for an event stream gets errors in JSON too."""
        return super().perform_content_negotiation(request, force or self.action == "events")

    def check_throttles(self, request: Request) -> None:
        """A hall's guests share an address, so calls to a table are counted for each table."""
        if not self.detail:
            super().check_throttles(request)

    @extend_schema(request=NewTableSerializer, responses={201: CardTableSerializer})
    @starts_guest_session
    def create(self, request: Request) -> HttpResponse:
        """Open a table against a bot or for a friend, or sit down to a league's match."""
        given = validated_data(NewTableSerializer, request)
        if given["match"] is None:
            host = access.sitter(request, given["name"])
            terms = given["rules"], given["opponent"], given["clock"]
            table = seating.open_table(host, *terms, practice=given["practice"], memory_aid=given["memory_aid"])
            return self._seated(table, 0, 201)
        fixture = league_access.fixtures(request).for_display().filter(match=given["match"]).first()
        if fixture is None:
            raise Http404("There is no such match.")
        return self._seated(*access.sit_at_match(request, fixture), 201)

    @extend_schema(request=JoinSerializer, responses=CardTableSerializer)
    @action(detail=False, methods=["post"])
    @starts_guest_session
    def join(self, request: Request) -> HttpResponse:
        """Take the second seat at a friend's table."""
        given = validated_data(JoinSerializer, request)
        if (table := access.by_code(request, given["code"])) is None:
            raise Http404(access.NO_SUCH_CODE)
        if (seat := access.seat_at(request, table)) is None:
            try:
                table, seat = seating.join(table, access.sitter(request, given["name"])), 1
            except ValidationError:  # Perhaps a duplicate of this request has taken the seat.
                if (seat := access.seat_at(request, table := play.reread(table))) is None:
                    raise
        return self._seated(table, seat, 200)

    @extend_schema(responses=CardTableSerializer, parameters=[ID, SEAT])
    def retrieve(self, request: Request, id: str) -> HttpResponse:
        return _answer(*self._find(id))

    @extend_schema(responses=CardTableSerializer, parameters=[ID, SEAT])
    @action(detail=True)
    @takes_query(ChangesQuery)
    def changes(self, request: Request, id: str) -> HttpResponseBase:
        """The table, as soon as it has moved on from `moment`, or as it is when the wait is over."""
        asked = time.monotonic()
        table, seat = self._find(id)
        seconds = min(self.query.get("wait", LONGEST_WAIT), presence.longest_wait(table, seat) or LONGEST_WAIT)
        if not (seconds and self.query.get("moment") == table.moment and request.META.get(streams.MAY_WAIT)):
            return _answer(table, seat)
        return streams.LongPoll(table, _audience(seat), Place.claim(request, table, seat), until=asked + seconds)

    @extend_schema(responses={(200, "text/event-stream"): EVENT}, parameters=[ID, SEAT])
    @action(detail=True)
    def events(self, request: Request, id: str) -> HttpResponseBase:
        """Server-sent events: the table, and then each change to it for up to 25 seconds."""
        table, seat = self._find(id)
        return streams.events(table, _audience(seat), Place.claim(request, table, seat))

    @extend_schema(request=MoveSerializer, responses=CardTableSerializer, parameters=[ID, SEAT])
    @action(detail=True, methods=["post"])
    @idempotency_exempt
    def moves(self, request: Request, id: str) -> HttpResponse:
        """Make a move. A repeat of your last changes nothing; any other for a past moment is refused as `stale`."""
        table, seat = self._own(id)
        return _answer(play.move(table, seat, **validated_data(MoveSerializer, request)), seat)

    @extend_schema(request=None, responses=CardTableSerializer, parameters=[ID, SEAT])
    @action(detail=True, methods=["post"])
    def resign(self, request: Request, id: str) -> HttpResponse:
        """Give up the match, or leave a table that has not begun."""
        check_no_body(request)
        table, seat = self._own(id)
        return _answer(play.resign(table, seat), seat)

    @extend_schema(request=FreeSeatSerializer, responses=CardTableSerializer, parameters=[ID])
    @action(detail=True, methods=["post"])
    def free(self, request: Request, id: str) -> HttpResponse:
        """As an organiser, free a seat at a league's table. That cancels the hand in play."""
        table, _ = self._find(id)
        if table.match is None:
            raise PermissionDenied("Only a league's table has an organiser who can free a seat.")
        by, fixture = account(request), Fixture.objects.for_display().get(match=table.match_id)
        league_access.require_organiser(request, fixture.league)
        interruptions.free_seat(fixture, validated_data(FreeSeatSerializer, request)["seat"], by=by)
        return _answer(*access.find(request, id))

    @extend_schema(request=GreetingSerializer, responses=CardTableSerializer, parameters=[ID, SEAT])
    @action(detail=True, methods=["post"], url_path="greetings")
    def greet(self, request: Request, id: str) -> HttpResponse:
        """Greet the opponent. It ends a wait for `changes`, but leaves the `moment` as it is."""
        table, seat = self._own(id)
        return _answer(greetings.greet(table, seat, **validated_data(GreetingSerializer, request)), seat)

    @extend_schema(request=None, responses=CardTableSerializer, parameters=[ID, SEAT])
    @action(detail=True, methods=["post"])
    def rematch(self, request: Request, id: str) -> HttpResponse:
        """Offer a rematch, or accept the opponent's offer. Once both have asked, `rematch` names the next table."""
        check_no_body(request)
        table, seat = self._own(id)
        access.NEW_GAMES.spend(client_address(request))
        return _answer(rematches.ask(table, seat), seat)

    @extend_schema(request=None, responses={200: CardTableSerializer}, parameters=[ID, SEAT])
    @rematch.mapping.delete
    def decline_rematch(self, request: Request, id: str) -> HttpResponse:
        """Decline the opponent's offer of a rematch, or withdraw your own."""
        check_no_body(request)
        table, seat = self._own(id)
        return _answer(rematches.decline(table), seat)

    @extend_schema(responses={(200, "application/jsonl"): OpenApiTypes.BINARY}, parameters=[ID])
    @action(detail=True)
    def download(self, request: Request, id: str) -> HttpResponse:
        """Once it is over, the match file that `upcard verify` checks."""
        return downloads.match_file(self._find(id)[0])

    def _find(self, id: str) -> tuple[Table, int | None]:
        request = self.request
        try:
            table, seat = access.find(request, id)
        except Http404:
            CALLS.spend(caller(request))
            raise
        CALLS.spend(f"{caller(request)} at {id} in {seat}")
        return presence.hear(request, table, seat, moving=self.action == "moves"), seat

    def _own(self, id: str) -> tuple[Table, int]:
        table, seat = self._find(id)
        if seat is None:
            raise PermissionDenied("You have no seat at this table.")
        access.take_sole_hold(self.request, table, seat)
        return table, seat

    def _seated(self, table: Table, seat: int, status: int) -> HttpResponse:
        access.keep_seat(self.request, table)
        if not self.request.user.is_authenticated:
            get_token(self.request)  # A guest who goes on by cookie needs it.
        return _answer(play.reread(table), seat, status)


def _answer(table: Table, seat: int | None, status: int = 200) -> HttpResponse:
    """Django would render one of DRF's responses in two more trips to a thread."""
    return HttpResponse(_as_json(table, seat), content_type="application/json", status=status)


def _as_json(table: Table, seat: int | None) -> str:
    return json.dumps(state(table, seat), separators=(",", ":"))


def _audience(seat: int | None) -> Audience:
    return Audience(partial(_as_json, seat=seat), ("api", seat), partial(presence.longest_wait, seat=seat))
