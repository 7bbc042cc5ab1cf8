"""What a visitor or an operator is told of an outage."""

import os
import sys
from typing import NoReturn

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.views import defaults

from catalog.outages import Outage, outage_behind


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the error."""
    if not (outage := outage_behind(sys.exception())):
        return defaults.server_error(request)
    text = _("The library cannot do that just now: %s. Try again later.") % outage
    headers = {"Retry-After": "60"}
    if request.path_info.startswith("/api/"):
        return JsonResponse({"field": None, "detail": text}, status=503, headers=headers)
    return HttpResponse(text, "text/plain; charset=utf-8", 503, headers=headers)


def leave(outage: Outage, error: Exception) -> NoReturn:
    """End a command, with the status that tells a supervisor or a script to try again."""
    detail = str(error.__cause__ or error).strip().splitlines()[-1:]
    print(
        f"cbird: stopped, because {outage} ({''.join(detail)}).",
        "What was done is kept. Once that is put right, run the same command again.",
        file=sys.stderr,
    )
    sys.exit(os.EX_TEMPFAIL)
