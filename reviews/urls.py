from django.urls import path

from reviews.views import matches, practice, records

app_name = "reviews"
urlpatterns = [
    path("reviews/<id>/", matches.match, name="match"),
    path("reviews/<id>/<int:number>/", matches.game, name="game"),
    path("reviews/<id>/<int:game>/<int:hand>/<int:move>/", practice.retry, name="retry"),
    path("tables/<id>/hint/", practice.hint, name="hint"),
    path("play/accuracy/", records.person, name="mine"),
    path("players/<int:pk>/accuracy/", records.person, name="player"),
    path("bots/<int:pk>/v<int:number>/losses/", records.losses, name="losses"),
]
