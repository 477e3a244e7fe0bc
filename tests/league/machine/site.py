"""The site with one more view, which makes whichever write it is handed, behind all the real middleware."""

from uuid import uuid4

from django.core.exceptions import ValidationError
from django.shortcuts import redirect
from django.test import Client
from django.urls import path

from core.idempotency import FIELD
from league.views.shortcuts import show_error
from sheets.reader.exceptions import SheetError
from upcard import urls

USER_ERRORS = (ValidationError, SheetError)


def write(request):
    sent = request.META["machine.request"]
    try:
        sent.call()
    except USER_ERRORS as error:
        sent.error = error
        show_error(request, str(error))
    except Exception as error:  # The site would make a page of some.
        sent.crash = error
    return redirect("/")


urlpatterns = [path("write/", write), *urls.urlpatterns]
_BROWSER = Client()


class Request:
    """A form with its key, which can be sent any number of times."""

    def __init__(self, call):
        self.call, self.key, self.error, self.crash = call, uuid4().hex, None, None

    def send(self):
        _BROWSER.cookies.clear()
        reply = _BROWSER.post("/write/", {FIELD: self.key}, **{"machine.request": self})
        if self.crash:
            raise self.crash
        assert reply.status_code == 302
        return self
