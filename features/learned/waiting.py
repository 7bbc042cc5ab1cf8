"""How long a request waits for the models to load."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from features.learned.client import patience

# A script would rather have the full answer a little later. A page does without the models.
API_SECONDS = 60

View = Callable[[HttpRequest], HttpResponse]


def middleware(get_response: View) -> View:
    def respond(request: HttpRequest) -> HttpResponse:
        with patience(API_SECONDS if request.path_info.startswith("/api/") else 0):
            return get_response(request)

    return respond
