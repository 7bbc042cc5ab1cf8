"""Batch actions on what a search in the portal found."""

from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext as _

from catalog.admin.actions import allowed_actions
from catalog.admin.listing import desk_page, posted_ids, whole_number
from catalog.admin.showing import Tile
from catalog.models import Item
from search.clauses.base import Kind
from search.engine import parse_query
from search.errors import BadQuery
from search.library import Scope, current_library
from search.portal.chips import shown_chips
from search.portal.state import SearchState

SHOWN = 240


def choose(request: HttpRequest) -> HttpResponseBase:
    actions = allowed_actions(request)
    action = actions.get(request.POST.get("action", ""))
    ticked = posted_ids(request)
    if action and ticked and request.POST.get("scope") != "best":
        return action.perform(request, Item.objects.filter(pk__in=ticked).values_list("pk", flat=True))

    title, unpublished = _("Work on these results"), "unpublished" in request.GET
    try:
        state = SearchState.parse(request.GET)
        clause = parse_query(state.query())
        hits = clause.run(Scope.of(current_library(), unpublished))
    except BadQuery as error:
        return desk_page(request, "results", title, fault=error.cause)
    best = min(whole_number(request.POST.get("best", "")), len(hits.items))
    if action and best and request.POST.get("scope") == "best":
        return action.perform(request, hits.items[hits.ranked(best)].tolist())

    places = hits.ranked(SHOWN).tolist()
    items = Item.objects.in_bulk(hits.items[places].tolist())
    # A graded search ranks the whole library, so only the librarian can say where its results end.
    is_graded = clause.kind == Kind.GRADED
    tiles = [
        Tile(item, not is_graded, "" if clause.kind == Kind.SET else f"{rank}. {hits.scores[place]:.0%}")
        for rank, place in enumerate(places, start=1)
        if (item := items.get(int(hits.items[place])))
    ]
    return desk_page(
        request,
        "results",
        title,
        fault=_("Tick at least one item.") if request.method == "POST" else "",
        state=state,
        conditions=[state.words, *(chip.summary for chip in shown_chips(state))],
        unpublished=unpublished,
        count=len(hits.items),
        best=len(tiles) if is_graded else len(hits.items),
        beyond_page=len(hits.items) > len(tiles) and not is_graded,
        tiles=tiles,
        actions=actions.values(),
    )
