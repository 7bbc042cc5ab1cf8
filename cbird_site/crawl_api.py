"""The REST API's endpoints that start and watch crawls."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiExample, extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from catalog.curation.roles import PUBLISH
from catalog.models import Item
from cbird_site.crawl_json import CrawlJson, CrawlRequest, EventJson, SightingJson, SourceJson
from crawler import runs, tasks
from crawler.ad_hoc import AlreadyRunningError, source_like
from crawler.models import CrawlRun, CrawlSource, Event, Sighting, first_item
from crawler.reasons import Outcome
from search.api.endpoint import Endpoint, PageRequest
from search.api.faults import Fault
from search.clauses.fields import MAX_ID

WATCH, START = "crawler.view_crawlrun", "crawler.change_crawlsource"


class Paging(PageRequest):
    before = serializers.IntegerField(required=False, min_value=0, max_value=MAX_ID, help_text="An id.")


class CrawlPaging(Paging):
    source = serializers.IntegerField(required=False, min_value=1, max_value=MAX_ID)  # type: ignore[assignment]


class EventPaging(Paging):
    outcome = serializers.ChoiceField([each.value for each in Outcome if each.is_listed], required=False)


def lists(name: str, row: type[serializers.Serializer], paging: type[Paging] = Paging) -> Any:
    fields = {"results": row(many=True), "next": serializers.URLField(allow_null=True)}
    answers = {200: inline_serializer(f"{row.__name__.removesuffix('Json')}Page", fields)}
    return extend_schema(operation_id=name, tags=["Crawls"], parameters=[paging], responses=answers)


class Listing(Endpoint):
    needs = {"GET": WATCH}

    def page(self, rows: QuerySet[Any], row: type[serializers.Serializer], asked: dict[str, Any]) -> Response:
        limit = asked["limit"]
        found = list(rows.filter(pk__lt=asked.get("before", MAX_ID)).order_by("-pk")[: limit + 1])
        following = None
        if len(found) > limit:
            following = replace_query_param(self.request.build_absolute_uri(), "before", found[limit - 1].pk)
        return Response({"results": row(found[:limit], many=True).data, "next": following})


class Sources(Listing):
    @lists("list_crawl_sources", SourceJson)
    def get(self, request: Request) -> Response:
        """The crawl sources, newest first."""
        return self.page(CrawlSource.objects.all(), SourceJson, self.parameters(Paging))


class Crawls(Listing):
    needs = {"GET": WATCH, "POST": START}

    @lists("list_crawls", CrawlJson, CrawlPaging)
    def get(self, request: Request) -> Response:
        """The runs of every source, or of one, newest first."""
        asked, crawls = self.parameters(CrawlPaging), CrawlRun.objects.all()
        return self.page(
            crawls.filter(source=asked["source"]) if "source" in asked else crawls, CrawlJson, asked
        )

    @extend_schema(
        operation_id="start_crawl",
        tags=["Crawls"],
        request=CrawlRequest,
        responses={202: CrawlJson, 200: CrawlJson, 409: Fault},
        examples=[OpenApiExample("A saved source", {"source": 1}, request_only=True)],
    )
    def post(self, request: Request) -> Response:
        """Start a crawl of a source, or of URLs. If that one is under way, the answer is 200 and its run."""
        asked = self.body(CrawlRequest)
        try:
            run, is_new = tasks.start(asked.get("source") or self._source_for(CrawlSource(**asked)))
        except AlreadyRunningError:
            return Response(
                {"field": "urls", "detail": _("These are being crawled with other options.")}, 409
            )
        location = f"{self.origin}/api/v1/crawls/{run.pk}/"
        return Response(CrawlJson(run).data, 202 if is_new else 200, headers={"Location": location})

    def _source_for(self, wishes: CrawlSource) -> CrawlSource:
        self.require("crawler.add_crawlsource")
        if wishes.trusted:
            self.require(PUBLISH)
        if wishes.allow_private and not self.request.user.is_superuser:
            raise PermissionDenied(_("Only a superuser can allow private addresses."))
        return source_like(wishes)


class OneCrawl(Endpoint):
    needs = {"GET": WATCH}

    @extend_schema(operation_id="get_crawl", tags=["Crawls"], responses={200: CrawlJson})
    def get(self, request: Request, id: int) -> Response:
        """A run's state and counts. It is over when `ended` is set."""
        return Response(CrawlJson(get_object_or_404(CrawlRun, pk=id)).data)


class Stop(Endpoint):
    needs = {"POST": START}

    @extend_schema(operation_id="stop_crawl", tags=["Crawls"], request=None, responses={200: CrawlJson})
    def post(self, request: Request, id: int) -> Response:
        """Stop a run within seconds. What it has added stays."""
        run = get_object_or_404(CrawlRun, pk=id)
        runs.stop(run)
        run.refresh_from_db()
        return Response(CrawlJson(run).data)


class Events(Listing):
    @lists("list_crawled_urls", EventJson, EventPaging)
    def get(self, request: Request, id: int) -> Response:
        """The URLs that a run added, skipped, failed at or found gone, newest first."""
        asked = self.parameters(EventPaging)
        events = Event.objects.filter(run=get_object_or_404(CrawlRun, pk=id))
        chosen = events.filter(reason__startswith=asked.get("outcome", ""))
        return self.page(chosen.annotate(item_id=first_item()), EventJson, asked)


class Sightings(Listing):
    @lists("list_sightings", SightingJson)
    def get(self, request: Request, id: int) -> Response:
        """Every page on which crawls have seen an item."""
        sightings = Sighting.objects.filter(original=get_object_or_404(Item, pk=id).original_id)
        return self.page(sightings, SightingJson, self.parameters(Paging))


urlpatterns = [
    path("crawl-sources/", Sources.as_view()),
    path("crawls/", Crawls.as_view()),
    path("crawls/<int:id>/", OneCrawl.as_view()),
    path("crawls/<int:id>/stop/", Stop.as_view()),
    path("crawls/<int:id>/urls/", Events.as_view()),
    path("items/<int:id>/sightings/", Sightings.as_view()),
]
