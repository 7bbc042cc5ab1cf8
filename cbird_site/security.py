"""Guards around every request."""

import time
from collections.abc import Callable

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from rest_framework.throttling import BaseThrottle

from catalog.views import refusal

View = Callable[[HttpRequest], HttpResponse]

# The hash is that of the one rule which the zoom viewer adds to a page; it decodes tiles in a worker.
POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; worker-src 'self' blob:; object-src 'none'; "
    "style-src 'self' 'sha256-9xTiqzfwFaL2SGb1rmr8gysEwVVjIvqWAgmZgqFqpEE='; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def content_security_policy(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def rate_limit(get_response: View) -> View:
    """Count each address's requests by the minute. Thumbnails are cheap and come by the hundred, so they are free."""

    def middleware(request: HttpRequest) -> HttpResponse:
        limit = settings.CBIRD_REQUESTS_PER_MINUTE
        if not limit or (request.path.startswith("/items/") and "/stills/" in request.path):
            return get_response(request)
        minute, second = divmod(int(time.time()), 60)
        key = f"requests:{minute}:{BaseThrottle().get_ident(request)}"  # type: ignore[arg-type]
        if cache.add(key, 1, timeout=120) or cache.incr(key) <= limit:
            return get_response(request)
        cause = _("Too many requests: the limit is %d a minute.") % limit
        return refusal(429, None, cause, retry_seconds=60 - second)

    return middleware
