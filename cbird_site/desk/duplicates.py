"""Near-duplicates side by side, to merge or keep."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.translation import gettext as _

from catalog.admin.listing import bounded_count, desk_page, posted_ids, whole_number
from catalog.curation import duplicates, operations
from catalog.errors import Conflict
from catalog.models.curation import Batch
from cbird_site.desk import copies

GROUPS_A_PAGE = 10


def compare(request: HttpRequest) -> HttpResponse:
    if "search" in request.POST:
        batch = copies.start_search(request.user, again=request.POST["search"] == "all")
        if copies.CANDIDATES.filter(pk__gt=batch.arguments["through"]).exists():
            messages.warning(
                request, _("Some pictures are still being described. Look again when that is done.")
            )
        return redirect(request.path)
    if request.method == "POST":
        _decide(request)
        return redirect(request.get_full_path())
    groups, following = duplicates.groups(GROUPS_A_PAGE, whole_number(request.GET.get("after", "")))
    last = copies.searches().exclude(stage=Batch.Stage.DRAFT).first()
    unsearched = bounded_count(copies.CANDIDATES.filter(pk__gt=copies.searched_through()))
    context = {"groups": groups, "following": following, "batch": last, "unsearched": unsearched}
    return desk_page(request, "duplicates", _("Near-duplicates"), **context)


def _decide(request: HttpRequest) -> None:
    members = posted_ids(request)
    if "keep" in request.POST:
        duplicates.keep_apart(members, request.user)
        messages.success(request, _("All were kept, and will not be offered again."))
        return
    keeper = whole_number(request.POST.get("keeper", ""))
    others = set(members) - {keeper, *posted_ids(request, "apart")}
    if keeper not in members or not others:
        messages.error(request, _("Choose one item to keep, and leave at least one to merge into it."))
        return
    try:
        batch = operations.merge(keeper, sorted(others), request.user)
    except Conflict as conflict:
        messages.error(request, str(conflict))
        return
    duplicates.keep_apart(list(set(members) - others), request.user)
    link = format_html('<a href="{}">{}</a>', batch.get_absolute_url(), _("See or undo the merge"))
    messages.success(request, format_html("{} {}", _("The copies were merged and withdrawn."), link))
