"""What is still to be described. It is always a query, so no lost message or killed process can lose it."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from catalog.models import Still
from features.extractors import Extractor
from features.models import MAX_TRIES, Attempt, Feature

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


def pending_stills(extractors: list[Extractor]) -> QuerySet[Still]:
    """The stills that lack an extractor at its present version, and have not been set aside."""
    lacking = Q(pk__in=[])
    for extractor in extractors:
        held = Feature.objects.filter(
            still=OuterRef("pk"), extractor=extractor.name, version=extractor.version
        )
        lacking |= ~Q(Exists(held))
    set_aside = Attempt.objects.filter(tries__gte=MAX_TRIES, extractors=signature_of(extractors))
    return Still.objects.filter(lacking).exclude(pk__in=set_aside.values("still"))


def claim(still_id: int, extractors: list[Extractor]) -> Job | None:
    """Take a still for this process, unless another has it, it is set aside, or nothing is left to do."""
    now, signature = timezone.now(), signature_of(extractors)
    with transaction.atomic():
        still = (
            Still.objects.filter(pk=still_id)
            .values_list("item", "key", "item__width", "item__height")
            .first()
        )
        held = set(Feature.objects.filter(still=still_id).values_list("extractor", "version"))
        lacking = tuple(each.name for each in extractors if (each.name, each.version) not in held)
        attempt = Attempt.objects.filter(still=still_id, extractors=signature).first()
        if (
            not still
            or not lacking
            or (attempt and (attempt.claimed_until > now or attempt.tries >= MAX_TRIES))
        ):
            return None
        attempt = attempt or Attempt(still_id=still_id, extractors=signature)
        attempt.claimed_until = now + CLAIM
        attempt.save()
    return Job(still_id, *still, lacking)


def signature_of(extractors: list[Extractor]) -> str:
    return " ".join(f"{extractor.name}:{extractor.version}" for extractor in extractors)


def set_aside() -> QuerySet[Attempt]:
    return Attempt.objects.filter(tries__gte=MAX_TRIES).select_related("still__item")
