"""What the parsers make of pages, sitemaps and manifests. Nothing here is requested."""

import codecs
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.parsing.documents import UnreadableDocumentError, Weight
from crawler.parsing.iiif import parse_iiif
from crawler.parsing.page import parse_page, words_in_file_name
from crawler.parsing.sitemap import parse_sitemap
from crawler.parsing.urls import Base, normalize

SITE = "http://museum.test/"
LICENCE = "https://creativecommons.org/licenses/by/4.0/"


def finds(html):
    return {find.url.removeprefix(SITE): find for find in parse_page(html, SITE).finds}


def json_ld(node):
    return f'<script type="application/ld+json">{json.dumps(node)}</script>'


@pytest.mark.parametrize(
    "html",
    [
        '<IMG SRC=" big.jpg#top ">',
        '<img src="s.jpg" srcset="big.jpg 900w,m,1.jpg 400w">',
        '<img src="s.jpg" srcset="m.jpg, big.jpg 2x">',
        '<picture><source type="image/jxl" srcset="x.jxl 2000w"><source srcset="big.jpg 900w"><img src="s.jpg">',
        '<picture><source media="(max-width: 600px)" srcset="s.jpg"><img src="big.jpg"></picture>',
        '<picture><source media="(min-width: 40em)" srcset="big.jpg"><img srcset="s.jpg"></picture>',
        '<a href="/wiki/File:Otter.jpg"><img src="big.jpg"></a><img src="t" style="width: 1px">',
        '<img src="data:image/gif;base64,R0lG" data-src="big.jpg" width="1" height="1">',
        '<img src="wait.gif" data-srcset="big.jpg 900w, s.jpg 100w">',
        '<img src="wait.gif" alt="Otter"><noscript><img src="big.jpg" alt="Otter"></noscript>',
        '<a href="big.jpg"><img src="s.jpg" width="48" height="48"></a>',
        '<figure><img src="s.jpg"><figcaption>Otter <a href="big.jpg">Enlarge</a></figcaption></figure>',
        '<img src="big-300x200.jpg"><meta property="og:image" content="/big.jpg">',
        json_ld({"@graph": [{"@type": "ImageObject", "contentUrl": "big.jpg"}]}),
        json_ld({"@type": "Article", "image": ["big.jpg"], "publisher": {"image": "logo.jpg"}}),
        '<img src="big.jpg"><img src="spacer.gif"><img src="t.jpg" width="1" height="1"><img src="i.svg">',
        '<img src="big.jpg"><img src="javascript:go()"><img src="http://[bad/"><img src=""><img>',
    ],
)
def test_each_way_of_showing_a_picture_gives_its_largest_size_once(html):
    assert list(finds(html)) == ["big.jpg"]


@pytest.mark.parametrize(
    "html",
    [
        "<figure>{a}<figcaption>Otter</figcaption></figure><figure>{b}<figcaption>Heron</figcaption></figure>",
        "<ul><li>{a}<p>Otter</p></li><li>{b}<p>Heron</p></li></ul>",
        "<div>{a}<br>Otter<br>{b}<br>Heron</div>",
        "<div><p>Otter</p>{a}<p>Heron</p>{b}</div>",
        "<table><tr><td>{a}<td>{b}<tr><td>Otter<td>Heron</table>",
        '<div>{a}<span class="caption">Otter</span></div><div>{b}<span class="caption">Heron</span></div>',
    ],
)
def test_a_picture_takes_its_own_caption_and_neither_its_neighbor_s_nor_the_menu(html):
    gallery = html.format(a='<img src="1.jpg">', b='<img src="2.jpg">')
    found = finds(f"<h1>Rivers</h1><nav>Shop</nav>{gallery}<footer>Contact</footer>")
    texts = {url: [text for text, _ in find.passages] for url, find in found.items()}
    assert texts == {"1.jpg": ["Otter", "Rivers"], "2.jpg": ["Heron", "Rivers"]}


def test_each_text_has_the_weight_of_its_place():
    (find,) = finds(
        """<h2>Heading</h2><p>Before</p><figure><img src="GreyHeron_02.jpg" alt="Alt" title="Title">
        <figcaption>Caption</figcaption></figure><h2>Next</h2><p>Another section</p>"""
    ).values()
    assert dict(find.passages) == {
        "Caption": Weight.CAPTION,
        "Alt": Weight.ALT,
        "Title": Weight.TITLE,
        "Grey Heron": Weight.FILE_NAME,
        "Heading": Weight.HEADING,
        "Before": Weight.NEARBY,
    }
    assert dict(finds('<nav><a href="1.jpg">Otter</a></nav>')["1.jpg"].passages) == {
        "Otter": Weight.LINK_TEXT
    }


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("red-fox_IMG_2041-300x200.jpg", "red fox"),
        ("%C3%A9cureuil%20roux.png", "écureuil roux"),
        ("1*kbPh7V97eyRodSOw2-ALDw.png", ""),
        ("5547EF62-EAF5-4256-945D-0496F61C862F.jpg", ""),
    ],
)
def test_a_file_name_gives_words_and_no_codes(name, words):
    assert words_in_file_name(SITE + name) == words


def test_a_picture_s_own_licence_comes_before_the_page_s():
    found = finds(
        f"""<link rel="license" href="/terms"><img src="1.jpg">
        <figure><img src="2.jpg"><figcaption>Otter, <a href="{LICENCE}">CC BY</a></figcaption></figure>"""
    )
    assert [find.record["rights"] for find in found.values()] == [f"{SITE}terms", LICENCE]


@pytest.mark.parametrize(
    ("reference", "url"),
    [
        ("../a b/é.jpg?q=é&utm_source=x", f"{SITE}a%20b/%C3%A9.jpg?q=%E9"),
        ("a%20b.jpg", f"{SITE}art/a%20b.jpg"),
        ("pics\\a.jpg", f"{SITE}art/pics/a.jpg"),
        ("//BÜCHER.test:80", "http://xn--bcher-kva.test/"),
        ("http://museum.test/a/../b/./c.jpg", f"{SITE}b/c.jpg"),
        ("http://name:secret@museum.test/", None),
        ("ftp://museum.test/a.jpg", None),
    ],
)
def test_references_resolve_as_in_a_browser(reference, url):
    assert Base(f"{SITE}art/", "cp1252").resolve(reference) == url


@given(st.text("ab/.:?#%@[] \\é\t-_~", max_size=12))
def test_a_resolved_url_is_in_its_final_form(reference):
    url = Base(f"{SITE}art/").resolve(reference)
    assert url is None or normalize(url) == url


PIECES = [
    *(f"<{tag}>" for tag in ("figure", "figcaption", "tr", "td", "h2", "noscript", "picture", "p", "nav")),
    *(
        "</figure>",
        "</a>",
        "</p>",
        '<a href="b.jpg">',
        '<a href="page">',
        '<video src="v.mp4">',
        "Otter",
        "\0",
    ),
    *(
        '<img src="a.jpg">',
        '<img srcset=", b.jpg 9w,,">',
        "<base href=//>",
        json_ld([1, {"image": {"url": 2}}]),
    ),
]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_tag_soup_gives_each_file_once(pieces):
    urls = [find.url for find in parse_page("".join(pieces), SITE).finds]
    assert len(urls) == len(set(urls))


@pytest.mark.parametrize("start", [b"", codecs.BOM_UTF8, b"\r\n", codecs.BOM_UTF8 + b"\r\n"])
def test_a_sitemap_index_is_read_as_people_save_it(start):
    body = (
        b'<?xml version="1.0"?><sitemapindex><sitemap><loc>\n /a.xml?b&amp;c </loc></sitemap></sitemapindex>'
    )
    assert parse_sitemap(start + body, SITE).indexes == (f"{SITE}a.xml?b&c",)


def test_a_sitemap_cannot_read_a_local_file(tmp_path):
    (tmp_path / "note").write_text("private")
    body = f"""<!DOCTYPE urlset [<!ENTITY note SYSTEM "file://{tmp_path}/note">]>
        <urlset><url><loc>/a&note;</loc></url></urlset>"""
    assert parse_sitemap(body.encode(), SITE).links == (f"{SITE}a",)


def test_a_version_2_manifest_gives_each_canvas_with_its_record():
    def canvas(name):
        service = {"@id": f"{SITE}{name}", "profile": "http://iiif.io/api/image/2/level1.json"}
        image = {"@id": f"{SITE}{name}.jpg", "@type": "dctypes:Image", "service": service}
        return {"label": name, "images": [{"resource": image}]}

    manifest = {
        "@type": "sc:Manifest",
        "label": [{"@language": "cy", "@value": "Yr ardd"}, {"@language": "en", "@value": "The garden"}],
        "metadata": [{"label": "Date", "value": "<b>1864</b>"}, {"label": "Subject", "value": "Roses"}],
        "license": LICENCE,
        "attribution": "The Museum",
        "sequences": [{"canvases": [canvas("front"), canvas("back")]}],
    }
    front, back = parse_iiif(json.dumps(manifest).encode("utf-8-sig"), SITE).finds
    assert (front.url, front.renditions[-1]) == (f"{SITE}front/full/full/0/default.jpg", f"{SITE}front.jpg")
    assert back.record == {
        "title": "The garden, back",
        "date": "1864",
        "description": "Subject: Roses",
        "rights": f"{LICENCE}; The Museum",
    }


@pytest.mark.parametrize("body", [b"{", b"[]", b'{"type": "Canvas"}', b"[" * 100_000])
def test_other_json_is_refused_with_its_cause(body):
    with pytest.raises(UnreadableDocumentError, match="not a IIIF manifest"):
        parse_iiif(body, SITE)


def test_a_video_is_taken_in_a_format_that_the_library_reads():
    html = '<video><source src="otter.ogv" type="video/ogg"><source src="otter.mp4"></video>'
    assert list(finds(html)) == ["otter.mp4"]


def test_a_menu_that_is_left_open_does_not_hide_the_page():
    found = finds(
        '<nav><p class="caption">Shop</p></nav><img src="1.jpg"><nav>Shop<main><img src="2.jpg">Otter'
    )
    assert {name: dict(find.passages) for name, find in found.items()} == {
        "1.jpg": {},
        "2.jpg": {"Otter": Weight.IMPLIED_CAPTION},
    }
