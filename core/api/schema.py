"""What the OpenAPI schema says of every operation."""

from typing import Any

from drf_spectacular import openapi
from drf_spectacular.utils import OpenApiParameter

from core.api.errors import ErrorSerializer
from core.idempotency import HEADER

KEY_PARAMETER = OpenApiParameter(
    HEADER,
    str,
    "header",
    description="Any text of your own. Sent again within 24 hours, it gives the first answer and changes nothing.",
)


class AutoSchema(openapi.AutoSchema):
    """Add the idempotency key to every write, and the error response to every operation."""

    def get_override_parameters(self) -> Any:
        return [*super().get_override_parameters(), *([] if self.method == "GET" else [KEY_PARAMETER])]

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        if operation := super().get_operation(*args, **kwargs):
            content = {"application/json": {"schema": self.resolve_serializer(ErrorSerializer, "response").ref}}
            operation["responses"]["4XX"] = {"content": content, "description": "Refused. The message says why."}
        return operation
