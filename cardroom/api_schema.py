"""The shape of a card table in the API's schema. `cardroom.serializers.state` writes it."""

from typing import Any, get_args

from rest_framework import serializers

from cardroom import greetings
from cardroom.models import Table
from games.api.serializers import HandResultSerializer, RulesSerializer, SpreadSerializer, cards, pair_of, seat
from games.lengths import LengthKind
from upcard_kit.gin.notation import ACTIONS
from upcard_kit.gin.view import Phase


class LengthSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(LengthKind.values)
    count = serializers.IntegerField()


class SeenMoveSerializer(serializers.Serializer[Any]):
    seat = seat()
    do = serializers.ChoiceField(ACTIONS)
    card = serializers.CharField(allow_null=True)


class ViewSerializer(serializers.Serializer[Any]):
    phase = serializers.ChoiceField(get_args(Phase))
    hand = cards(help_text="Empty for a spectator.")
    taken = serializers.CharField(allow_null=True)
    drawn = serializers.CharField(allow_null=True)
    upcard = serializers.CharField()
    top_discard = serializers.CharField(allow_null=True)
    discard_pile = cards()
    stock_count = serializers.IntegerField()
    is_dealer = serializers.BooleanField()
    knock_limit = serializers.IntegerField()
    turn = serializers.IntegerField()
    history = SeenMoveSerializer(many=True)


class LegalMoveSerializer(serializers.Serializer[Any]):
    do = serializers.ChoiceField(ACTIONS)
    card = serializers.CharField(required=False)


class ClockReadingSerializer(serializers.Serializer[Any]):
    running = serializers.BooleanField()
    move = serializers.FloatField(help_text="The seconds left for this move.")
    reserve = serializers.FloatField(help_text="The seconds left in reserve.")


class FinishedGameSerializer(serializers.Serializer[Any]):
    winner = seat(allow_null=True)
    totals = pair_of(serializers.IntegerField())


class LastHandSerializer(HandResultSerializer):
    game = serializers.IntegerField()
    number = serializers.IntegerField()
    knocker = seat(allow_null=True)
    arithmetic = serializers.CharField(allow_blank=True)
    doubled = serializers.BooleanField()
    you = SpreadSerializer()
    opponent = SpreadSerializer()
    history = SeenMoveSerializer(many=True)


class GreetingSerializer(serializers.Serializer[Any]):
    greeting = serializers.ChoiceField(list(greetings.WORDS))


class SaidGreetingSerializer(GreetingSerializer):
    number = serializers.IntegerField(help_text="It rises with each of the table's greetings.")
    seat = seat()


class CardTableSerializer(serializers.Serializer[Any]):
    """A table as the caller may know it. They are seat 0, and first in every pair; a spectator sees the first seat."""

    id = serializers.CharField()
    code = serializers.CharField(allow_null=True, help_text="It gives a friend the second seat.")
    url = serializers.CharField()
    match = serializers.IntegerField(allow_null=True, help_text="The league match that is being played.")
    seat_key = serializers.CharField(allow_null=True, help_text="The secret of a seat that no account holds.")
    players = pair_of(serializers.CharField(allow_blank=True))
    rules = RulesSerializer()
    length = LengthSerializer()
    moment = serializers.IntegerField(help_text="It rises with each change.")
    waiting = serializers.CharField(allow_null=True, help_text="Why nothing is happening, unless a player is thinking.")
    to_move = seat(allow_null=True)
    game = serializers.IntegerField(allow_null=True)
    view = ViewSerializer(allow_null=True, help_text="Null before play begins.")
    legal_moves = LegalMoveSerializer(many=True)
    scores = pair_of(serializers.IntegerField(), help_text="Of the current game, with bonuses once it has ended.")
    games = FinishedGameSerializer(many=True)
    columns = serializers.ListField(child=pair_of(serializers.IntegerField()), help_text="Hollywood's running totals.")
    clocks = ClockReadingSerializer(many=True)
    present = pair_of(serializers.BooleanField(), help_text="Whether each was heard from in the last few seconds.")
    last_hand = LastHandSerializer(allow_null=True)
    over = serializers.BooleanField()
    ending = serializers.ChoiceField(Table.Ending.values, allow_null=True)
    winner = seat(allow_null=True)
    void = serializers.BooleanField(help_text="The league's match counts for neither player.")
    notices = serializers.ListField(child=serializers.CharField(), help_text="What both players should know.")
    memory_aid = serializers.BooleanField(help_text="Its page lists what the opponent has taken and discarded.")
    greetings = SaidGreetingSerializer(many=True, help_text="Each player's last.")
    rematch_offered_by = seat(allow_null=True)
    rematch = serializers.CharField(allow_null=True, help_text="The `id` of the next table, once both have agreed.")
    seed_hash = serializers.CharField(allow_null=True)
    seed = serializers.CharField(allow_null=True, help_text="Null until the table is over.")
    seat = seat(allow_null=True, help_text="The caller's seat in the match. Null for a spectator.")
