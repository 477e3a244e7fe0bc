"""The routes under /api/."""

from csp.decorators import csp_update
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import DefaultRouter
from rest_framework.viewsets import ViewSetMixin

from bots import api as bots
from cardroom import api as cardroom
from games.api import Judge
from league.api import leagues, matches, pairs, stages
from reviews.api import GameReview

router = DefaultRouter()
router.include_format_suffixes = False
RESOURCES: dict[str, type[ViewSetMixin]] = {
    "leagues": leagues.Leagues,
    "seasons": leagues.Seasons,
    "players": leagues.Players,
    "ratings": leagues.Ratings,
    "events": leagues.Events,
    "entries": leagues.Entries,
    "rounds": leagues.Rounds,
    "sections": stages.Sections,
    "divisions": stages.Divisions,
    "playoffs": stages.Playoffs,
    "idle": stages.Idle,
    "brackets": stages.Brackets,
    "matches": matches.Matches,
    "bots": bots.Bots,
    "versions": bots.Versions,
    "duels": bots.Duels,
    "runs": bots.Runs,
    "rungs": bots.Rungs,
    "tables": cardroom.Tables,
}
for prefix, rows in RESOURCES.items():
    router.register(prefix, rows, prefix)

# Swagger UI styles its elements from its script.
docs = csp_update({"style-src": ["'self'", "'unsafe-inline'"]})(
    SpectacularSwaggerSplitView.as_view(url_name="api-schema")
)

calls = [
    path("judge/", Judge.as_view(), name="judge"),
    path("pairs/", pairs.Pairs.as_view(), name="pairs"),
    path("reviews/<id>/<int:game>/", GameReview.as_view(), name="review"),
]

urlpatterns = [
    path("v1/", include(([*calls, cardroom.changes, *router.urls], "api"))),
    path("schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path("docs/", docs, name="api-docs"),
]
