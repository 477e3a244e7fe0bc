from django.urls import include, path

from bots.views import assignments, bots, contests, duels, kit, sources, students, uploads

pages = [
    path("bots/", bots.mine, name="mine"),
    path("bots/upload/", uploads.upload, name="upload"),
    path("bots/starter/", uploads.download_starter, name="starter"),
    path("bots/kit/<str:filename>", kit.download, name="kit"),
    path("bots/challenge/", duels.challenge, name="challenge"),
    path("bots/<int:pk>/", bots.bot, name="bot"),
    path("bots/<int:pk>/enter/", bots.enter, name="enter"),
    path("bots/<int:pk>/retire/", bots.retire, name="retire"),
    path("bots/<int:pk>/v<int:number>/", bots.version, name="version"),
    path("bots/<int:pk>/v<int:number>/source/", bots.source, name="source"),
    path("bots/<int:pk>/v<int:number>/test/", bots.test, name="test"),
    path("bots/<int:pk>/v<int:number>/note/", bots.note, name="note"),
    path("bots/<int:pk>/v<int:number>/restore/", bots.restore, name="restore"),
    path("duels/<int:pk>/", duels.duel, name="duel"),
    path("duels/<int:pk>/cancel/", duels.cancel, name="cancel"),
    path("duels/<int:pk>/match.jsonl", duels.transcript, name="transcript"),
    path("contests/new/", contests.start, name="new_contest"),
    path("join/", students.join, name="join"),
    path("students/<int:pk>/", students.student, name="student"),
    path("leagues/<slug:slug>/contest/", contests.contest, name="contest"),
    path("leagues/<slug:slug>/contest/settings/", contests.settings, name="contest_settings"),
    path("leagues/<slug:slug>/contest/roster.<slug:extension>", contests.download_roster, name="roster"),
    path("leagues/<slug:slug>/contest/plan/", contests.plan, name="plan"),
    path("leagues/<slug:slug>/assignments/new/", assignments.new, name="new_assignment"),
    path("leagues/<slug:slug>/gradebook/", assignments.gradebook, name="gradebook"),
    path(
        "leagues/<slug:slug>/gradebook/<slug:shape>.<slug:extension>",
        assignments.download_gradebook,
        name="download_gradebook",
    ),
    path("assignments/<int:pk>/", assignments.assignment, name="assignment"),
    path("assignments/<int:pk>/change/", assignments.edit, name="edit_assignment"),
    path("assignments/<int:pk>/delete/", assignments.delete, name="delete_assignment"),
    path("assignments/<int:pk>/sources.zip", sources.of_assignment, name="assignment_sources"),
    path("assignments/<int:pk>/students/<int:student>/", assignments.grade, name="grade"),
    path("events/<int:pk>/control/", contests.control, name="control"),
    path("events/<int:pk>/grades.<slug:extension>", contests.grades, name="grades"),
    path("events/<int:pk>/sources.zip", sources.of_event, name="sources"),
    path("events/<int:pk>/bots/", duels.event_panel, name="event_panel"),
]

urlpatterns = [path("", include((pages, "bots")))]
