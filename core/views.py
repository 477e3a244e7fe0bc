from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from core.models import SiteSettings


@require_safe
def logo(request: HttpRequest, digest: str) -> HttpResponse:
    row = get_object_or_404(SiteSettings, logo_digest=digest)
    for_good = {"Cache-Control": "public, max-age=31536000, immutable"}
    return HttpResponse(bytes(row.logo), content_type=row.logo_type, headers=for_good)
