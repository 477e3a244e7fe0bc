from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.functional import cached_property
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from core.ids import MAX_ID
from games import scoresheet
from games.actions import MAX_TOTAL, facts_from
from games.api.serializers import HandResultSerializer, HouseRulesField, RulesSerializer, seat
from games.models import Game, Hand
from league import access, events, leagues
from league.models import Entry, Event, Fixture, League, Player, Rating, Round, Season
from league.models.events import validate_start
from league.tiebreaks import Tiebreak
from upcard_kit.gin.cards import DECK
from upcard_kit.gin.scoring import MAX_DEADWOOD, MAX_HAND_POINTS, Column, HandScore, score_hand


@extend_schema_field({"type": "integer", "minimum": 1, "maximum": MAX_ID})
class VisibleRelatedField(serializers.Field[Any, Any, Any, Any]):
    """The id of a row that the caller may see."""

    def __init__(self, rows: Callable[[Any], QuerySet[Any]], **options: Any) -> None:
        super().__init__(**options)
        self.rows = rows

    def to_internal_value(self, data: Any) -> Any:
        pk = serializers.IntegerField(min_value=1, max_value=MAX_ID).run_validation(data)
        if row := self.rows(self.context["request"]).filter(pk=pk).first():
            return row
        raise serializers.ValidationError(f"There is none with the id {pk}.")

    def get_attribute(self, instance: Any) -> Any:
        return getattr(instance, f"{self.source}_id")

    def to_representation(self, value: Any) -> Any:
        return value


def tiebreaks() -> serializers.ListField:
    return serializers.ListField(
        child=serializers.ChoiceField([each.value for each in Tiebreak]), required=False, max_length=10
    )


class BaseModelSerializer(serializers.ModelSerializer[Any]):
    """Checks shapes only. Whether a change is allowed is for the write functions to say."""

    def get_validators(self) -> list[Any]:
        return []


class LeagueSerializer(BaseModelSerializer):
    rules = RulesSerializer(source="rules.to_dict", read_only=True)
    house_rules = HouseRulesField(required=False)
    tiebreaks = tiebreaks()

    class Meta:
        model = League
        fields = ["id", "slug", "kind", "sample", *leagues.LEAGUE_SETTINGS, "rules"]
        read_only_fields = ["slug", "sample"]


class SeasonSerializer(BaseModelSerializer):
    league = VisibleRelatedField(access.leagues)
    closed = serializers.BooleanField(required=False, help_text="Set false to make it the current season again.")
    end_running = serializers.BooleanField(
        write_only=True,
        required=False,
        help_text="Close the current season even if that finishes its events and voids their unfinished matches.",
    )

    class Meta:
        model = Season
        fields = ["id", "league", *leagues.SEASON_SETTINGS, "closed", "end_running"]


class StartField(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> Any:
        try:
            validate_start(moment := super().to_internal_value(value))
        except OverflowError:  # DRF lets it through for a time with no offset.
            self.fail("overflow")
        return moment


class EventSerializer(BaseModelSerializer):
    starts_at = StartField(required=False, allow_null=True, help_text="With no offset, in the league's time zone.")
    league = VisibleRelatedField(access.leagues)
    tiebreaks = tiebreaks()
    rules = RulesSerializer(source="rules.to_dict", read_only=True)
    house_rules = HouseRulesField(required=False)
    state = serializers.ChoiceField(Event.State.choices, required=False, help_text="Set it to move the event on.")
    finished = serializers.BooleanField(required=False, help_text="Its state is finished or cancelled.")
    paused = serializers.BooleanField(required=False, help_text="It has stopped running itself, until it is resumed.")
    applicable_settings = serializers.SerializerMethodField(help_text="The fields that have an effect in its format.")

    class Meta:
        model = Event
        fields = ["id", "league", "season", *events.EVENT_SETTINGS, "rules", "fed_by", "state", "finished", "paused"]
        fields += ["applicable_settings"]
        read_only_fields = ["season"]

    def get_applicable_settings(self, event: Event) -> list[str]:
        return events.applicable_settings(event)

    def to_representation(self, instance: Event) -> Any:
        with timezone.override(instance.league.zone):
            return super().to_representation(instance)


class RepeatSerializer(serializers.Serializer[Any]):
    until = serializers.DateField(write_only=True, help_text="The last day that may have a copy.")
    events = serializers.ListField(child=serializers.IntegerField(), read_only=True, help_text="The new events' ids.")


class RatingSerializer(BaseModelSerializer):
    name = serializers.CharField(source="player.name")

    class Meta:
        model = Rating
        fields = ["player", "name", "value", "deviation", "matches", "trail"]


class PlayerSerializer(BaseModelSerializer):
    league = VisibleRelatedField(access.leagues)
    email = serializers.CharField(max_length=254, allow_blank=True, required=False, help_text="Only for organisers.")
    rating = serializers.FloatField(source="rating.value", read_only=True, allow_null=True)
    partners = serializers.ListField(
        source="partner_ids", child=serializers.IntegerField(), read_only=True, help_text="Of a pair. Otherwise empty."
    )

    class Meta:
        model = Player
        fields = ["id", "league", "name", "email", "guest", "active", "rating", "partners"]

    def validate_email(self, address: str) -> str:
        """As an EmailField it would have a schema under which an empty string fits twice, and so is not valid."""
        return address and serializers.EmailField().run_validation(address)

    @cached_property
    def organised(self) -> set[int]:
        request = self.context.get("request")
        return set(access.organised_leagues(request).values_list("pk", flat=True)) if request else set()

    def to_representation(self, instance: Player) -> dict[str, Any]:
        shown = super().to_representation(instance)
        if instance.league_id not in self.organised:
            del shown["email"]
        return shown


class EntrySerializer(BaseModelSerializer):
    event = VisibleRelatedField(access.events)
    player = VisibleRelatedField(access.players)

    class Meta:
        model = Entry
        fields = ["id", "event", "player", "seed", "section", "withdrawn"]
        read_only_fields = ["seed", "section", "withdrawn"]


class RoundSerializer(BaseModelSerializer):
    event = VisibleRelatedField(access.events)
    number = serializers.IntegerField(min_value=1, max_value=10_000, help_text="Opening an open round changes nothing.")
    early = serializers.BooleanField(write_only=True, default=False, help_text="Go ahead while the last is in play.")
    byes = serializers.SerializerMethodField()
    version = serializers.IntegerField(read_only=True, help_text="It changes whenever a table is paired anew.")
    ends_at = serializers.DateTimeField(read_only=True, allow_null=True, help_text="While a timed round is in play.")

    class Meta:
        model = Round
        fields = ["id", "event", "number", "status", "early", "byes", "version", "ends_at"]
        read_only_fields = ["status"]

    def get_byes(self, round: Any) -> list[int]:
        return [fixture.home_id for fixture in round.byes]


class StandingSerializer(serializers.Serializer[Any]):
    rank = serializers.IntegerField(allow_null=True)
    shared = serializers.BooleanField()
    player = serializers.IntegerField(source="player.pk")
    name = serializers.CharField(source="player.name")
    points = serializers.FloatField(help_text="Net points, where the event or season is ranked by them.")
    won = serializers.IntegerField(source="record.won")
    drawn = serializers.IntegerField(source="record.drawn")
    lost = serializers.IntegerField(source="record.lost")
    byes = serializers.IntegerField(source="record.byes")
    points_for = serializers.IntegerField(source="record.points_for")
    points_against = serializers.IntegerField(source="record.points_against")
    note = serializers.CharField(allow_blank=True, help_text="What broke a tie.")
    part = serializers.CharField(allow_blank=True, help_text="The section or division that `rank` is in.")


class MatchSerializer(BaseModelSerializer):
    id = serializers.IntegerField(source="match_id", read_only=True)
    event = VisibleRelatedField(access.events)
    home = VisibleRelatedField(access.players, help_text="The player in seat 0.")
    away = VisibleRelatedField(access.players, help_text="The player in seat 1.")
    names = serializers.ListField(source="players", child=serializers.CharField(), read_only=True)
    played_on = serializers.DateField(source="match.played_on", read_only=True, allow_null=True)
    over = serializers.BooleanField(source="match.over", read_only=True)
    ending = serializers.CharField(source="match.ending", read_only=True, help_text="Empty, time or void.")
    winner = seat(source="match.winner", read_only=True, allow_null=True)
    games = serializers.ListField(source="match.games_won", child=serializers.IntegerField(), read_only=True)
    points = serializers.ListField(source="match.points", child=serializers.IntegerField(), read_only=True)
    hand_count = serializers.IntegerField(source="match.hand_count", read_only=True)
    partnership = serializers.BooleanField(source="match.partnership", read_only=True)
    length_kind = serializers.CharField(source="match.length_kind", read_only=True)

    class Meta:
        model = Fixture
        fields = [
            *("id", "event", "round", "table", "home", "away", "names", "played_on", "over", "ending", "winner"),
            *("games", "points", "hand_count", "double_forfeit", "disputed_by", "also_disputed", "length_kind"),
            "partnership",
        ]
        read_only_fields = ["round", "table", "double_forfeit", "disputed_by", "also_disputed"]


class ColumnSerializer(serializers.Serializer[Any]):
    points = serializers.ListField(source="score.totals", child=serializers.IntegerField())
    over = serializers.BooleanField(source="score.over")
    winner = seat(source="score.winner", allow_null=True)
    hands = serializers.SerializerMethodField(help_text="The numbers of the hands that score in it.")

    def get_hands(self, column: Column) -> list[int]:
        return [place + 1 for place in column.places]


class GameSerializer(BaseModelSerializer):
    points = serializers.ListField(child=serializers.IntegerField())
    columns = serializers.SerializerMethodField(help_text="The three games of a Hollywood sheet. Otherwise empty.")

    class Meta:
        model = Game
        fields = [
            *("number", "first_dealer", "ending", "forfeited_by", "over", "winner", "points", "hand_count"),
            "columns",
        ]

    @extend_schema_field(ColumnSerializer(many=True))
    def get_columns(self, game: Game) -> Any:
        if not game.match.length.in_columns(game.number, game):
            return []
        return ColumnSerializer(scoresheet.sheets(game.match)[0].score.columns, many=True).data


class ScoreSerializer(HandResultSerializer):
    arithmetic = serializers.CharField()


class FactsSerializer(serializers.Serializer[Any]):
    """A knock, or only a winner and points, or a cancelled hand."""

    knocker = seat(required=False, allow_null=True)
    knocker_deadwood = serializers.IntegerField(min_value=0, max_value=MAX_DEADWOOD, required=False, allow_null=True)
    defender_deadwood = serializers.IntegerField(min_value=0, max_value=MAX_DEADWOOD, required=False, allow_null=True)
    big_gin = serializers.BooleanField(default=False)
    upcard = serializers.ChoiceField([card.text for card in DECK], required=False, allow_blank=True, allow_null=True)
    winner = seat(required=False, allow_null=True)
    points = serializers.IntegerField(min_value=0, max_value=MAX_HAND_POINTS, required=False, allow_null=True)
    cancelled = serializers.BooleanField(default=False, write_only=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return {**attrs, "facts": facts_from(attrs)}


class NewHandSerializer(FactsSerializer):
    position = serializers.IntegerField(
        min_value=1,
        max_value=10**6,
        help_text="Its place among all the match's hands, from 1. The same hand sent again to its place adds nothing.",
    )
    table = seat(required=False, help_text="With partners: 0 for table A or 1 for B, and `position` is the deal.")


class HandSerializer(FactsSerializer):
    id = serializers.IntegerField()
    game = serializers.IntegerField(source="game.number")
    number = serializers.IntegerField(help_text="Its place in the game.")
    table = seat(help_text="With partners: 0 for table A or 1 for B. Otherwise 0.")
    cancelled = serializers.SerializerMethodField()  # type: ignore[assignment]
    score = serializers.SerializerMethodField()
    counts = serializers.SerializerMethodField(help_text="False if it lies beyond the end of its game or match.")

    @extend_schema_field(ScoreSerializer)
    def get_score(self, hand: Hand) -> Any:
        score: HandScore = score_hand(hand.facts, self.context["rules"])
        return ScoreSerializer(score).data

    def get_cancelled(self, hand: Hand) -> bool:
        return hand.knocker is None and hand.winner is None

    def get_counts(self, hand: Hand) -> bool:
        return hand.counts


class TotalsSerializer(serializers.Serializer[Any]):
    points = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=MAX_TOTAL), min_length=2, max_length=2
    )
    winner = seat(default=None, allow_null=True, help_text="Only where bonuses left the winner with the lower total.")


class EndingSerializer(serializers.Serializer[Any]):
    ending = serializers.ChoiceField(
        ["time", "forfeit", "double_forfeit", "void", "none"], help_text="none takes an early ending back."
    )
    seat = seat(required=False, help_text="Who forfeits.")


class VerdictSerializer(serializers.Serializer[Any]):
    agree = serializers.BooleanField(help_text="True confirms the result, and false disputes it.")
    reason = serializers.CharField(max_length=500, default="", allow_blank=True)


class ChangeSerializer(serializers.Serializer[Any]):
    notes = serializers.ListField(child=serializers.CharField(), help_text="What it changes, in sentences.")
