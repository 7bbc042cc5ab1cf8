"""An HTML page's links, and its pictures with the words that describe each (C-BIRD section 5.1)."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from lxml.etree import _Element as Element

from crawler.parsing import renditions
from crawler.parsing.directives import ROBOT_NAMES, Directives
from crawler.parsing.documents import Document, Find, Weight, distinct_passages, filled, parse_html, tidy
from crawler.parsing.flow import Block, Figure, Flow, read_flow
from crawler.parsing.own_text import CAPTION_LENGTH, assign_text
from crawler.parsing.structured import read_declarations
from crawler.parsing.urls import PICTURE_SUFFIXES, VIDEO_SUFFIXES, Base, file_name, suffix

_NOT_PAGES = PICTURE_SUFFIXES | VIDEO_SUFFIXES | frozenset(
    [
        "7z", "bz2", "css", "csv", "dmg", "doc", "docx", "epub", "exe", "flac", "ico", "iso", "js", "m4a",
        "mobi", "mp3", "ogg", "pdf", "ppt", "pptx", "rar", "rss", "svg", "tar", "txt", "wav", "woff", "woff2",
        "xls", "xlsx", "zip",
    ]
)  # fmt: skip
_OFFERS_LARGER = re.compile(
    r"\W*(?:(?:click|here|to|for|view|see|an?|the|image|picture|photo|version)\W+)*"
    r"(?:enlarge|zoom|larger?|original|download|full[ -]?(?:size|resolution)|hi(?:gh)?[ -]?res(?:olution)?)"
    r"(?:\W+(?:the|image|picture|photo|version|view|size|original|full))*\W*",
    re.IGNORECASE,
)
_INSTRUCTION = re.compile(r"\b(?:please )?click (?:here|to enlarge|for)\b", re.IGNORECASE)
_NAME_FILLER = frozenset(
    [
        "copy", "crop", "default", "dsc", "dscf", "dscn", "file", "full", "image", "img", "large", "medium",
        "original", "photo", "pic", "picture", "scaled", "small", "thumb", "thumbnail",
    ]
)  # fmt: skip
_CODE = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?-i:[A-Z]{3,}[a-z]{1,2}(?![a-z]))", re.IGNORECASE
)
_REFRESH_URL = re.compile(r"url\s*=\s*['\"]?([^'\"]+)", re.IGNORECASE)


def parse_page(html: str, url: str, encoding: str = "utf-8", robots_headers: Iterable[str] = ()) -> Document:
    """`url` is normalized, and `robots_headers` are the values of the X-Robots-Tag headers."""
    root = parse_html(html)
    if root is None:
        return Document()
    base = Base(url, encoding)
    if stated := next((base.resolve(tag.get("href")) for tag in root.iter("base") if tag.get("href")), None):
        base = Base(stated, encoding)
    tags = [
        (
            (tag.get("property") or tag.get("name") or tag.get("http-equiv", "")).lower(),
            tag.get("content", ""),
        )
        for tag in root.iter("meta")
    ]
    directives = Directives.parse(
        [*robots_headers, *(content for name, content in tags if name in ("robots", *ROBOT_NAMES))]
    )
    page = _Page(root, url, base, directives.may_follow)
    refreshes = (_REFRESH_URL.search(content) for name, content in tags if name == "refresh")
    links = (*page.links, *(base.resolve(match[1]) for match in refreshes if match))
    document = Document(links=tuple(dict.fromkeys(link for link in links if link and link != url)))
    if not directives.may_index:
        return replace(document, withholds_pictures=True)
    declared = read_declarations(root, tags, base, url)
    finds = _merge(page.finds() + declared.finds)
    if rights := filled(rights=page.licence or declared.licence):
        finds = [replace(find, record=rights | find.record) for find in finds]
    return replace(document, finds=tuple(finds), icons=tuple(page.icons))


def words_in_file_name(url: str) -> str:
    """The name "GreyHeron_02-300x200.jpg" gives "Grey Heron". Codes such as "8f3a9c" give nothing."""
    stem = _CODE.sub(" ", file_name(url).rsplit(".", 1)[0])
    parts = (re.fullmatch(r"([^\W\d]{3,})\d*", part) for part in re.split(r"[\W_]+", stem))
    words = (word for part in parts if part for word in re.split(r"(?<=[a-z])(?=[A-Z])", part[1]))
    return " ".join(word for word in words if len(word) > 2 and word.lower() not in _NAME_FILLER)


class _Page:
    def __init__(self, root: Element, url: str, base: Base, may_follow: bool) -> None:
        self._root, self._url, self._base = root, url, base
        self.icons: dict[str, None] = {}
        self.links: list[str] = []
        self._targets: dict[Element, str] = {}
        self._licences: dict[Element, str] = {}
        self.licence = ""
        self._links_to_media = False
        for element in root.iter("a", "area", "link", "frame", "iframe"):
            self._read_link(element, may_follow)

    def _read_link(self, element: Element, may_follow: bool) -> None:
        relations = element.get("rel", "").lower().split()
        if element.tag == "link" and "next" not in relations and "license" not in relations:
            return
        target = self._base.resolve(element.get("href") or element.get("src"))
        if target is None:
            return
        if (
            "license" in relations
            or "creativecommons.org/licenses/" in target
            or "org/publicdomain/" in target
        ):
            self._licences[element] = target
        elif may_follow and "nofollow" not in relations:
            self._targets[element] = target
            if suffix(target) not in _NOT_PAGES:
                self.links.append(target)
            elif renditions.is_media(target):
                self._links_to_media = True

    def finds(self) -> list[Find]:
        flow = Flow([], [], [])
        tags = ("img", "amp-img", "video", *(["a"] if self._links_to_media else []))
        if next(self._root.iter(*tags), None) is not None:
            flow = read_flow(self._root, self._figure_at, tags)
            assign_text(flow)
        shown = [entry for entry in flow.entries if isinstance(entry, Figure)]
        licences = self._share_out_licences(flow)
        links_in = Counter(figure.block for figure in flow.linked)
        linked = [figure for figure in flow.linked if self._stands_alone(figure, links_in)]
        return [self._describe(figure, licences.get(figure, "")) for figure in shown + linked]

    def _figure_at(self, element: Element, previous: Figure | None) -> Figure | None:
        if element.tag == "a":
            target = self._targets.get(element)
            if target and renditions.is_media(target) and next(element.iter("img"), None) is None:
                return Figure(element, [target], is_video=suffix(target) in VIDEO_SUFFIXES, link=element)
            return None
        if element.tag == "video":
            urls = renditions.video_renditions(element, self._base)
            return Figure(element, urls, is_video=True) if urls else None
        urls = renditions.picture_renditions(element, self._base)
        link = next(element.iterancestors("a"), None)
        target = self._targets.get(link, "")
        is_icon = bool(urls) and renditions.is_declared_icon(element, urls[0])
        if suffix(target) in VIDEO_SUFFIXES:
            return Figure(element, [target], is_video=True, link=link)
        if suffix(target) in PICTURE_SUFFIXES:
            urls, target = [target, *([] if is_icon else urls)], ""
        elif is_icon:
            self.icons[urls[0]] = None
            return None
        if urls and previous and _is_twin(element, urls, previous):
            previous.renditions = previous.renditions + urls if urls[0] in previous.renditions else urls
            return None
        return Figure(element, urls, link=link, preview_of=target) if urls else None

    def _share_out_licences(self, flow: Flow) -> dict[Figure, str]:
        """A licence link in a picture's own text is that picture's. Any other speaks for the page."""
        if not self._licences:
            return {}
        owners = {entry.element: entry.owner for entry in flow.entries if isinstance(entry, Block)}
        own: dict[Figure, str] = {}
        for link, target in self._licences.items():
            if owner := next((owners[around] for around in link.iterancestors() if around in owners), None):
                own.setdefault(owner, target)
            elif "license" in link.get("rel", "").lower() or not self.licence:
                self.licence = target
        return own

    def _stands_alone(self, figure: Figure, links_in: Counter[Block | None]) -> bool:
        """A text link in a picture's own text is either its full size, or a companion with its caption."""
        block, owner = figure.block, figure.block.owner if figure.block else None
        if owner and owner.is_video == figure.is_video and _OFFERS_LARGER.fullmatch(_text_of(figure.link)):
            owner.renditions = figure.renditions + owner.renditions
            return False
        if owner:
            figure.caption, figure.heading = owner.caption, owner.heading
        if block and links_in[block] == 1:
            figure.nearby = [block.text[:CAPTION_LENGTH]]
        return True

    def _describe(self, figure: Figure, licence: str) -> Find:
        element = figure.element
        caption, implied = _joined(figure.caption), _joined(figure.implied_caption)
        alt = tidy(element.get("alt") or element.get("aria-label"))
        if alt and renditions.is_media(alt):  # Many editors fill in the file's name.
            alt = ""
        title = tidy(element.get("title") or (figure.link.get("title") if figure.link is not None else ""))
        link_text = _text_of(element) if figure.link is element else ""
        heading = figure.heading.text if figure.heading else tidy(self._root.findtext("head/title"))
        passages = [
            (caption, Weight.CAPTION),
            (alt, Weight.ALT),
            (title, Weight.TITLE),
            (implied, Weight.IMPLIED_CAPTION),
            (link_text, Weight.LINK_TEXT),
            (words_in_file_name(figure.renditions[0]), Weight.FILE_NAME),
            (heading, Weight.HEADING),
            *((text, Weight.NEARBY) for text in figure.nearby),
        ]
        passages = [(_without_instructions(text), weight) for text, weight in passages]
        names = (text for text, weight in passages if text and weight >= Weight.LINK_TEXT)
        name = min(names, key=lambda text: len(text) > CAPTION_LENGTH, default="")
        return Find(
            renditions=tuple(dict.fromkeys(figure.renditions)),
            page_url=self._url,
            passages=distinct_passages(passages),
            record=filled(title=name, description=caption if caption != name else "", rights=licence),
            is_video=figure.is_video,
            preview_of=figure.preview_of,
        )


def _is_twin(image: Element, urls: list[str], previous: Figure) -> bool:
    """Whether this repeats the picture just before it, as `noscript` does for a lazy one."""
    if urls[0] in previous.renditions:
        return True
    same_alt = bool(image.get("alt")) and image.get("alt") == previous.element.get("alt")
    same_name = file_name(urls[0]) == file_name(previous.renditions[0])
    return (same_alt or same_name) and image.getparent().tag == "noscript" and not previous.is_video


def _text_of(link: Element | None) -> str:
    return "" if link is None else tidy(" ".join(link.itertext()))[:CAPTION_LENGTH]


def _joined(blocks: list[Block]) -> str:
    return tidy(" ".join(block.text for block in blocks))


def _without_instructions(text: str) -> str:
    if len(text) < CAPTION_LENGTH and _OFFERS_LARGER.fullmatch(text):
        return ""
    return _INSTRUCTION.sub("", text).strip()


def _merge(finds: list[Find]) -> list[Find]:
    """One find for each picture, however often and at however many sizes the page names it."""
    groups: list[list[Find]] = []
    group_of: dict[str, list[Find]] = {}
    for find in finds:
        # Different pictures may share the fallback of a placeholder, but never their largest rendition.
        group = group_of.get(renditions.without_size(find.url))
        if group is None:
            groups.append(group := [])
        group.append(find)
        for url in find.renditions:
            group_of.setdefault(renditions.without_size(url), group)
    return [_united(group) for group in groups]


def _united(group: list[Find]) -> Find:
    first = group[0]
    urls = dict.fromkeys(url for find in group for url in find.renditions)
    larger = (find.url for find in group[1:] if find.url not in first.renditions)
    largest = max((first.url, *larger), key=renditions.stated_width)
    return replace(
        first,
        renditions=tuple(dict.fromkeys((largest, *urls)))[: renditions.MAX_RENDITIONS],
        passages=distinct_passages(passage for find in group for passage in find.passages),
        record={name: value for find in reversed(group) for name, value in find.record.items()},
    )
