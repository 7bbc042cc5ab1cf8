"""The background search for near-duplicates, which asks the `copies` clause about each picture."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from catalog.curation import batches, roles
from catalog.curation.duplicates import LARGEST_GROUP, record_pairs
from catalog.curation.roles import Actor
from catalog.models import Item, State
from catalog.models.curation import Batch, Step
from features.extractors import all_extractors
from features.pending import pending_stills
from search.engine import parse_query
from search.errors import BadQuery
from search.library import Scope, current_library

STEPS_AT_A_TIME = 20
# Merging withdraws, and a shot cannot be withdrawn without its video.
CANDIDATES = Item.objects.filter(shot_start=None).exclude(state=State.WITHDRAWN)


def searches() -> QuerySet[Batch]:
    return Batch.objects.filter(kind=Batch.Kind.DUPLICATES).order_by("-pk")


def searched_through() -> int:
    """The id up to which all pictures have been compared with all others."""
    last = searches().filter(stage=Batch.Stage.DONE).first()
    return last.arguments["through"] if last else 0


def start_search(user: Actor, again: bool) -> Batch:
    """Compare the pictures that have come since the last search, or all `again`, with the whole library."""
    roles.require(user, roles.PUBLISH)
    if running := searches().filter(stage__in=Batch.RUNNING).first():
        return running
    through = 0 if again else searched_through()
    pictures = CANDIDATES.filter(pk__gt=through).order_by("pk")
    undescribed = pending_stills(all_extractors()).filter(item__in=pictures).order_by("item").first()
    if undescribed:
        pictures = pictures.filter(pk__lt=undescribed.item_id)
    ids = list(pictures.values_list("pk", flat=True))
    batch = batches.gather(ids, user, Batch.Kind.DUPLICATES)
    arguments = {"through": max(ids, default=through), "steps_at_a_time": STEPS_AT_A_TIME}
    batches.start(batch, _compare, _("Look for near-duplicates"), **arguments)
    return batch


def _compare(batch: Batch, steps: list[Step]) -> None:
    scope = Scope.of(current_library(), True)
    for pk in batches.item_ids(steps):
        try:
            hits = parse_query({"type": "copies", "item": pk}).run(scope)
        except BadQuery:  # it has been taken down, or has nothing to go by
            continue
        found = hits.items[hits.ranked(LARGEST_GROUP)].tolist()
        present = set(CANDIDATES.filter(pk__in=[pk, *found]).values_list("pk", flat=True))
        if pk in present:
            record_pairs((pk, other) for other in present - {pk})
