from typing import Any

from rest_framework.response import Response
from rest_framework.views import exception_handler

from portal.refusals import Refused


def respond(error: Exception, context: dict[str, Any]) -> Response | None:
    if not isinstance(error, Refused):
        return exception_handler(error, context)
    about_field = {error.field: [str(error)]} if error.field else {}
    headers = {"Retry-After": str(error.retry_seconds)} if error.retry_seconds else {}
    return Response({"detail": str(error), **about_field}, status=error.status, headers=headers)
