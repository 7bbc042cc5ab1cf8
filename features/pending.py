"""What is still to be described. It is always a query, so no lost message or killed process can lose it."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from catalog.models import Still
from features.extractors import Extractor
from features.models import MAX_TRIES, Attempt, Feature, Watermark

# A claim only saves work: if it lapses early, two processes describe one still and store the same arrays.
CLAIM = timedelta(seconds=15)


@dataclass(frozen=True)
class Job:
    """One still, and the extractors that it lacks."""

    still_id: int
    item_id: int
    key: str
    width: int
    height: int
    extractors: tuple[str, ...]
    is_last_try: bool = False


def pending_stills(extractors: list[Extractor]) -> QuerySet[Still]:
    """The stills that lack an extractor at its present version, and have not been set aside.

    It costs in proportion to the stills above the watermark, however many lie below.
    """
    # As a number, not a subquery, so that the database plans for the few rows that there are.
    mark = Watermark.objects.filter(extractors=signature_of(extractors)).first()
    return undescribed_stills(extractors).filter(pk__gt=mark.still_id if mark else 0)


def raise_watermark(extractors: list[Extractor]) -> None:
    """Up to the first still that is pending. Ids are committed in order, so none can appear below it later."""
    mark, _ = Watermark.objects.get_or_create(extractors=signature_of(extractors))
    newest = Still.objects.aggregate(newest=Max("pk"))["newest"] or 0
    above = undescribed_stills(extractors).filter(pk__gt=mark.still_id, pk__lte=newest)
    first = above.order_by("pk").values_list("pk", flat=True).first()
    if (level := first - 1 if first else newest) > mark.still_id:
        Watermark.objects.filter(pk=mark.pk, deletions=mark.deletions).update(still_id=level)


def undescribed_stills(extractors: list[Extractor]) -> QuerySet[Still]:
    """The pending stills, found by looking at every still. This sees even rows that were deleted by hand."""
    lacking = Q(pk__in=[])
    for extractor in extractors:
        held = Feature.objects.filter(
            still=OuterRef("pk"), extractor=extractor.name, version=extractor.version
        )
        lacking |= ~Q(Exists(held))
    given_up = Attempt.objects.set_aside().filter(extractors=signature_of(extractors))
    return Still.objects.filter(lacking).exclude(pk__in=given_up.values("still")).order_by()


def claim(still_id: int, extractors: list[Extractor]) -> Job | None:
    """Take a still for this process, unless another has it, it is set aside, or nothing is left to do."""
    now, signature = timezone.now(), signature_of(extractors)
    attempts = Attempt.objects.filter(still=still_id)
    with transaction.atomic():
        attempt = attempts.first()
        is_ours = attempt is not None and attempt.extractors == signature
        tries = attempt.tries if attempt and is_ours else 0
        if attempt and is_ours and (attempt.claimed_until > now or tries >= MAX_TRIES):
            return None
        held = set(Feature.objects.filter(still=still_id).values_list("extractor", "version"))
        lacking = tuple(each.name for each in extractors if (each.name, each.version) not in held)
        facts = Still.objects.filter(pk=still_id).values_list("item", "key", "item__width", "item__height")
        if not lacking or not (still := facts.first()):
            return None
        if is_ours:
            attempts.update(claimed_until=now + CLAIM)
        else:
            if attempt:
                attempts.delete()
            Attempt.objects.create(still_id=still_id, extractors=signature, claimed_until=now + CLAIM)
    return Job(still_id, *still, lacking, is_last_try=tries == MAX_TRIES - 1)


def signature_of(extractors: list[Extractor]) -> str:
    return " ".join(f"{extractor.name}:{extractor.version}" for extractor in extractors)


def set_aside() -> QuerySet[Attempt]:
    return Attempt.objects.set_aside().select_related("still__item")
