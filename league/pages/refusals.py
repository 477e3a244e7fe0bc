"""How pages pass a write function's refusal on to whoever asked."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.forms import BaseForm
from django.http import HttpRequest


@contextmanager
def refusals_on(form: BaseForm) -> Iterator[None]:
    try:
        yield
    except ValidationError as refusal:
        form.add_error(None, refusal.messages)


@contextmanager
def refusals_shown(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except ValidationError as refusal:
        messages.error(request, " ".join(refusal.messages))
