"""Answering strangers from memory. A page is kept whole until any board changes, which one small query tells."""

import hashlib
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.contrib.messages.storage.cookie import CookieStorage
from django.core.cache.backends.locmem import LocMemCache
from django.db import connection
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import get_conditional_response, set_response_etag

from leaderboard.models import Board
from portal.access import View
from portal.api.throttling import Throttle

MAX_PAGES = 200
MAX_PAGE_BYTES = 1 << 20

# Apart from Django's own cache, where a crawl through many URLs would push out the counts behind the rate limits.
_pages = LocMemCache(__name__, {"OPTIONS": {"MAX_ENTRIES": MAX_PAGES}})
_VARIES_BY = ("HTTP_HOST", "PATH_INFO", "QUERY_STRING", "HTTP_ACCEPT")


def kept(view: View) -> View:
    """Mark a public view that shows nothing but releases and boards."""

    @wraps(view)
    def marked(request: HttpRequest, **route: Any) -> HttpResponseBase:
        edition = _edition()  # read first: a page that straddles a change must count as the older
        response = view(request, **route)
        response.edition = edition  # type: ignore[attr-defined]
        return response

    return marked


class KeptPagesMiddleware:
    """Stands first, so that a kept page has every header that the others added and costs none of their time."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.method not in ("GET", "HEAD"):
            return self.get_response(request)
        key = _key(request) if _is_stranger(request) else None
        if (response := _recall(request, key)) is None:
            response = self.get_response(request)
            if response.status_code != 200 or not hasattr(response, "edition"):
                return response
            set_response_etag(response)
            response["Cache-Control"] = "no-cache" if key else "private, no-cache"
            _keep(key, response, response.edition)
        return get_conditional_response(request, etag=response["ETag"], response=response) or response


def _recall(request: HttpRequest, key: str | None) -> HttpResponse | None:
    edition, response = _pages.get(key, (None, None)) if key else (None, None)
    if response is None or edition != _edition():
        return None
    # Past the rate limit, the request goes on to the API's view, which refuses it and says when to retry.
    request.user = AnonymousUser()
    limited = request.path_info.startswith("/api/") and not Throttle().allow_request(request, None)  # type: ignore[arg-type]
    return None if limited else response


def _keep(key: str | None, response: HttpResponse, edition: tuple | None) -> None:
    if key and edition and not response.cookies and len(response.content) <= MAX_PAGE_BYTES:
        _pages.set(key, (edition, HttpResponse(response.content, headers=dict(response.headers))))


def _edition() -> tuple | None:
    """None before the first release. Plain SQL, since building it through the ORM costs more than a whole request."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT COUNT(*), SUM(revision), MAX(updated_at) FROM {Board._meta.db_table}")
        edition = cursor.fetchone()
    return edition if edition[0] else None


def _is_stranger(request: HttpRequest) -> bool:
    personal = (settings.SESSION_COOKIE_NAME, CookieStorage.cookie_name)
    return "HTTP_AUTHORIZATION" not in request.META and request.COOKIES.keys().isdisjoint(personal)


def _key(request: HttpRequest) -> str:
    return hashlib.sha256(
        repr([request.method, request.scheme, *map(request.META.get, _VARIES_BY)]).encode()
    ).hexdigest()
