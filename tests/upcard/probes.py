"""The site's routes, and views for test_web.py."""

import os
import resource
import threading

from django.http import HttpResponse, JsonResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from cardroom import streams
from league.models import League
from upcard import urls
from upcard.urls import handler400, handler403, handler404, handler500  # noqa: F401
from upcard.web import limits, server

if seconds := os.environ.get("PROBE_TIMEOUT_SECONDS"):
    limits.STALL_SECONDS = server.KEEP_ALIVE_SECONDS = int(seconds)

held, gate = [], threading.Event()


@csrf_exempt
def hold(request):
    """Keep a thread and a database connection until `release`."""
    held.append(League.objects.count())
    gate.wait(60)
    return redirect("/")


async def release(request):
    gate.set()
    return HttpResponse()


async def status(request):
    return JsonResponse(
        {
            "waiting": len(streams._watcher.waiting),
            "held": len(held),
            "threads": threading.active_count(),
            "peak_kb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
        }
    )


@csrf_exempt
def echo(request):
    return HttpResponse(f"{request.META['CONTENT_LENGTH']} {len(request.body)}")


def large(request):
    def parts():
        yield from (b"x" * 2**20 for _ in range(int(request.GET.get("megabytes", 12))))
        yield b"%d" % (1 / (League.objects.count() + int(request.GET.get("over", 1))))

    return StreamingHttpResponse(parts())


urlpatterns = [path(view.__name__, view) for view in (hold, release, status, echo, large)] + urls.urlpatterns
