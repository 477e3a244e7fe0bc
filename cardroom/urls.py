from django.urls import path

from cardroom import playing, replay

app_name = "cardroom"
urlpatterns = [
    path("play/", playing.start, name="start"),
    path("play/table/", playing.play, name="play"),
    path("matches/<int:pk>/replay/<int:game>/<int:number>/", replay.replay, name="replay"),
    path("duels/<int:pk>/<int:game>/<int:number>/", replay.replay, name="duel_replay"),  # In links that were shared.
]
