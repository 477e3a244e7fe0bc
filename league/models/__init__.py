"""League → Season → Event → Round → Fixture, and the Players who join events through Entries."""

from league.models.challenges import Availability, Challenge
from league.models.events import Entry, Event, LadderOrder, Round
from league.models.fixtures import Fixture
from league.models.kept_hands import KeptHands
from league.models.leagues import League, Season
from league.models.links import PlayerLink, Receipt
from league.models.notices import Notice, Subscription
from league.models.players import Placement, Player
from league.models.ratings import Forecast, Rating
from league.models.signups import Payment, Signup

__all__ = [
    "Availability",
    "Challenge",
    "Entry",
    "Event",
    "Fixture",
    "Forecast",
    "KeptHands",
    "LadderOrder",
    "League",
    "Notice",
    "Payment",
    "Placement",
    "Player",
    "PlayerLink",
    "Rating",
    "Receipt",
    "Round",
    "Season",
    "Signup",
    "Subscription",
]
