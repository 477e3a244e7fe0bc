from typing import Any

from asgiref.sync import iscoroutinefunction, markcoroutinefunction
from django.http import HttpRequest
from whitenoise.middleware import WhiteNoiseMiddleware


class StaticFiles(WhiteNoiseMiddleware):  # type: ignore[misc]
    """WhiteNoise, standing aside for an async view, for which it would hold a thread."""

    async_capable = True

    def __init__(self, get_response: Any) -> None:
        self.aside = iscoroutinefunction(get_response)
        if self.aside:
            self.get_response = get_response
            markcoroutinefunction(self)
        else:
            super().__init__(get_response)

    def __call__(self, request: HttpRequest) -> Any:
        return self.get_response(request) if self.aside else super().__call__(request)
