"""Suggest keywords from the library's own vocabulary, and carry out what librarians decide on them."""

from collections import defaultdict

import numpy as np
from django.db import transaction
from django.db.models import Count, F, Max, QuerySet
from safetensors.numpy import load

from catalog.curation import roles
from catalog.curation.edits import Edit
from catalog.curation.writing import apply_edits
from catalog.models import Item, Keyword
from catalog.models.changes import editing
from catalog.models.keywords import USABLE
from features.extractors.learned import EXTRACTOR
from features.learned.client import ask
from features.learned.models import KeywordVector, Suggestion
from features.models import Feature
from features.vision.learned import meaning
from features.vision.learned.vectors import to_codes, unit

LARGEST_VOCABULARY = 20_000
KEYWORDS_A_STEP = 256
PICTURES_A_STEP = 1000
MOST_A_PICTURE = 8

Binary = bytes | memoryview


def suggest_some() -> bool:
    """Do a short step of what is pending, and say whether there was any. Raises Unavailable."""
    outdated = KeywordVector.objects.exclude(text=F("keyword__text"), version=EXTRACTOR.version)
    with transaction.atomic():
        Suggestion.objects.filter(keyword__in=outdated.values("keyword"), settled=False).delete()
        outdated.delete()
    return _read_keywords() or _compare()


def accept(suggestions: QuerySet[Suggestion], user: roles.Actor) -> int:
    """Give the items these keywords, as an edit by the user. Returns how many there were."""
    keywords: dict[int, dict[str, float]] = defaultdict(dict)
    with editing():
        for item, text in suggestions.values_list("item", "keyword__text"):
            keywords[item][text] = 1.0
        count = dismiss(suggestions, user)
        apply_edits({item: Edit(add_keywords=texts) for item, texts in keywords.items()}, user)
    return count


def dismiss(suggestions: QuerySet[Suggestion], user: roles.Actor) -> int:
    roles.require(user, roles.EDIT)
    return suggestions.update(settled=True)


def _read_keywords() -> bool:
    """The most used come first, since a crawled vocabulary may have no end."""
    room = min(LARGEST_VOCABULARY - KeywordVector.objects.count(), KEYWORDS_A_STEP)
    unread = Keyword.objects.filter(USABLE, vector=None).annotate(uses=Count("itemkeyword"))
    texts = dict(unread.order_by("-uses", "pk").values_list("pk", "text")[: max(room, 0)])
    if not texts:
        return False
    codes = to_codes(ask("texts", list(texts.values()), background=True))
    with transaction.atomic():
        present = set(Keyword.objects.filter(pk__in=texts).values_list("pk", flat=True))
        KeywordVector.objects.bulk_create(
            KeywordVector(keyword_id=pk, text=text, version=EXTRACTOR.version, code=code.tobytes())
            for (pk, text), code in zip(texts.items(), codes, strict=True)
            if pk in present
        )
    return True


def _compare() -> bool:
    """Bring the keywords that are furthest behind on by some pictures."""
    features = Feature.objects.filter(extractor=EXTRACTOR.name, version=EXTRACTOR.version)
    behind = KeywordVector.objects.filter(through__lt=features.aggregate(last=Max("pk", default=0))["last"])
    marks = list(behind.order_by("through").values_list("through", flat=True).distinct()[:2])
    if not marks:
        return False
    # They stop where the next keywords stand, and go on together with those.
    newer = features.filter(pk__gt=marks[0], **({"pk__lte": marks[1]} if marks[1:] else {}))
    rows = list(newer.order_by("pk").values_list("pk", "still__item", "arrays")[:PICTURES_A_STEP])
    vectors = KeywordVector.objects.filter(through=marks[0])
    codes = dict(vectors.values_list("keyword", "code"))
    found = _fitting(rows, codes) if rows and codes else []
    with transaction.atomic():
        items = Item.objects.only("pk").in_bulk({each.item_id for each in found})
        keywords = set(vectors.values_list("keyword", flat=True))
        Suggestion.objects.bulk_create(
            [each for each in found if each.item_id in items and each.keyword_id in keywords],
            ignore_conflicts=True,
        )
        vectors.update(through=rows[-1][0] if rows else marks[-1])
    return True


def _fitting(rows: list[tuple[int, int, Binary]], codes: dict[int, Binary]) -> list[Suggestion]:
    keywords = list(codes)
    texts = np.frombuffer(b"".join(codes.values()), np.int8).reshape(len(codes), -1)
    words = meaning.directions(texts) * meaning.makes_sense(texts)[:, None]
    described = [load(bytes(arrays)) for _, _, arrays in rows]
    fits = unit(np.concatenate([each["meaning"] for each in described])) @ words.T
    found = []
    for (_, item, _), arrays, fit in zip(rows, described, fits, strict=True):
        fitting = np.flatnonzero(fit >= meaning.SUGGESTED)
        best = fitting[np.argsort(-fit[fitting])[:MOST_A_PICTURE]]
        for index, score in zip(best, meaning.scores(fit[best], arrays["hubness"]), strict=True):
            found.append(Suggestion(item_id=item, keyword_id=keywords[index], score=score))
    return found
