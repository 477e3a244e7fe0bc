"""What the OpenAPI schema says of every operation."""

from typing import Any, cast

from drf_spectacular import openapi
from drf_spectacular.utils import OpenApiParameter

from core.api.errors import ErrorSerializer
from core.api.inputs import StrictView
from core.idempotency import HEADER

KEY_PARAMETER = OpenApiParameter(
    HEADER,
    str,
    "header",
    description="Any text of your own. Sent again within 24 hours, it gives the first answer and changes nothing.",
)


class AutoSchema(openapi.AutoSchema):
    """Add each operation's query parameters and error response, and the idempotency key of a write."""

    def get_override_parameters(self) -> Any:
        query = cast(StrictView, self.view).get_query_serializer(self.method)
        key = [] if self.method == "GET" else [KEY_PARAMETER]
        return [*super().get_override_parameters(), *([query] if query().fields else []), *key]

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        if operation := super().get_operation(*args, **kwargs):
            content = {"application/json": {"schema": self.resolve_serializer(ErrorSerializer, "response").ref}}
            operation["responses"]["4XX"] = {"content": content, "description": "Refused. The message says why."}
        return operation
