"""What an operator watches: a line of log for each request, and Prometheus metrics."""

import logging
import os
import time
from collections.abc import Iterator

from django.conf import settings
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from catalog.models import Failure, Item, State
from cbird_site.security import View
from features.extractors import all_extractors
from features.pending import pending_stills, set_aside
from features.video.pending import pending_videos

logger = logging.getLogger("cbird.requests")
REQUESTS = Histogram("cbird_request_seconds", "The time taken to answer a request.", ["route", "status"])


def middleware(get_response: View) -> View:
    def timed(request: HttpRequest) -> HttpResponse:
        start = time.perf_counter()
        response = get_response(request)
        seconds = time.perf_counter() - start
        # The route rather than the path, which may hold a visitor's upload or a librarian's link.
        route = f"/{request.resolver_match.route}" if request.resolver_match else ""
        REQUESTS.labels(route, response.status_code).observe(seconds)
        facts = {"route": route, "status": response.status_code, "seconds": round(seconds, 4)}
        logger.info("%(route)s %(status)d %(seconds).3f s", facts, extra=facts)
        return response

    return timed


class LibraryCollector(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        items = GaugeMetricFamily("cbird_items", "Items, by publication state.", labels=["state"])
        counts = dict(Item.objects.order_by().values_list("state").annotate(Count("pk")))
        for state in State.values:
            items.add_metric([state], counts.get(state, 0))
        yield items
        for name, meaning, rows in (
            ("pending_pictures", "Pictures that wait to be described.", pending_stills(all_extractors())),
            ("pending_videos", "Videos that wait to be cut.", pending_videos()),
            ("pictures_set_aside", "Pictures that could not be described.", set_aside()),
            ("unreadable_files", "Files that could not be read.", Failure.objects.all()),
        ):
            yield GaugeMetricFamily(f"cbird_{name}", meaning, value=rows.count())


@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    token = settings.CBIRD_METRICS_TOKEN
    if not (token and constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}")):
        raise Http404
    registry = CollectorRegistry()
    registry.register(LibraryCollector())
    # `cbird serve` sets the variable, so that one answer covers all its web processes.
    registry.register(MultiProcessCollector(None) if "PROMETHEUS_MULTIPROC_DIR" in os.environ else REGISTRY)
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
