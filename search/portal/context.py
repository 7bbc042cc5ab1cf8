from django.conf import settings
from django.http import HttpRequest


def site(request: HttpRequest) -> dict[str, str | bool]:
    return {
        "library_name": settings.CBIRD_NAME,
        "language": settings.LANGUAGE_CODE,
        "by_meaning": settings.CBIRD_SEMANTIC,
    }
