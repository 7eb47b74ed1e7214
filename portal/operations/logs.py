"""A line for each request. Routes are logged by name, since a path may hold the secret of a link."""

import logging
import time
from collections.abc import Callable

from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponseBase

logger = logging.getLogger("portal.requests")

Respond = Callable[[HttpRequest], HttpResponseBase]


def log_requests(respond: Respond) -> Respond:
    if not logger.isEnabledFor(logging.INFO):
        raise MiddlewareNotUsed

    def logged(request: HttpRequest) -> HttpResponseBase:
        began = time.perf_counter()
        response = respond(request)
        facts = {
            "method": request.method,
            "route": request.resolver_match.view_name if request.resolver_match else None,
            "status": response.status_code,
            "milliseconds": round((time.perf_counter() - began) * 1000, 1),
        }
        logger.info("%(method)s %(route)s %(status)d", facts, extra=facts)
        return response

    return logged
