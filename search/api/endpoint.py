"""What every view of the API shares: who is asking, what their role allows, and how input is read."""

from collections.abc import Mapping
from typing import Any, ClassVar

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.utils import timezone
from django.utils.cache import patch_cache_control
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated, PermissionDenied
from rest_framework.permissions import AllowAny, BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from catalog.models.tokens import ApiToken
from catalog.views import origin_of
from search.clauses.fields import Strict
from search.engine import MAX_LIMIT

# Other APIs page and search by these. To let them by would give a client the first page for ever.
MISLEADING_PARAMETERS = frozenset({"page", "offset", "cursor", "after", "q", "search"})


class TokenAuthentication(BaseAuthentication):
    """Cookies count for nothing here, so no other site can make a librarian's browser write."""

    def authenticate(self, request: Request) -> tuple[Any, ApiToken] | None:
        scheme, _space, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() not in ("bearer", "token"):  # Basic may be meant for a proxy in front
            return None
        tokens = ApiToken.objects.filter(digest=ApiToken.digest_of(secret.strip()), user__is_active=True)
        if (token := tokens.select_related("user").first()) is None:
            raise AuthenticationFailed(_("This token is unknown, or has been revoked."))
        if token.last_used != (today := timezone.localdate()):
            ApiToken.objects.filter(pk=token.pk).update(last_used=today)
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class PageRequest(Strict):
    limit = serializers.IntegerField(default=20, min_value=1, max_value=MAX_LIMIT)


class Endpoint(APIView):
    authentication_classes = [TokenAuthentication]
    metadata_class = None
    # The permission that each HTTP method needs, as in {"POST": "catalog.add_item"}. Other methods are public.
    needs: ClassVar[Mapping[str, str]] = {}

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        # Both refusals go by the headers, before any of the body is read.
        super().initial(request, *args, **kwargs)
        if permission := self.needs.get("GET" if request.method == "HEAD" else str(request.method)):
            self.require(permission)
        self.check_size(int(request.META.get("CONTENT_LENGTH") or 0))

    def get_permissions(self) -> list[BasePermission]:
        """This refuses nothing, but the schema calls a token optional where it finds AllowAny."""
        return [] if self.request.method in self.needs else [AllowAny()]

    def require(self, permission: str) -> None:
        if not self.request.user.is_authenticated:
            raise NotAuthenticated(_("This needs a token, sent as “Authorization: Bearer TOKEN”."))
        if not self.request.user.has_perm(permission):
            raise PermissionDenied(_("The role of this token's user does not allow that."))

    def check_size(self, size: int) -> None:
        if size > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            raise RequestDataTooBig

    def finalize_response(self, request: Request, response: Response, *args: Any, **kwargs: Any) -> Response:
        if "Authorization" in request.headers:
            patch_cache_control(response, private=True)
        return super().finalize_response(request, response, *args, **kwargs)

    def body(self, kind: type[Strict]) -> dict[str, Any]:
        """The request's body, validated, or BadQuery."""
        return _validated(kind(data=self.request.data))

    def parameters(self, kind: type[Strict]) -> dict[str, Any]:
        """The query string, validated, or BadQuery. Parameters meant for others, such as caches, are let by."""
        names = MISLEADING_PARAMETERS.union(kind().fields)
        return _validated(kind(data={name: text for name, text in self.request.GET.items() if name in names}))

    @property
    def origin(self) -> str:
        return origin_of(self.request)


def _validated(asked: Strict) -> dict[str, Any]:
    asked.check()
    return asked.validated_data
