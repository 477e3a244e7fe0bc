from django.urls import path

from cardroom import playing, replay

app_name = "cardroom"
urlpatterns = [
    path("play/", playing.start, name="start"),
    path("play/table/", playing.play, name="play"),
    path("duels/<int:pk>/<int:game>/<int:number>/", replay.replay, name="replay"),
]
