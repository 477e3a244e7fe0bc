"""The site's routes, and views for test_web.py."""

import threading
from collections import Counter

from django.http import HttpResponse, JsonResponse, StreamingHttpResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from cardroom import streams
from league.models import League
from upcard import urls
from upcard.urls import handler400, handler403, handler404, handler500  # noqa: F401
from upcard.web.connections import Connection
from upcard.web.handlers import THREADS

everyone = threading.Barrier(THREADS, timeout=30)


def meet(request):
    """It answers when every thread is in it, each with its connection."""
    leagues = League.objects.count()
    everyone.wait()
    return HttpResponse(f"{leagues} leagues")


def hurry(request):
    Connection.patience = 2
    return HttpResponse()


def count(request):
    waiting = sum(len(lookout.waiting) for lookout in list(streams._Lookout.on_duty.values()))
    threads = Counter(thread.name.partition("_")[0] for thread in threading.enumerate())
    return JsonResponse({"waiting": waiting, "threads": threads})


@csrf_exempt
def echo(request):
    return HttpResponse(f"{request.META['CONTENT_LENGTH']} {len(request.body)}")


def large(request):
    def parts():
        yield from [bytes(2**20)] * 12
        yield b"%d" % (1 / (League.objects.count() + int(request.GET.get("over", 1))))

    return StreamingHttpResponse(parts())


urlpatterns = [path(view.__name__, view) for view in (meet, hurry, count, echo, large)] + urls.urlpatterns
