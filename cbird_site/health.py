from django.http import HttpRequest, HttpResponse

from search.library import current_library


def healthz(request: HttpRequest) -> HttpResponse:
    current_library()
    return HttpResponse("ok\n", content_type="text/plain")
