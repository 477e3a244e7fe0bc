from django.urls import path

from league.views.desk import corrections, event, leagues, members, paper_results, printouts, room, seasons, stages

app_name = "desk"
urlpatterns = [
    path("start/", leagues.start, name="start"),
    path("leagues/<slug:slug>/rules/", leagues.rules, name="rules"),
    path("leagues/<slug:slug>/manage/", leagues.manage, name="league"),
    path("leagues/<slug:slug>/manage/settings/", leagues.settings, name="settings"),
    path("leagues/<slug:slug>/manage/rules/", leagues.house_rules, name="house_rules"),
    path("leagues/<slug:slug>/manage/organisers/", leagues.organisers, name="organisers"),
    path("leagues/<slug:slug>/manage/delete/", leagues.delete, name="delete"),
    path("leagues/<slug:slug>/manage/season/", seasons.season, name="season"),
    path("leagues/<slug:slug>/manage/new-season/", seasons.roll_over, name="roll_over"),
    path("leagues/<slug:slug>/manage/new-event/", seasons.new_event, name="new_event"),
    path("leagues/<slug:slug>/manage/play-off/", stages.playoff, name="playoff"),
    path("leagues/<slug:slug>/manage/divisions/", stages.season_divisions, name="divisions"),
    path("leagues/<slug:slug>/manage/members/", members.roster, name="members"),
    path("leagues/<slug:slug>/manage/cards/", printouts.player_cards, name="cards"),
    path("seasons/<int:pk>/reopen/", seasons.reopen_season, name="reopen_season"),
    path("players/<int:pk>/manage/", members.member, name="member"),
    path("players/<int:pk>/manage/act/", members.member_action, name="member_action"),
    path("players/<int:pk>/merge/", members.merge, name="merge"),
    path("players/<int:pk>/claim/", members.claim, name="claim"),
    path("events/<int:pk>/desk/", event.desk, name="event"),
    path("events/<int:pk>/desk/settings/", seasons.event_settings, name="event_settings"),
    path("events/<int:pk>/desk/rules/", seasons.event_rules, name="event_rules"),
    path("events/<int:pk>/desk/sections/", stages.event_sections, name="sections"),
    path("events/<int:pk>/desk/delete/", seasons.delete_event, name="delete_event"),
    path("events/<int:pk>/desk/results/", paper_results.grid, name="grid"),
    path("events/<int:pk>/desk/print/<slug:what>/", printouts.event_printout, name="print"),
    path("events/<int:pk>/room/", room.room, name="room"),
    path("matches/<int:pk>/corrections/", corrections.overview, name="corrections"),
    path("matches/<int:pk>/corrections/<slug:what>/", corrections.correct, name="correct"),
]
