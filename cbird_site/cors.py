"""Let pages on other sites read what is public (CORS).

The wildcard origin makes browsers withhold any answer to a request that carried cookies, and no page may send
a token, so nothing unpublished can be read this way and nothing can be written.
"""

import re
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseBase

PUBLIC = re.compile(r"/(api/|iiif/|oai/?$|items/\d+/stills/)")
PREFLIGHT = {
    # A search is a POST.
    "Access-Control-Allow-Methods": "GET, HEAD, POST",
    "Access-Control-Allow-Headers": "Accept, Content-Type, If-None-Match",
    "Access-Control-Max-Age": "86400",
}

Handler = Callable[[HttpRequest], HttpResponseBase]


def middleware(handle: Handler) -> Handler:
    def share(request: HttpRequest) -> HttpResponseBase:
        if not PUBLIC.match(request.path_info):
            return handle(request)
        is_preflight = request.method == "OPTIONS" and "Access-Control-Request-Method" in request.headers
        response = HttpResponse(status=204, headers=PREFLIGHT) if is_preflight else handle(request)
        response["Access-Control-Allow-Origin"] = "*"
        response["Access-Control-Expose-Headers"] = "ETag, Link, Retry-After"
        return response

    return share
