"""The routes under /api/."""

from csp.decorators import csp_update
from django.urls import include, path
from drf_spectacular.views import SpectacularSwaggerSplitView
from rest_framework.routers import DefaultRouter
from rest_framework.viewsets import ViewSetMixin

from bots.api.assignments import AssignmentViewSet
from bots.api.bots import BotViewSet
from bots.api.duels import DuelViewSet
from bots.api.events import RungViewSet, RunViewSet
from bots.api.students import StudentViewSet
from bots.api.versions import VersionViewSet
from cardroom import api as cardroom
from cardroom.api_lists import OnlineMatchViewSet
from core.api.views import SchemaView
from games.api.judge import Judge
from league.api import challenges, events, kept_hands, leagues, matches, notices, pairs, players, signups, stages
from reviews.api import GameReview

router = DefaultRouter()
router.include_format_suffixes = False
RESOURCES: dict[str, type[ViewSetMixin]] = {
    "tables": cardroom.TableViewSet,  # First, as the busiest.
    "leagues": leagues.LeagueViewSet,
    "seasons": leagues.SeasonViewSet,
    "players": players.PlayerViewSet,
    "ratings": players.RatingViewSet,
    "events": events.EventViewSet,
    "entries": events.EntryViewSet,
    "signups": signups.SignupViewSet,
    "payments": signups.PaymentViewSet,
    "rounds": events.RoundViewSet,
    "sections": stages.SectionViewSet,
    "divisions": stages.DivisionViewSet,
    "playoffs": stages.PlayoffViewSet,
    "idle": stages.IdlePlayerViewSet,
    "starting-orders": stages.StartingOrderViewSet,
    "brackets": stages.BracketViewSet,
    "matches": matches.MatchViewSet,
    "challenges": challenges.ChallengeViewSet,
    "free-players": challenges.AvailabilityViewSet,
    "kept-hands": kept_hands.KeptHandsViewSet,
    "notices": notices.NoticeViewSet,
    "bots": BotViewSet,
    "versions": VersionViewSet,
    "students": StudentViewSet,
    "duels": DuelViewSet,
    "runs": RunViewSet,
    "rungs": RungViewSet,
    "assignments": AssignmentViewSet,
    "online-matches": OnlineMatchViewSet,
}
for prefix, viewset in RESOURCES.items():
    router.register(prefix, viewset, prefix)

# Swagger UI styles its elements from its script.
docs = csp_update({"style-src": ["'self'", "'unsafe-inline'"]})(
    SpectacularSwaggerSplitView.as_view(url_name="api-schema", template_name="site/api_docs.html")
)

calls = [
    path("judge/", Judge.as_view(), name="judge"),
    path("pairs/", pairs.PairsView.as_view(), name="pairs"),
    path("reviews/<id>/<int:game>/", GameReview.as_view(), name="review"),
]

urlpatterns = [
    path("v1/", include(([*calls, *router.urls], "api"))),
    path("schema/", SchemaView.as_view(), name="api-schema"),
    path("docs/", docs, name="api-docs"),
]
