"""A page as a reader meets it: blocks of text and pictures in order, and the boxes that group them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache

from lxml import etree
from lxml.etree import _Element as Element

from crawler.parsing.documents import tidy

Tags = tuple[str, ...]


class Role(Enum):
    PROSE = auto()
    HEADING = auto()
    CAPTION = auto()
    MENU = auto()


@dataclass(eq=False, slots=True)
class Block:
    text: str
    role: Role
    element: Element
    is_all_links: bool
    owner: "Figure | None" = None


@dataclass(eq=False, slots=True)
class Figure:
    """A picture or video at its place in the page."""

    element: Element
    renditions: list[str]
    is_video: bool = False
    link: Element | None = None
    preview_of: str = ""
    block: Block | None = None
    """For a file that only a text link names: the block in which the link stands."""
    caption: list[Block] = field(default_factory=list)
    implied_caption: list[Block] = field(default_factory=list)
    heading: Block | None = None
    nearby: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Box:
    """An element that holds pictures, and its stretch of the flow."""

    element: Element
    start: int
    end: int
    figure_count: int


@dataclass(frozen=True)
class Flow:
    entries: list[Block | Figure]
    boxes: list[Box]
    """Inner ones before those around them."""
    linked: list[Figure]
    """Files that only a text link names."""


_HEADINGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6"])
_CONTENT = frozenset(["main", "article", "figure"])
_SILENT = frozenset(["head", "script", "style", "template", "svg", "select", "textarea", "iframe", "audio"])
_BLOCKS = _HEADINGS | _CONTENT | frozenset(
    [
        "address", "aside", "blockquote", "body", "button", "caption", "center", "dd", "details", "div", "dl",
        "dt", "fieldset", "figcaption", "footer", "form", "header", "hr", "label", "li", "menu", "nav",
        "noscript", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul",
    ]
)  # fmt: skip
_MENU_TAGS = frozenset(["nav", "menu", "footer", "aside", "button", "label", "noscript"])
_MENU_ROLES = frozenset(["navigation", "menu", "menubar", "banner", "contentinfo", "search", "dialog"])
_MENU_NAME = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|navigation|menu|breadcrumbs?|footer|sidebar|cookies?|share|social|pagenum"
    r"|pagination|pager|editsection)(?:$|\s)"
)
_CAPTION_NAME = re.compile(r"caption(?:$|[\s_-])|cutline|legende|bildunterschrift|gallerytext")


@lru_cache(maxsize=4096)
def _role_named(class_and_id: str) -> Role | None:
    name = class_and_id.lower()
    return Role.CAPTION if _CAPTION_NAME.search(name) else Role.MENU if _MENU_NAME.search(name) else None


def _role(element: Element, tag: str, inherited: Role) -> Role:
    if tag == "figcaption":
        return Role.CAPTION
    if tag in _CONTENT or tag in ("html", "body"):
        return Role.PROSE
    if tag in _MENU_TAGS and inherited is not Role.CAPTION:
        return Role.MENU
    if element.keys():
        if element.get("role") in _MENU_ROLES:
            return Role.MENU
        named = _role_named(f"{element.get('class', '')} {element.get('id', '')}")
        if named and tag != "img":
            return named
    return Role.HEADING if tag in _HEADINGS and inherited is Role.PROSE else inherited


class _Reader:
    def __init__(self, figure_at: Callable[[Element, Figure | None], Figure | None], tags: Tags) -> None:
        self.flow = Flow([], [], [])
        self._figure_at, self._tags = figure_at, tags
        self._pieces: list[str] = []
        self._unlinked = False
        self._links_open = 0
        self._figure_count = 0
        self._awaiting_block: list[Figure] = []
        # For each open block: its element and role, and where the flow stood as it opened.
        self._open: list[tuple[Element, Role, int, int]] = []

    def read(self, root: Element) -> Flow:
        self._open.append((root, Role.PROSE, 0, 0))
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            tag = element.tag
            if event == "end":
                self._links_open -= tag == "a"
                if element is self._open[-1][0]:
                    self._close_block()
                self._add(element.tail)
            elif tag in _SILENT or (tag == "nav" and self._is_only_a_menu(element)):
                walk.skip_subtree()
            else:
                self._enter(element, tag)
                if tag == "video":
                    walk.skip_subtree()
                else:
                    self._add(element.text)
        return self.flow

    def _is_only_a_menu(self, element: Element) -> bool:
        """A `nav` that is left open holds the rest of its page."""
        if next(element.iter(*self._tags, *_CONTENT), None) is not None:
            return False
        self._end_text()
        return True

    def _enter(self, element: Element, tag: str) -> None:
        inherited = self._open[-1][1]
        role = _role(element, tag, inherited)
        if tag in _BLOCKS or role is not inherited:
            self._end_text()
            self._open.append((element, role, len(self.flow.entries), self._figure_count))
        if tag == "br":
            self._pieces.append(" ")
        elif tag == "a":
            self._links_open += 1
            if tag in self._tags and (figure := self._figure_at(element, None)):
                self.flow.linked.append(figure)
                self._awaiting_block.append(figure)
        elif tag in self._tags:
            entries = self.flow.entries
            follows = entries[-1] if entries and not "".join(self._pieces[-2:]).strip() else None
            if figure := self._figure_at(element, follows if isinstance(follows, Figure) else None):
                self._end_text()
                entries.append(figure)
                self._figure_count += 1

    def _add(self, text: str | None) -> None:
        if text:
            self._pieces.append(text)
            if not self._unlinked and not self._links_open:
                self._unlinked = any(map(str.isalpha, text))

    def _end_text(self) -> None:
        if not self._pieces:
            return
        element, role = self._open[-1][:2]
        text = tidy("".join(self._pieces)) if role is not Role.MENU else ""
        if text and any(map(str.isalnum, text)):
            block = Block(text, role, element, is_all_links=not self._unlinked)
            self.flow.entries.append(block)
            for figure in self._awaiting_block:
                figure.block = block
        self._pieces.clear()
        self._awaiting_block.clear()
        self._unlinked = False

    def _close_block(self) -> None:
        self._end_text()
        element, _, start, figures_before = self._open.pop()
        if figure_count := self._figure_count - figures_before:
            self.flow.boxes.append(Box(element, start, len(self.flow.entries), figure_count))


def read_flow(
    root: Element, figure_at: Callable[[Element, Figure | None], Figure | None], tags: Tags
) -> Flow:
    """One pass over the page. Menus leave no text in the flow.

    `figure_at` gets each element with one of the `tags`, with the figure that directly precedes it.
    """
    return _Reader(figure_at, tags).read(root)
