from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("admin/", admin.site.urls),
    path("accounts/", include("accounts.urls")),
    path("", include("league.urls")),
    path("", include("bots.urls")),
    path("", include("sheets.urls")),
]
