from django.urls import path

from jobs import views

app_name = "jobs"
urlpatterns = [
    path("<slug:key>/", views.progress, name="progress"),
    path("<slug:key>/cancel/", views.cancel, name="cancel"),
    path("<slug:key>/file/", views.file, name="file"),
]
