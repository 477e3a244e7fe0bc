from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from accounts.lockouts import SIGN_INS, by_address
from core.views import logo
from league.admin.pickers import Suggestions
from moderation.views import report
from upcard import manual

manual_pages = [path("", manual.contents, name="contents"), path("<slug:slug>/", manual.chapter, name="chapter")]

urlpatterns = [
    path("", include("cardroom.urls")),  # These two first, as the busiest.
    path("api/", include("upcard.api")),
    path("admin/login/", by_address(SIGN_INS, admin.site.login)),
    path("admin/autocomplete/", admin.site.admin_view(Suggestions.as_view(admin_site=admin.site))),
    path("admin/password_change/", RedirectView.as_view(pattern_name="accounts:password")),  # It can revoke tokens.
    path("admin/", admin.site.urls),
    path("accounts/", include("accounts.urls")),
    path("logo/<slug:digest>/", logo, name="logo"),
    path("report/", report, name="report"),
    path("jobs/", include("jobs.urls")),
    path("manual/", include((manual_pages, "manual"))),
    path("", include("league.urls")),
    path("", include("bots.urls")),
    path("", include("backups.urls")),  # Before sheets, whose tables would match league.upcard.
    path("", include("sheets.urls")),
    path("", include("reviews.urls")),
]

handler400 = "core.errors.bad_request"
handler403 = "core.errors.permission_denied"
handler404 = "core.errors.not_found"
handler500 = "core.errors.server_error"
