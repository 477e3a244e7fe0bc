from django.urls import path, register_converter

from league.pad import arriving, cards, correcting, partners, scoring, trying

register_converter(partners.TableLetter, "table")

app_name = "pad"
urlpatterns = [
    path("p/", arriving.by_code, name="code"),
    path("p/<code>/", arriving.by_link, name="link"),
    path("players/<int:pk>/next/", arriving.next_match, name="next"),
    path("pad/", trying.try_pad, name="try"),
    path("pad-worker.js", scoring.worker, name="worker"),
    path("pad/cards/", cards.of_try, name="try_cards"),
    path("matches/<int:pk>/pad/", scoring.score, name="score"),
    path("matches/<int:pk>/pad/act/", scoring.act, name="act"),
    path("matches/<int:pk>/pad/cards/", cards.of_match, name="cards"),
    path("matches/<int:pk>/<table:table>/pad/", scoring.score, name="score"),
    path("matches/<int:pk>/<table:table>/pad/act/", scoring.act, name="act"),
    path("matches/<int:pk>/<table:table>/pad/cards/", cards.of_match, name="cards"),
    path("matches/<int:pk>/corrections/", correcting.overview, name="corrections"),
    path("matches/<int:pk>/corrections/<slug:what>/", correcting.correct, name="correct"),
]
