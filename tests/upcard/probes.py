"""The site's routes, and views for test_web.py."""

import os
import resource
import threading

from django.db.backends.signals import connection_created
from django.http import HttpResponse, JsonResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from cardroom import streams
from league.models import League
from upcard import urls
from upcard.urls import handler400, handler403, handler404, handler500  # noqa: F401
from upcard.web import limits, server, threads

if seconds := os.environ.get("PROBE_TIMEOUT_SECONDS"):
    limits.STALL_SECONDS = server.KEEP_ALIVE_SECONDS = int(seconds)

threads.WAITS |= {"release", "status"}  # So that they get a spare thread while the others are held.
held, gate, opened = [], threading.Event(), []
connection_created.connect(lambda **details: opened.append(threading.get_native_id()), weak=False)


@csrf_exempt
def hold(request):
    """Keep a thread and a database connection until `release`."""
    held.append(League.objects.count())
    gate.wait(60)
    return redirect("/")


def release(request):
    gate.set()
    return HttpResponse()


def status(request):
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


def whose(request):
    """The view's thread, and how many database connections that thread has opened."""
    League.objects.count()
    return HttpResponse(f"{threading.get_native_id()} {opened.count(threading.get_native_id())}")


def large(request):
    def parts():
        yield from (b"x" * 2**20 for _ in range(int(request.GET.get("megabytes", 12))))
        yield b"%d" % (1 / (League.objects.count() + int(request.GET.get("over", 1))))

    return StreamingHttpResponse(parts())


views = hold, release, status, echo, large, whose
urlpatterns = [path(view.__name__, view, name=view.__name__) for view in views] + urls.urlpatterns
