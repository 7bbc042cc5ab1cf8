"""Let pages on other sites read what is public (CORS).

The wildcard origin makes browsers withhold any answer to a request that carried cookies, and no page may send
a token, so nothing unpublished can be read this way and nothing can be written.
"""

import re

from django.http import HttpRequest, HttpResponse

from cbird_site.security import View

PUBLIC = re.compile(r"/(api/|iiif/|oai/?$|items/\d+/stills/)")
PREFLIGHT = {
    # A search is a POST.
    "Access-Control-Allow-Methods": "GET, HEAD, POST",
    "Access-Control-Allow-Headers": "Accept, Content-Type, If-None-Match",
    "Access-Control-Max-Age": "86400",
}


def middleware(handle: View) -> View:
    def share(request: HttpRequest) -> HttpResponse:
        if not PUBLIC.match(request.path_info):
            return handle(request)
        is_preflight = request.method == "OPTIONS" and "Access-Control-Request-Method" in request.headers
        response = HttpResponse(status=204, headers=PREFLIGHT) if is_preflight else handle(request)
        response["Access-Control-Allow-Origin"] = "*"
        response["Access-Control-Expose-Headers"] = "ETag, Link, Retry-After"
        return response

    return share
