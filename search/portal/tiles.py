"""The tiles of a grid of pictures.

They are written here rather than in a template, which would cost a results page several times its search.
"""

from collections.abc import Callable, Iterable, Sequence
from html import escape

from django.template.loader import get_template
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from catalog.images.names import SIZES
from catalog.models import Item
from features.vision.geometry import Match
from search.engine import Result
from search.portal.chips import ShownChip
from search.portal.state import search_url
from search.portal.steering import steering_links
from search.portal.videos import moment_url, time_badge

# A tile is never narrower or wider than this, in hundredths of its height; such pictures get margins instead.
NARROWEST, WIDEST = 50, 330
ROW_HEIGHT = 250
EAGER = 8
SHOWN_MATCHES = 6


def item_tiles(items: Iterable[Item]) -> SafeString:
    return result_tiles([Result(item, 1.0, (), 0, ()) for item in items])


def result_tiles(
    results: Sequence[Result],
    chips: Sequence[ShownChip] = (),
    scored: bool = False,
    other_moments: Callable[[Item], str] = lambda shot: "",
) -> SafeString:
    """`scored` shows each result's percentage, and why it matched."""
    controls = [
        (chip, get_template(chip.parsed.controls)) for chip in chips if chip.parsed and chip.parsed.controls
    ]
    more_url, more_label = search_url(type="similar", item="ID"), escape(_("More like this"))
    names = _reason_names() if scored else {}
    tiles = []
    for number, result in enumerate(results):
        item, title = result.item, escape(str(result.item))
        under = "".join(template.render({"result": result, "chip": chip}) for chip, template in controls)
        under += "".join(steering_links(chip, item.pk) for chip in chips)
        tiles.append(
            f'<li class="tile {ratio_classes(item)}"><a class="picture" href="{moment_url(item, result.frame)}">'
            f"{_image(result, eager=number < EAGER)}{_outlines(item, result.matches)}{time_badge(result)}"
            f'<span class="title">{title}</span></a>'
            f'<p class="byline">{escape(" · ".join(filter(None, (item.creator, item.date))))}</p>'
            f"{_why(result, names) if scored else ''}{under}{other_moments(item)}"
            f'<a class="more-like" href="{more_url.replace("%22ID%22", str(item.pk))}" rel="nofollow" '
            f'title="{more_label}" aria-label="{more_label}: {title}"></a></li>'
        )
    return mark_safe("".join(tiles))


def ratio_classes(item: Item) -> str:
    """The picture's proportions as a class for each digit, because the pages allow no inline style."""
    ratio = min(max(round(100 * item.width / item.height), NARROWEST), WIDEST)
    return f"u{ratio // 100} t{ratio // 10 % 10} h{ratio % 10}"


def _image(result: Result, eager: bool) -> str:
    item = result.item
    small, large = (item.still_url(size, result.frame) for size in ("thumbnail", "large"))
    longer = max(item.width, item.height)
    widths = [max(item.width * min(SIZES[size], longer) // longer, 1) for size in ("thumbnail", "large")]
    shown = ROW_HEIGHT * item.width // item.height
    sizes = f"(max-width: 40rem) {shown * 3 // 5}px, {shown}px"
    choices = f' srcset="{small} {widths[0]}w, {large} {widths[1]}w" sizes="{sizes}"'
    return (
        f'<img src="{small}"{choices if widths[1] > widths[0] else ""} alt="" '
        f'width="{item.width}" height="{item.height}" loading="{"eager" if eager else "lazy"}">'
    )


def _outlines(item: Item, matches: Sequence[Match]) -> str:
    if not matches:
        return ""
    shapes = "".join(
        '<polygon points="{}"/>'.format(
            " ".join(
                f"{x * item.width:.1f},{y * item.height:.1f}" for x, y in match.polygon or match.box.corners
            )
        )
        for match in matches[:SHOWN_MATCHES]
    )
    return f'<svg class="outlines" viewBox="0 0 {item.width} {item.height}" aria-hidden="true">{shapes}</svg>'


def _why(result: Result, names: dict[str, str]) -> str:
    reasons = [reason for reason in result.why if reason.clause in names]
    parts = [
        f"{names[reason.clause]} {reason.score:.0%}"
        if reason.share and len(reasons) > 1
        else names[reason.clause]
        for reason in reasons
    ]
    return f'<p class="why"><b>{result.score:.0%}</b> {" · ".join(parts)}</p>'


def _reason_names() -> dict[str, str]:
    names = {
        "keywords": _("words"),
        "text": _("meaning"),
        "similar": _("look"),
        "color_histogram": _("colors"),
        "color_amounts": _("colors"),
        "color_layout": _("layout"),
        "texture": _("texture"),
        "illumination": _("any light"),
        "object": _("object"),
        "copies": _("copy"),
        "regions": _("regions"),
    }
    return {clause: escape(name) for clause, name in names.items()}
