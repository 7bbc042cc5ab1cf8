"""What has changed in the public catalogue, for those who keep a copy of it."""

from datetime import UTC, datetime

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import remove_query_param, replace_query_param

from catalog import feed
from catalog.models import Item
from search.api.endpoint import Endpoint, PageRequest
from search.api.representation import ChangeJson, records_json, timestamp
from search.api.schema import ref


class ChangesRequest(PageRequest):
    since = serializers.CharField(
        required=False,
        help_text="A date or a time in ISO 8601, such as 2026-05-01T12:00:00Z. UTC unless it says.",
    )
    cursor = serializers.CharField(
        required=False, help_text="Go on from an earlier answer. It overrides `since`."
    )

    def validate_since(self, text: str) -> feed.Cursor:
        try:
            # An unescaped + in a URL arrives as a space.
            moment = datetime.fromisoformat(text.replace(" ", "+") if "T" in text else text)
            return feed.Cursor.since(moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC))
        except (ValueError, OverflowError):
            raise serializers.ValidationError(_("A time is written like 2026-05-01T12:00:00Z.")) from None

    def validate_cursor(self, text: str) -> feed.Cursor:
        if (cursor := feed.Cursor.parse(text)) is None:
            raise serializers.ValidationError(_("This library gave no such cursor."))
        return cursor


class Changes(Endpoint):
    @extend_schema(
        "list_changes",
        [ChangesRequest],
        responses={200: ref("Changes")},
        summary="List changes",
        tags=["Items"],
    )
    def get(self, request: Request) -> Response:
        """The latest change of each item that is or was published, oldest first.

        An item that was withdrawn or taken down is `deleted`. Follow `next` until it is null, keep the last
        `cursor`, and ask with it next time.
        """
        given = self.parameters(ChangesRequest)
        page = feed.read(given.get("cursor") or given.get("since") or feed.Cursor(), given["limit"])
        items = list(Item.objects.published().filter(pk__in=[entry.item_id for entry in page.entries]))
        records = {record["id"]: record for record in records_json(items, self.origin)}
        results: list[ChangeJson] = [
            {
                "id": entry.item_id,
                "changed": timestamp(entry.changed),
                "deleted": entry.item_id not in records,
                "item": records.get(entry.item_id),
            }
            for entry in page.entries
        ]
        onward = replace_query_param(
            remove_query_param(request.build_absolute_uri(), "since"), "cursor", str(page.end)
        )
        return Response(
            {"results": results, "next": onward if page.has_more else None, "cursor": str(page.end)}
        )
