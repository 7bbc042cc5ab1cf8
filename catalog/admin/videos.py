"""Videos in the admin, where their shots are merged and split."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from catalog.admin.listing import LongListAdmin, count_of
from catalog.models import Item
from catalog.models.videos import Stage, Video
from catalog.video.times import parse_time, player_time


def cut_again(videos: QuerySet[Video]) -> int:
    """Give those that were set aside new tries, and return their number."""
    return videos.filter(stage=Stage.SET_ASIDE).update(stage=Stage.UNCUT, tries=0)


class ProblemFilter(admin.SimpleListFilter):
    title = _("problem")
    parameter_name = "problem"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("any", _("Damaged, or could not be cut"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Video]) -> QuerySet[Video]:
        return queryset.exclude(damage="", failure="") if self.value() else queryset


@admin.register(Video)
class VideoAdmin(LongListAdmin):
    """Whoever may view or change items may do the same here."""

    list_display = ("name", "length", "shot_count", "stage", "problem")
    list_filter = ("stage", ProblemFilter)
    search_fields = ("original__sources__name", "original__items__title")
    actions = ("try_again",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Video]:
        # Subqueries run for the rows of one page, where aggregates would run for all.
        shots = Item.objects.filter(original=OuterRef("pk")).order_by("-shot_start")
        facts = {
            "name": Subquery(shots.values("name")[:1]),
            "end": Subquery(shots.values(end=F("shot_start") + F("shot_duration"))[:1]),
            "shots": count_of(shots),
        }
        return super().get_queryset(request).annotate(**facts)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Video | None = None) -> bool:
        return request.user.has_perm("catalog.view_item") or self.has_change_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Video | None = None) -> bool:
        return request.user.has_perm("catalog.change_item")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Video | None = None) -> bool:
        """A video goes with its last shot."""
        return False

    @admin.display(description=_("file name"), ordering="name")
    def name(self, video: Any) -> str:
        return video.name

    @admin.display(description=_("length"), ordering="end")
    def length(self, video: Any) -> str:
        return player_time(video.end or 0)

    @admin.display(description=_("shots"), ordering="shots")
    def shot_count(self, video: Any) -> int:
        return video.shots

    @admin.display(description=_("problem"))
    def problem(self, video: Video) -> str:
        return video.problem

    @admin.action(description=_("Try again to cut the videos that were set aside"), permissions=["change"])
    def try_again(self, request: HttpRequest, queryset: QuerySet[Video]) -> None:
        count = cut_again(Video.objects.filter(pk__in=queryset.values("pk")))
        self.message_user(request, gettext("Videos waiting to be cut again: %d.") % count)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (video := self.get_object(request, object_id)) is None:
            raise Http404
        if request.method == "POST":
            if not self.has_change_permission(request):
                raise PermissionDenied
            return HttpResponseRedirect(self._edit(request, video))
        shots = list(video.original.items.order_by("shot_start"))
        context = {
            **self.admin_site.each_context(request),
            "opts": self.opts,
            "title": gettext("Shots of %s") % video,
            "video": video,
            "shots": shots,
            "may_edit": self.has_change_permission(request) and video.playable_type,
        }
        return TemplateResponse(request, "admin/catalog/video/shots.html", context)

    def _edit(self, request: HttpRequest, video: Video) -> str:
        """Merge or split as asked, and return the address to go on from."""
        from catalog.video.shots import ShotError, merge, split_at  # Not every process needs a decoder.

        try:
            if "split" in request.POST:
                if (time := parse_time(request.POST.get("time", ""))) is None:
                    raise ShotError(gettext("Give a time such as 12.5 or 1:02:03.5."))
                shot = split_at(video, time)
                done = gettext("Split the shot at %s.") % player_time(shot.shot_start or 0, 2)
            else:
                ids = set(request.POST.getlist("shots"))
                chosen = [shot for shot in video.original.items.all() if str(shot.pk) in ids]
                shot = merge(chosen)
                done = gettext("Merged %d shots.") % len(chosen)
        except ShotError as error:
            self.message_user(request, str(error), messages.ERROR)
            return request.path
        self.log_change(request, video, done)
        self.message_user(request, done)
        return f"{request.path}#shot-{shot.pk}"
