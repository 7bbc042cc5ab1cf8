"""Items and results as JSON. The typed dictionaries are also the source of the OpenAPI schema."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NotRequired, TypedDict, cast

from catalog.models import Item, Media
from catalog.models.keywords import keywords_of
from catalog.records import DUBLIN_CORE
from features.vision.geometry import Match
from search.engine import Answer


class ShotJson(TypedDict):
    start: float
    duration: float


class ItemJson(TypedDict):
    id: int
    name: str
    title: str
    creator: str
    date: str
    description: str
    rights: str
    media: str
    width: int
    height: int
    url: str
    thumbnail: str
    preview: str
    keywords: list[str]
    source_url: str
    page_url: str
    shot: ShotJson | None


class RecordJson(ItemJson):
    """All of an item's record, which a page of results does without."""

    contributor: str
    publisher: str
    type: str
    format: str
    identifier: str
    source: str
    language: str
    relation: str
    coverage: str
    collections: list[str]
    manifest: str
    state: str
    version: int
    modified: str


class ItemsJson(TypedDict):
    results: list[RecordJson]
    next: str | None


class ChangeJson(TypedDict):
    id: int
    changed: str
    deleted: bool
    item: RecordJson | None


class ChangesJson(TypedDict):
    results: list[ChangeJson]
    next: str | None
    cursor: str


class UploadJson(TypedDict):
    upload: str
    preview: str


class ReasonJson(TypedDict):
    clause: str
    path: str
    score: float
    share: float


class MatchJson(TypedDict):
    box: list[float]
    polygon: NotRequired[list[list[float]]]
    scale: NotRequired[float]
    rotation: NotRequired[float]


class HitJson(ItemJson):
    score: float
    why: list[ReasonJson]
    frame: int
    matches: list[MatchJson]


class AnswerJson(TypedDict):
    count: int
    count_is_estimate: bool
    results: list[HitJson]
    notes: list[str]


def items_json(items: Sequence[Item], origin: str = "") -> list[ItemJson]:
    """`origin` is the scheme and host that URLs start with."""
    keywords = keywords_of([item.pk for item in items])
    return [
        {
            "id": item.pk,
            "name": item.name,
            "title": item.title,
            "creator": item.creator,
            "date": item.date,
            "description": item.description,
            "rights": item.rights,
            "media": Media.IMAGE.value if item.shot_start is None else Media.VIDEO.value,
            "width": item.width,
            "height": item.height,
            "url": origin + item.get_absolute_url(),
            "thumbnail": origin + item.thumbnail_url,
            "preview": origin + item.preview_url,
            "keywords": keywords[item.pk],
            "source_url": item.source_url,
            "page_url": item.page_url,
            "shot": None
            if item.shot_start is None
            else {"start": item.shot_start, "duration": item.shot_duration or 0.0},
        }
        for item in items
    ]


def records_json(items: Sequence[Item], origin: str) -> list[RecordJson]:
    collections = defaultdict(list)
    members = Item.collections.through.objects.filter(item__in=[item.pk for item in items])
    for pk, name in members.order_by("collection__name").values_list("item", "collection__name"):
        collections[pk].append(name)
    return [
        cast(
            RecordJson,
            {
                **brief,
                **{name: getattr(item, name) for name in (*DUBLIN_CORE, "state", "version")},
                "collections": collections[item.pk],
                "manifest": f"{origin}/iiif/3/{item.pk}/manifest",
                "modified": timestamp(item.modified),
            },
        )
        for item, brief in zip(items, items_json(items, origin), strict=True)
    ]


def timestamp(moment: datetime) -> str:
    """With a Z, since a + would have to be escaped in a URL."""
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"


def answer_json(answer: Answer, origin: str = "") -> AnswerJson:
    items = items_json([result.item for result in answer.results], origin)
    results: list[HitJson] = [
        {
            **item,
            "thumbnail": origin + result.item.still_url("thumbnail", result.frame),
            "preview": origin + result.item.still_url("preview", result.frame),
            "score": round(result.score, 6),
            "why": [
                {
                    "clause": each.clause,
                    "path": each.path,
                    "score": round(each.score, 6),
                    "share": round(each.share, 6),
                }
                for each in result.why
            ],
            "frame": result.frame,
            "matches": [_match_json(match) for match in result.matches],
        }
        for item, result in zip(items, answer.results, strict=True)
    ]
    return {
        "count": answer.count,
        "count_is_estimate": answer.is_estimate,
        "results": results,
        "notes": list(answer.notes),
    }


def _match_json(match: Match) -> MatchJson:
    box = match.box
    found: MatchJson = {"box": [round(float(value), 5) for value in (box.x, box.y, box.width, box.height)]}
    if match.polygon is not None:
        found["polygon"] = [[round(float(x), 5), round(float(y), 5)] for x, y in match.polygon]
    if match.scale is not None:
        found["scale"] = round(float(match.scale), 4)
    if match.rotation is not None:
        found["rotation"] = round(float(match.rotation), 2) or 0.0  # never -0.0
    return found
