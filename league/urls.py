from django.urls import include, path

from league.views.public import events, home, leagues, matches, players, signups

pages = [
    path("leagues/", home.all_leagues, name="all"),
    path("leagues/<slug:slug>/", leagues.league, name="league"),
    path("leagues/<slug:slug>/season/", leagues.current_season, name="current_season"),
    path("leagues/<slug:slug>/players/", players.players, name="players"),
    path("leagues/<slug:slug>/calendar.ics", leagues.calendar, name="calendar"),
    path("leagues/<slug:slug>/embed/", leagues.embed, name="embed"),
    path("leagues/<slug:slug>/embed/<int:pk>/", leagues.embed, name="embed_event"),
    path("seasons/<int:pk>/", leagues.season, name="season"),
    path("events/<int:pk>/", events.event, name="event"),
    path("events/<int:pk>/live/", events.live, name="live"),
    path("events/<int:pk>/crosstable/", events.crosstable, name="crosstable"),
    path("events/<int:pk>/rules/", events.rules, name="event_rules"),
    path("events/<int:pk>/matches/", events.matches, name="matches"),
    path("events/<int:pk>/reply/", signups.reply, name="reply"),
    path("events/<int:pk>/ask/<slug:key>/", signups.ask, name="ask"),
    path("rounds/<int:pk>/", events.round_, name="round"),
    path("matches/<int:pk>/", matches.match, name="match"),
    path("matches/<int:pk>/countdowns/", matches.countdowns, name="countdowns"),
    path("players/<int:pk>/", players.player, name="player"),
]

urlpatterns = [
    path("", home.home, name="home"),
    path("", include((pages, "league"))),
    path("", include("league.views.desk.urls")),
    path("", include("league.views.pad.urls")),
    path("", include("league.views.mail")),
]
