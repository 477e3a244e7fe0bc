"""The site's routes, and views for test_web.py."""

import asyncio
import threading

from django.http import HttpResponse, JsonResponse, StreamingHttpResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from league.models import League
from upcard import urls
from upcard.urls import handler400, handler403, handler404, handler500  # noqa: F401
from upcard.web.connections import Connection

held = set()
released = asyncio.Event()


async def hold(request):
    leagues = await League.objects.acount()
    held.add(request)
    try:
        await released.wait()
    finally:
        held.remove(request)
    return HttpResponse(f"{leagues} leagues")


async def release(request):
    released.set()
    released.clear()
    return HttpResponse()


def hurry(request):
    Connection.patience = 2
    return HttpResponse()


def count(request):
    return JsonResponse({"held": len(held), "threads": threading.active_count()})


@csrf_exempt
def echo(request):
    return HttpResponse(f"{request.META['CONTENT_LENGTH']} {len(request.body)}")


def large(request):
    def parts():
        yield from [bytes(2**20)] * 12
        yield b"%d" % (1 / (League.objects.count() + int(request.GET.get("over", 1))))

    return StreamingHttpResponse(parts())


urlpatterns = [path(view.__name__, view) for view in (hold, release, hurry, count, echo, large)] + urls.urlpatterns
