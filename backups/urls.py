from django.urls import path

from backups import views

app_name = "backups"
urlpatterns = [
    path("leagues/<slug:slug>/export/league.upcard", views.download, name="download"),
    path("load/", views.load, name="load"),
]
