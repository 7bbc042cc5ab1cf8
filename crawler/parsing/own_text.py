"""Decides which text on a page belongs to which picture.

A block that one picture owns is never given to another, which keeps a caption from its neighbors.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from lxml.etree import _Element as Element

from crawler.parsing.flow import Block, Box, Figure, Flow, Role

CAPTION_LENGTH = 200
"""Unmarked text up to this long, next to a picture, is taken for its caption."""
CARD_BLOCKS = 8
"""An element with one picture and no more blocks than this is about that picture."""
NEARBY_LENGTH = 250
NEARBY_BLOCKS = 2


def assign_text(flow: Flow) -> None:
    """Fills in each figure's caption, heading and nearby text."""
    _claim_cells_below(flow)
    for box in flow.boxes:
        if box.element.tag == "figure":
            _claim_figure_caption(flow, box)
        if box.figure_count == 1 and box.end - box.start <= CARD_BLOCKS + 1:
            _claim_card(flow.entries[box.start : box.end])
    _claim_adjacent(flow)
    _add_surroundings(flow)


def _free(entries: Iterable[Block | Figure]) -> list[Block]:
    return [entry for entry in entries if isinstance(entry, Block) and entry.owner is None]


def _claim(figure: Figure, blocks: list[Block]) -> None:
    prose = [block for block in blocks if block.role is Role.PROSE]
    is_short = sum(len(block.text) for block in prose) <= CAPTION_LENGTH
    is_first = not figure.caption and not figure.implied_caption
    for block in blocks:
        block.owner = figure
        if block.role is Role.CAPTION:
            figure.caption.append(block)
        elif block.role is Role.HEADING:
            figure.heading = figure.heading or block
        elif is_short and is_first:
            figure.implied_caption.append(block)
        elif not block.is_all_links:
            figure.nearby.append(_opening(block.text))


def _claim_figure_caption(flow: Flow, box: Box) -> None:
    """A `figure` element's caption is shared by all the pictures in it."""
    entries = flow.entries[box.start : box.end]
    captions = [block for block in _free(entries) if block.role is Role.CAPTION][:CARD_BLOCKS]
    for entry in entries if captions else ():
        if isinstance(entry, Figure):
            _claim(entry, captions)


def _claim_card(entries: list[Block | Figure]) -> None:
    place, figure = next((at, entry) for at, entry in enumerate(entries) if isinstance(entry, Figure))
    headings = [at for at, entry in enumerate(entries) if _is_heading(entry)]
    # With several headings, the picture's own section is all that speaks of it.
    start = max((at for at in headings if at < place), default=0)
    later = [at for at in headings if at > place and (at > place + 1 or _is_heading(entries[start]))]
    blocks = _free(entries[start : min(later, default=len(entries))])
    if place + 1 < len(entries) and not figure.caption:
        _claim(figure, [block for block in blocks if block is entries[place + 1]])
    _claim(figure, _free(blocks))


def _claim_cells_below(flow: Flow) -> None:
    """Table galleries: a row of pictures, and under it a row of their captions."""
    figure_in = {box.element: flow.entries[box.start] for box in flow.boxes if box.end - box.start == 1}
    holders = {box.element for box in flow.boxes}
    for row in flow.boxes:
        if row.element.tag != "tr" or row.figure_count < 2 or row.end - row.start != row.figure_count:
            continue
        below = row.element.getnext()
        if below is None or below in holders or len(below) != len(row.element):
            continue
        above = dict(zip(below, row.element, strict=True))
        for block in _free(flow.entries[row.end : row.end + CARD_BLOCKS * len(below)]):
            cell = next(_cells_around(block.element), None)
            figure = figure_in.get(above.get(cell))
            if isinstance(figure, Figure):
                _claim(figure, [block])


def _cells_around(element: Element) -> Iterator[Element]:
    if element.tag in ("td", "th"):
        yield element
    yield from element.iterancestors("td", "th")


def _claim_adjacent(flow: Flow) -> None:
    """Pictures and text that merely alternate. Captions follow, unless the run ends on a picture."""
    entries = flow.entries
    bare = [
        (place, entry)
        for place, entry in enumerate(entries)
        if isinstance(entry, Figure) and not (entry.caption or entry.implied_caption or entry.nearby)
    ]
    runs: list[list[tuple[int, Figure]]] = []
    for place, figure in bare:
        if not runs or place - runs[-1][-1][0] != 2:
            runs.append([])
        runs[-1].append((place, figure))
    for run in runs:
        before, after = _text_at(entries, run[0][0] - 1), _text_at(entries, run[-1][0] + 1)
        step = -1 if _caption_likeness(before) > _caption_likeness(after) else 1
        for place, figure in run:
            if block := _text_at(entries, place + step):
                _claim(figure, [block])


def _text_at(entries: list[Block | Figure], place: int) -> Block | None:
    entry = entries[place] if 0 <= place < len(entries) else None
    return entry if isinstance(entry, Block) and entry.owner is None and not _is_heading(entry) else None


def _caption_likeness(block: Block | None) -> int:
    if block is None or (block.is_all_links and block.role is not Role.CAPTION):
        return 0
    return 3 if block.role is Role.CAPTION else 2 if len(block.text) <= CAPTION_LENGTH else 1


def _add_surroundings(flow: Flow) -> None:
    entries = flow.entries
    heading = None
    heading_over: dict[Block | None, Block | None] = {}
    for place, entry in enumerate(entries):
        if isinstance(entry, Block):
            heading = entry if _is_heading(entry) and entry.owner is None else heading
            heading_over[entry] = heading
            continue
        entry.heading = entry.heading or heading
        if not entry.nearby:
            before = _prose(entry, reversed(entries[max(place - CARD_BLOCKS, 0) : place]))
            after = _prose(entry, entries[place + 1 : place + 1 + CARD_BLOCKS])
            entry.nearby += [_ending(" ".join(reversed(before))), _opening(" ".join(after))]
    for figure in flow.linked:
        figure.heading = heading_over.get(figure.block)


def _prose(figure: Figure, entries: Iterable[Block | Figure]) -> list[str]:
    """Running text up to the next heading or picture, short of the block that touches that picture."""
    blocks: list[Block] = []
    for entry in entries:
        if isinstance(entry, Figure):
            blocks = blocks if entry.caption or entry.implied_caption else blocks[:-1]
            break
        if _is_heading(entry) or entry.owner not in (None, figure):
            break
        blocks.append(entry)
    prose = (block for block in _free(blocks) if block.role is Role.PROSE and not block.is_all_links)
    return [block.text for block in islice(prose, NEARBY_BLOCKS)]


def _is_heading(entry: Block | Figure) -> bool:
    return isinstance(entry, Block) and entry.role is Role.HEADING


def _opening(text: str) -> str:
    return text if len(text) <= NEARBY_LENGTH else text[:NEARBY_LENGTH].rsplit(" ", 1)[0]


def _ending(text: str) -> str:
    return text if len(text) <= NEARBY_LENGTH else text[-NEARBY_LENGTH:].split(" ", 1)[-1]
