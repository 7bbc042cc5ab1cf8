"""What a visitor or an operator is told of an outage."""

import os
import sys
from typing import NoReturn

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views import defaults

from catalog.outages import Outage, outage_behind
from catalog.views import refusal

RETRY_SECONDS = 60


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the error."""
    if not (outage := outage_behind(sys.exception())):
        return defaults.server_error(request)
    text = _("The library cannot do that just now: %s. Try again later.") % outage
    if request.path_info.startswith("/api/"):
        return refusal(503, None, text, RETRY_SECONDS)
    return HttpResponse(text, "text/plain; charset=utf-8", 503, headers={"Retry-After": RETRY_SECONDS})


def leave(outage: Outage, error: Exception) -> NoReturn:
    """End a command, with the status that tells a supervisor or a script to try again."""
    print(
        f"cbird: stopped, because {outage} ({outage.detail}).",
        "What was done is kept. Once that is put right, run the same command again.",
        file=sys.stderr,
    )
    raise SystemExit(os.EX_TEMPFAIL) from error
