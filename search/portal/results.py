"""The results page."""

from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from catalog.models import Collection
from search.admission import Busy
from search.clauses.base import Kind
from search.engine import MAX_LIMIT, search
from search.errors import BadQuery
from search.portal.chips import shown_chips
from search.portal.progress import indexing
from search.portal.state import SearchState
from search.portal.tiles import result_tiles
from search.portal.tools import TOOLS
from search.portal.videos import OnePerVideo
from search.portal.ways_out import ways_out
from search.sorting import Sort

PAGE = 40


@csrf_exempt  # a POST changes nothing
@require_http_methods(["GET", "HEAD", "POST"])
def results(request: HttpRequest) -> HttpResponse:
    """`page` is the first page shown, and `pages` how many: a visitor who comes back gets all they had scrolled.

    The tools post their clause, which may fit into a URL only once it is packed.
    """
    page, pages = _number(request, "page", 10**6), _number(request, "pages", MAX_LIMIT // PAGE)
    context: dict[str, Any] = {"tools": TOOLS}
    try:
        if request.method == "POST":
            return HttpResponseRedirect(SearchState.parse(request.POST).url(), status=303)
        state = context["state"] = SearchState.parse(request.GET)
        chips = context["chips"] = shown_chips(state)
        clause = OnePerVideo(state)
        answer = search(clause, pages * PAGE, (page - 1) * PAGE, sort=state.sort)
    except BadQuery as error:
        return fault_page(request, "portal/results.html", context, error)

    following = page + pages
    count = f"{answer.count:,}"
    context |= {
        "answer": answer,
        "count": _("About %s") % count if answer.is_estimate else count,
        "ranks_all": clause.kind == Kind.GRADED and state.sort == Sort.RELEVANCE,
        "keeps_close": clause.kind == Kind.GRADED and state.sort != Sort.RELEVANCE,
        "tiles": result_tiles(answer.results, chips, clause.kind != Kind.SET, clause.other_moments),
        "next_url": state.url(page=following) if (following - 1) * PAGE < answer.count else "",
        "previous_url": state.url(page=page - 1) if page > 1 else "",
        "pages": pages,
        "sorts": [(sort.label, replace(state, sort=sort).url(), sort == state.sort) for sort in Sort],
    }
    if answer.count:
        context["collection"] = _collection(state)
    else:
        context |= {**ways_out(state, chips), "indexing": indexing()}
    return render(request, "portal/results.html", context)


def fault_page(request: HttpRequest, template: str, context: dict[str, Any], error: BadQuery) -> HttpResponse:
    status = 429 if isinstance(error, Busy) else 400
    return render(request, template, {**context, "fault": error.cause}, status=status)


def _number(request: HttpRequest, name: str, most: int) -> int:
    text = request.GET.get(name, "")
    return min(max(int(text), 1), most) if text.isdecimal() and len(text) < 10 else 1


def _collection(state: SearchState) -> Collection | None:
    """The collection that the visitor is browsing, if the search is for that and nothing else."""
    if state.words or len(state.chips) != 1 or state.chips[0].query().keys() != {"type", "collection"}:
        return None
    return Collection.objects.named(str(state.chips[0].clause["collection"]))
