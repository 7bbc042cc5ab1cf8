"""Crawl sources: their settings, the buttons that run and stop them, and their progress."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import models
from django.db.models import OuterRef, Prefetch, QuerySet, Subquery
from django.forms import Textarea
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.decorators import method_decorator
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from catalog.curation.roles import PUBLISH
from crawler import runs, tasks
from crawler.admin.history import PanelMedia
from crawler.models import CrawlRun, CrawlSource
from crawler.reasons import Outcome

RUNS_SHOWN = 10


@admin.register(CrawlSource)
class CrawlSourceAdmin(admin.ModelAdmin):
    list_display = ("name", "last_run", "schedule", "next_run", "collection", "trusted")
    list_filter = ("trusted", "schedule")
    list_select_related = ("collection",)
    search_fields = ("name", "start_urls")
    actions = ("run_now", "stop")
    formfield_overrides = {models.TextField: {"widget": Textarea({"rows": 3, "class": "vLargeTextField"})}}
    fieldsets = (
        (None, {"fields": ("name", "start_urls", "collection", "trusted")}),
        (_("When"), {"fields": ("schedule", "cron")}),
        (_("How far"), {"fields": ("reach", "exclusions", "depth", "max_pages", "max_megabytes")}),
        (_("Network"), {"fields": ("delay", "allow_private")}),
    )
    Media = PanelMedia

    def get_queryset(self, request: HttpRequest) -> QuerySet[CrawlSource]:
        last = CrawlRun.objects.filter(source=OuterRef("pk")).values("pk")[:1]
        ids = CrawlSource.objects.values(last=Subquery(last))
        latest = Prefetch("runs", CrawlRun.objects.filter(pk__in=ids), to_attr="last_runs")
        return super().get_queryset(request).prefetch_related(latest)

    def get_readonly_fields(self, request: Any, obj: CrawlSource | None = None) -> list[str]:
        fixed = [] if request.user.has_perm(PUBLISH) else ["trusted"]
        if not request.user.is_superuser:
            # Leave to reach the intranet was given for these addresses, and not for any that replace them.
            fixed += ["allow_private", *(["start_urls", "reach"] if obj and obj.allow_private else [])]
        return fixed

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would load and list each of the URLs that go with a source."""
        return [str(source) for source in objs], {_("crawl sources"): len(objs)}, set(), []

    @admin.display(description=_("last run"))
    def last_run(self, source: Any) -> str:
        for run in source.last_runs:
            link = '<a href="{}">{}</a>: {}'
            return format_html(link, run.get_absolute_url(), run.get_state_display(), run.summary())
        return gettext("Never")

    @admin.action(description=_("Run the selected crawls now"), permissions=["change"])
    def run_now(self, request: HttpRequest, sources: QuerySet[CrawlSource]) -> None:
        for source in sources:
            if tasks.start(source)[1]:
                self.log_change(request, source, "Started a run.")
            else:
                self.message_user(request, gettext("“%s” is already running.") % source, messages.WARNING)

    @admin.action(description=_("Stop the selected crawls"), permissions=["change"])
    def stop(self, request: HttpRequest, sources: QuerySet[CrawlSource]) -> None:
        for run in CrawlRun.objects.filter(source__in=sources, ended=None):
            runs.stop(run)
            self.log_change(request, run.source, "Stopped a run.")

    def response_add(self, request: HttpRequest, obj: CrawlSource, *args: Any, **kwargs: Any) -> HttpResponse:
        if "_run" in request.POST:
            return self._act(request, obj.pk, "run_now")
        return super().response_add(request, obj, *args, **kwargs)

    def response_change(self, request: HttpRequest, obj: CrawlSource) -> HttpResponse:
        if "_run" in request.POST:
            return self._act(request, obj.pk, "run_now")
        return super().response_change(request, obj)

    def render_change_form(
        self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if source := context["original"]:
            context |= self._panel_context(request, source)
        return super().render_change_form(request, context, *args, **kwargs)

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("<int:pk>/run/", guarded(self._act), {"action": "run_now"}, name="crawler_crawlsource_run"),
            path("<int:pk>/stop/", guarded(self._act), {"action": "stop"}, name="crawler_crawlsource_stop"),
            path("<int:pk>/progress/", guarded(self._progress), name="crawler_crawlsource_progress"),
            *super().get_urls(),
        ]

    @method_decorator(require_POST)
    def _act(self, request: HttpRequest, pk: int, action: str) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        getattr(self, action)(request, [get_object_or_404(CrawlSource, pk=pk)])
        return redirect(reverse("admin:crawler_crawlsource_change", args=[pk]))

    def _progress(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        context = self._panel_context(request, get_object_or_404(CrawlSource, pk=pk))
        return TemplateResponse(request, "admin/crawler/crawlsource/panel.html", context)

    def _panel_context(self, request: HttpRequest, source: CrawlSource) -> dict[str, Any]:
        recent = list(source.runs.all()[:RUNS_SHOWN])
        return {
            "source": source,
            "run": next(iter(recent), None),
            "recent_runs": recent,
            "outcomes": Outcome,
            "may_run": self.has_change_permission(request),
        }
