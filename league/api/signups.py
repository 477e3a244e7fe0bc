"""Who is coming to an event, and who has paid."""

from django.db import transaction
from django.db.models import QuerySet
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import account
from core.api.inputs import validated_data
from league import access, signups
from league.api.base import BaseViewSet, create_schema, require_organiser, require_organiser_or_self
from league.api.events import EntryFilter
from league.api.serializers import BaseModelSerializer, VisibleRelatedField
from league.models import Payment, Signup
from league.validators import lock_event


class SignupSerializer(BaseModelSerializer):
    event = VisibleRelatedField(access.events)
    player = VisibleRelatedField(access.players)

    class Meta:
        model = Signup
        fields = ["id", "event", "player", "waiting"]
        read_only_fields = ["waiting"]


class SignupViewSet(BaseViewSet):
    queryset, serializer_class, filterset_class = Signup.objects.none(), SignupSerializer, EntryFilter

    def get_queryset(self) -> QuerySet[Signup]:
        return Signup.objects.filter(event__in=access.events(self.request), coming=True)

    @create_schema(SignupSerializer, "Sign a player up, as an organiser or as that player. Past the cap they wait.")
    @transaction.atomic
    def create(self, request: Request) -> Response:
        given = validated_data(SignupSerializer, request)
        require_organiser_or_self(request, given["event"].league, given["player"])
        lock_event(given["event"])
        new = not Signup.objects.filter(coming=True, **given).exists()
        return self.respond_with(signups.sign_up(**given), new=new)

    def destroy(self, request: Request, pk: str) -> Response:
        """Take a sign-up back. Its place goes to the head of the waiting list."""
        signup = self.get_object()
        require_organiser_or_self(request, signup.event.league, signup.player)
        signups.remove(signup)
        return Response(status=status.HTTP_204_NO_CONTENT)


class PaymentSerializer(BaseModelSerializer):
    event = VisibleRelatedField(access.events)
    player = VisibleRelatedField(access.players)

    class Meta:
        model = Payment
        fields = ["id", "event", "player"]


class PaymentViewSet(BaseViewSet):
    queryset, serializer_class, filterset_class = Payment.objects.none(), PaymentSerializer, EntryFilter

    def get_queryset(self) -> QuerySet[Payment]:
        return Payment.objects.filter(event__season__league__in=access.organised_leagues(self.request))

    @create_schema(PaymentSerializer, "Tick that a player has paid an event's fee. Only organisers see it.")
    @transaction.atomic
    def create(self, request: Request) -> Response:
        account(request)
        given = validated_data(PaymentSerializer, request)
        require_organiser(self.request, given["event"].league)
        lock_event(given["event"])
        new = not Payment.objects.filter(**given).exists()
        signups.mark_paid(given["event"], paid=[given["player"]])
        return self.respond_with(Payment.objects.get(**given), new=new)

    def destroy(self, request: Request, pk: str) -> Response:
        """Take the tick away."""
        payment = self.get_object()
        signups.mark_paid(payment.event, unpaid=[payment.player])
        return Response(status=status.HTTP_204_NO_CONTENT)
