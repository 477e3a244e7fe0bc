from django.urls import path, register_converter

from league.views.pad import cards, demo, links, partners, score
from league.views.pad.member import page

register_converter(partners.TableLetter, "table")

app_name = "pad"
urlpatterns = [
    path("p/", links.by_code, name="code"),
    path("p/<code>/", links.by_link, name="link"),
    path("players/<int:pk>/next/", page.own_page, name="next"),
    path("players/<int:pk>/app.webmanifest", page.manifest, name="manifest"),
    path("pad/", demo.demo_pad, name="demo"),
    path("pad-worker.js", score.worker, name="worker"),
    path("pad/token/", score.token, name="token"),
    path("pad/cards/", cards.of_demo, name="demo_cards"),
    path("matches/<int:pk>/pad/", score.score, name="score"),
    path("matches/<int:pk>/pad/act/", score.act, name="act"),
    path("matches/<int:pk>/pad/cards/", cards.of_match, name="cards"),
    path("matches/<int:pk>/<table:table>/pad/", score.score, name="score"),
    path("matches/<int:pk>/<table:table>/pad/act/", score.act, name="act"),
    path("matches/<int:pk>/<table:table>/pad/cards/", cards.of_match, name="cards"),
]
