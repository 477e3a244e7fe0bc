from django.urls import path

from cardroom import replay
from cardroom.views import lobby, room, settings

app_name = "cardroom"
urlpatterns = [
    path("play/", lobby.start, name="start"),
    path("play/table/", lobby.latest, name="play"),
    path("play/join/", lobby.by_code, name="code"),
    path("play/join/<code>/", lobby.join, name="join"),
    path("play/seat/<key>/", lobby.by_seat_key, name="seat"),
    path("tables/<id>/", room.table, name="table"),
    path("tables/<id>/events/", room.events, name="events"),
    path("tables/<id>/presence/", room.check_in, name="check_in"),
    path("tables/<id>/presence/frame/", room.check_in_frame, name="check_in_frame"),
    path("tables/<id>/download/", room.download, name="download"),
    path("tables/<id>/hands/<int:game>/<int:number>/", room.hand, name="hand"),
    path("matches/<int:pk>/table/", settings.sit, name="sit"),
    path("matches/<int:pk>/table/void/", settings.void, name="void"),
    path("matches/<int:pk>/table/seats/<int:seat>/free/", settings.free_seat, name="free_seat"),
    path("events/<int:pk>/online/", settings.event_terms, name="event_terms"),
    path("bots/<int:pk>/people/", settings.bot_terms, name="bot_terms"),
    path("matches/<int:pk>/replay/<int:game>/<int:number>/", replay.replay, name="replay"),
]
