"""The URLs at which an element offers its picture or video, largest first."""

import math
import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from lxml.etree import _Element as Element

from crawler.parsing.urls import PICTURE_SUFFIXES, VIDEO_SUFFIXES, Base, suffix

MAX_RENDITIONS = 4
ICON_SIDE = 64
"""A picture no larger than this both ways is an icon."""
SPACER_SIDE = 16
"""A picture no larger than this one way is a spacer or a rule."""

_FULL_SIZE_ATTRIBUTES = (
    "data-orig-file", "data-full", "data-full-src", "data-full-url", "data-zoom-image", "data-zoom-src",
    "data-large", "data-large-file", "data-large_image", "data-hi-res-src",
)  # fmt: skip
_LAZY_ATTRIBUTES = (
    "data-src", "data-lazy-src", "data-original", "data-original-src", "data-lazy", "data-lazyload",
    "data-echo", "data-url", "data-image", "data-img", "data-flickity-lazyload", "datasrc",
)  # fmt: skip
_SRCSET_ATTRIBUTES = ("data-srcset", "data-lazy-srcset", "srcset")
_UNREADABLE_TYPES = ("image/svg+xml", "image/jxl")
_UNREADABLE_VIDEO_SUFFIXES = ("ogg", "ogv", "wmv", "flv")
_ASSUMED_WIDTH = 300.0

_SRCSET_URL = re.compile(r"[\s,]*+(\S+)")
_SRCSET_DESCRIPTOR = re.compile(r"(?<!\S)(\d{1,6}(?:\.\d+)?)([wx])(?!\S)")
_MIN_WIDTH = re.compile(r"min-width:\s*(\d{1,5})[.\d]*r?(px|em)")
_PIXELS = re.compile(r"\s*(\d{1,6})(?:\.\d*)?(?:px)?\s*")
_FILLER = re.compile(r"/(?:spacer|blank|pixel|clear|transparent|1x1|favicon)\.(?:gif|png)(?:$|\?)", re.I)
_PIXEL_STYLE = re.compile(r"(?<![\w-])width:\s*1px|left:\s*-9999px")
_SIZE_IN_NAME = re.compile(r"[-_](\d{2,4})x\d{2,4}(?=\.\w+$)")
_SIZE_IN_QUERY = re.compile(r"(?<=[?&])(?:w|width|resize|fit)=(\d{1,5})[^&]*")


def parse_srcset(srcset: str) -> Iterator[tuple[str, float, str]]:
    """URL, number and unit ("w" or "x") of each candidate.

    As the HTML standard says, a URL runs to the next white space, so it may hold commas.
    """
    position = 0
    while match := _SRCSET_URL.match(srcset, position):
        url, position = match[1], match.end()
        descriptor = None
        if not url.endswith(","):
            end = comma if (comma := srcset.find(",", position)) >= 0 else len(srcset)
            descriptor = _SRCSET_DESCRIPTOR.search(srcset[position:end])
            position = end
        yield (
            (url.rstrip(","), float(descriptor[1]), descriptor[2])
            if descriptor
            else (url.rstrip(","), 1, "x")
        )


def picture_renditions(image: Element, base: Base) -> list[str]:
    """From an `img`, its lazy-loading attributes, and the `picture` around it."""
    attributes = dict(image.attrib)
    shown_width = _pixels(image, "width") or _ASSUMED_WIDTH
    offers = [(math.inf, attributes[name]) for name in _FULL_SIZE_ATTRIBUTES if _is_url(attributes.get(name))]
    for_small_screens = []
    for element in (image, *_sources(image)):
        media = element.get("media", "")
        width = (
            float(least[1]) * (16 if least[2] == "em" else 1) if (least := _MIN_WIDTH.search(media)) else 0
        )
        for name in _SRCSET_ATTRIBUTES:
            for reference, number, unit in parse_srcset(element.get(name, "")):
                if unit == "x" and not width and "max-width" in media:
                    for_small_screens.append(reference)
                else:
                    offers.append((number if unit == "w" else number * (shown_width + width), reference))
    offers.sort(key=lambda offer: -offer[0])
    lazy = [attributes[name] for name in _LAZY_ATTRIBUTES if _is_url(attributes.get(name))]
    # Beside a lazy-loading attribute, `src` is a placeholder.
    plain = lazy or [attributes.get("src", "")]
    references = [reference for _, reference in offers]
    plain_first = bool(lazy and offers and offers[0][0] <= shown_width)
    ranked = plain + references if plain_first else references + plain
    urls = map(base.resolve, ranked + for_small_screens)
    return list(dict.fromkeys(url for url in urls if url and suffix(url) not in ("svg", "ico")))


def video_renditions(video: Element, base: Base) -> list[str]:
    """Video files only: a streaming playlist is of no use to a library. Formats that it cannot read come last."""
    urls = []
    for element in (video, *video.iter("source")):
        url = base.resolve(element.get("data-src") or element.get("src"))
        if url and (suffix(url) in VIDEO_SUFFIXES or not suffix(url) or "video/" in element.get("type", "")):
            urls.append(url)
    return sorted(dict.fromkeys(urls), key=lambda url: suffix(url) in _UNREADABLE_VIDEO_SUFFIXES)


def is_media(url: str) -> bool:
    ending = suffix(url)
    return ending in PICTURE_SUFFIXES or ending in VIDEO_SUFFIXES


def is_icon_sized(width: float, height: float) -> bool:
    return max(width, height) <= ICON_SIDE or min(width, height) <= SPACER_SIDE


def is_declared_icon(image: Element, url: str) -> bool:
    """Whether the markup gives it away, so that it need not be requested."""
    if _FILLER.search(url) or _PIXEL_STYLE.search(image.get("style", "")):
        return True
    width, height = _pixels(image, "width"), _pixels(image, "height")
    if width == height == 1 and any(name in image.attrib for name in _LAZY_ATTRIBUTES):
        return False  # The size of the placeholder.
    return is_icon_sized(math.inf if width is None else width, math.inf if height is None else height)


def without_size(url: str) -> str:
    """The same for the sizes that publishing systems derive from one upload."""
    path, mark, query = url.partition("://")[2].partition("?")
    rest = _SIZE_IN_QUERY.sub("", mark + query).strip("?&")
    return f"{unquote(_SIZE_IN_NAME.sub('', path))}?{rest}"


def stated_width(url: str) -> float:
    """The width in a derived size's URL. An upload's own URL states none, and is the largest."""
    match = _SIZE_IN_QUERY.search(url) or _SIZE_IN_NAME.search(url.partition("?")[0])
    return float(match[1]) if match else math.inf


def _sources(image: Element) -> Iterator[Element]:
    # libxml2 does not know that `source` is a void element, and nests what follows inside it.
    parent = image.getparent()
    while parent is not None and parent.tag == "source":
        parent = parent.getparent()
    if parent is None or parent.tag != "picture":
        return
    # Some sites put the sources for wide screens in a `picture` of their own, with no `img`.
    before = islice(parent.itersiblings("picture", preceding=True), 1)
    for picture in (parent, *(each for each in before if each.find(".//img") is None)):
        yield from (
            source for source in picture.iter("source") if source.get("type") not in _UNREADABLE_TYPES
        )


def _is_url(value: str | None) -> bool:
    """Some sites use the same attribute names for flags, such as data-lazyload="true"."""
    return value is not None and ("/" in value or "." in value) and not value.startswith(("data:", "{", "["))


def _pixels(image: Element, name: str) -> float | None:
    match = _PIXELS.fullmatch(image.get(name, ""))
    return float(match[1]) if match else None
