"""What is still to be described. It is always a query, so no lost message or killed process can lose it."""

import time
from collections.abc import Iterator, Sequence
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
LARGEST_TURN = 16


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


def claim_all(still_ids: Sequence[int], extractors: list[Extractor]) -> list[Job]:
    """Take those of these stills that lack something, and are neither set aside nor in another process's hands."""
    now, signature = timezone.now(), signature_of(extractors)
    with transaction.atomic():
        attempts = Attempt.objects.filter(still__in=still_ids, extractors=signature).in_bulk()
        held = set(Feature.objects.filter(still__in=still_ids).values_list("still", "extractor", "version"))
        stills = Still.objects.filter(pk__in=still_ids).order_by("pk")
        jobs, claims = [], []
        for pk, item, key, width, height in stills.values_list(
            "pk", "item", "key", "item__width", "item__height"
        ):
            attempt = attempts.get(pk) or Attempt(still_id=pk, extractors=signature, claimed_until=now)
            lacking = tuple(each.name for each in extractors if (pk, each.name, each.version) not in held)
            if lacking and attempt.claimed_until <= now and attempt.tries < MAX_TRIES:
                jobs.append(Job(pk, item, key, width, height, lacking, attempt.tries == MAX_TRIES - 1))
                attempt.claimed_until = now + CLAIM
                claims.append(attempt)
        if claims:
            Attempt.objects.filter(still__in=[job.still_id for job in jobs]).delete()
            Attempt.objects.bulk_create(claims)
    return jobs


def claim_in_turn(still_ids: list[int], extractors: list[Extractor]) -> Iterator[tuple[int, Job]]:
    """Jobs, claimed about a second's worth at a time, each with how many of the ids lie before it.

    Turns shrink towards the end, so that all machines finish together.
    """
    passed, size = 0, 1
    while turn := still_ids[passed : passed + size]:
        start, jobs = time.monotonic(), claim_all(turn, extractors)
        yield from ((passed + turn.index(job.still_id), job) for job in jobs)
        passed += len(turn)
        in_a_second = len(turn) / max(time.monotonic() - start, 0.001)
        size = max(int(min(in_a_second, 2 * size, LARGEST_TURN, (len(still_ids) - passed) / 16)), 1)


def signature_of(extractors: list[Extractor]) -> str:
    return " ".join(f"{extractor.name}:{extractor.version}" for extractor in extractors)


def set_aside() -> QuerySet[Attempt]:
    return Attempt.objects.set_aside().select_related("still__item")
