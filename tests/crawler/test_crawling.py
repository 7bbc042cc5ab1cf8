"""Whole crawls of sites on loopback."""

import gzip
import json

from catalog.models import Collection, Item, State
from catalog.models.keywords import weighted_keywords_of
from crawler.ad_hoc import crawl_now
from crawler.models import CrawlSource, Limit, RunState, Sighting
from crawler.reasons import Reason
from tests.crawler.sites import answer, photo, redirect
from tests.video import clips

BY = "http://creativecommons.org/licenses/by/4.0/"


def widths():
    return dict(Item.objects.values_list("name", "width"))


def keywords(name):
    pk = Item.objects.get(name=name).pk
    return weighted_keywords_of([pk])[pk]


def test_each_picture_arrives_once_at_its_largest_with_its_own_words(serve, crawl, library):
    cdn = serve({"/far.jpg": photo(1)})
    site = serve(
        {
            "/": f"""<nav><a href="dogs/">Submarines</a></nav><h1>Farm animals</h1>
                <figure><img src="small.jpg" srcset="w,400.jpg 400w, w,800.jpg 800w">
                    <figcaption>Two beagles</figcaption></figure>
                <figure><a href="full.jpg"><img src="thumb.jpg"></a><figcaption>A polar bear</figcaption></figure>
                <img src="{cdn.url}/far.jpg"><img src="moved.jpg"><img src="packed.jpg">
                <img src="pixel.png" width=1 height=1><img src="bullet.jpg"><img src="missing.jpg">
                <img src="damaged.jpg"><footer><a rel="license" href="{BY}">CC BY</a></footer>""",
            "/dogs/": answer(
                body='<base href="/pics/"><img src="é té.jpg" alt="Собака"><img src="/full.jpg" alt="Svalbard">'.encode(
                    "cp1251", "xmlcharrefreplace"
                ),
                Content_Type="text/html; charset=windows-1251",
            ),
            "/w,800.jpg": photo(2, (800, 600)),
            "/full.jpg": photo(3, (600, 400)),
            "/moved.jpg": redirect("/here.jpg"),
            "/here.jpg": photo(4),
            "/packed.jpg": answer(body=gzip.compress(photo(5)), Content_Encoding="gzip"),
            "/pics/%C3%A9%20t%C3%A9.jpg": photo(6),
            "/bullet.jpg": photo(7, (12, 12)),
            "/damaged.jpg": b"not a picture",
        }
    )
    collection = Collection.objects.create(name="Web")

    run = crawl(site.url, collection=collection)

    small = dict.fromkeys(["far.jpg", "here.jpg", "packed.jpg", "é té.jpg"], 240)
    assert widths() == {"w,800.jpg": 800, "full.jpg": 600, **small}
    assert (run.state, collection.items.count()) == (RunState.FINISHED, 6)
    assert run.counts == {
        Reason.PARSED: 2,
        Reason.NEW: 6,
        Reason.ICON: 2,
        Reason.NOT_FOUND: 1,
        Reason.UNREADABLE: 1,
    }
    assert {"/pixel.png", "/thumb.jpg", "/small.jpg"}.isdisjoint(site.paths())
    bear = Item.objects.get(name="full.jpg")
    assert (bear.title, bear.rights) == ("A polar bear", BY)
    assert (bear.source_url, bear.page_url) == (f"{site.url}/full.jpg", f"{site.url}/")
    assert {each.page_url for each in bear.original.sightings.all()} == {f"{site.url}/", f"{site.url}/dogs/"}
    assert {"polar bear", "svalbard"} <= keywords("full.jpg").keys()
    beagles = keywords("w,800.jpg")
    assert beagles["beagle"] == 1 > beagles["farm animal"]
    assert {"polar bear", "submarine"}.isdisjoint(beagles)
    assert Item.objects.get(name="é té.jpg").title == "Собака"
    library.index()
    assert library.names({"type": "keywords", "text": "dog"}) == ["w,800.jpg"]


def test_a_thumbnail_and_a_sharing_picture_give_way_to_the_full_picture(serve, crawl):
    site = serve(
        {
            "/": '<a href="one"><img src="a.jpg" alt="Heron"></a><a href="two"><img src="b.jpg"></a>',
            "/one": '<meta property="og:image" content="/c.jpg"><img src="d.jpg">',
            "/two": "<p>Nothing here is larger.</p>",
            "/a.jpg": photo(1, (160, 120)),
            "/b.jpg": photo(2, (160, 120)),
            "/c.jpg": photo(1, (400, 300)),
            "/d.jpg": photo(1, (800, 600)),
        }
    )
    run = crawl(site.url, trusted=False)
    assert widths() == {"d.jpg": 800, "b.jpg": 160}
    assert run.counts[Reason.PREVIEW] == 2
    assert "heron" in map(str.lower, keywords("d.jpg"))
    assert set(Item.objects.values_list("state", flat=True)) == {State.REVIEW}


def test_sitemaps_iiif_and_a_bare_picture_are_all_starts(serve, crawl):
    site = serve({})
    service = {"id": f"{site.url}/iiif/map", "type": "ImageService3"}
    body = {"id": f"{site.url}/reduced.jpg", "type": "Image", "service": [service]}
    manifest = {
        "type": "Manifest",
        "label": {"en": ["Map of Wales"]},
        "metadata": [{"label": {"en": ["Creator"]}, "value": {"none": ["John Speed"]}}],
        "rights": BY,
        "items": [{"type": "Canvas", "items": [{"items": [{"body": body}]}]}],
    }
    sitemap = f"""<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:i="urn:image"><url>
        <loc>{site.url}/orphan</loc><i:image><i:loc>{site.url}/listed.jpg</i:loc><i:title>Otter</i:title></i:image>
        </url></urlset>"""
    site.pages |= {
        "/": "<p>Welcome</p>",
        "/robots.txt": f"Sitemap: {site.url}/map.xml.gz",
        "/map.xml.gz": gzip.compress(sitemap.encode()),
        "/orphan": '<img src="shown.jpg">',
        "/all.json": json.dumps({"@type": "sc:Collection", "manifests": [{"@id": f"{site.url}/m.json"}]}),
        "/m.json": json.dumps(manifest),
        "/iiif/map/full/max/0/default.jpg": photo(1, (900, 700)),
        **{f"/{name}.jpg": photo(seed) for seed, name in enumerate(["listed", "shown", "bare"], 2)},
    }
    crawl(site.url, f"{site.url}/all.json", f"{site.url}/bare.jpg")
    assert widths() == {"map.jpg": 900, "listed.jpg": 240, "shown.jpg": 240, "bare.jpg": 240}
    imported = Item.objects.get(name="map.jpg")
    assert (imported.title, imported.creator, imported.rights) == ("Map of Wales", "John Speed", BY)


def test_a_video_arrives_with_its_caption(serve, crawl):
    page = """<figure><video poster="poster.jpg"><source src="live.m3u8"><source src="clip.mp4"></video>
        <figcaption>An astronaut</figcaption></figure>"""
    crawl(serve({"/": page, "/clip.mp4": clips.encode(clips.shot("astronaut"))}).url)
    item = Item.objects.get()
    assert (item.name, item.title, item.original.media) == ("clip.mp4", "An astronaut", "video")


def test_scope_depth_and_exclusions_bound_the_pages(serve, crawl):
    other = serve({})
    links = ["/outside", "1", "print/1", "away", f"{other.url}/art/"]
    site = serve(
        {
            "/art/": "".join(f'<a href="{link}">x</a>' for link in links),
            "/art/1": '<a href="2">x</a>',
            "/art/away": redirect("/outside"),
        }
    )
    run = crawl(f"{site.url}/art/", reach="folder", depth=1, exclusions="/print/*")
    assert set(site.paths()) == {"/robots.txt", "/sitemap.xml", "/art/", "/art/1", "/art/away"}
    assert (other.connections, run.counts[Reason.OUT_OF_SCOPE]) == (0, 1)


def test_an_endless_calendar_ends_at_the_page_budget_with_its_pictures(serve, crawl):
    site = serve({"/moon.jpg": photo(1)})
    site.otherwise = lambda handler: handler.serve(
        f'<a href="/?{handler.path[2:]}1">on</a><a href="/?{handler.path[2:]}0">back</a><img src="/moon.jpg">'
    )
    run = crawl(site.url, depth=1000, max_pages=40)
    assert (run.state, run.limit, run.counts[Reason.PARSED]) == (RunState.FINISHED, Limit.PAGES, 40)
    assert Sighting.objects.filter(original=Item.objects.get().original).count() == 40


def test_the_command_returns_when_its_finds_are_searchable(serve, cbird, library):
    site = serve({"/": '<img src="a.jpg" alt="A windmill"><img src="b.jpg">', "/a.jpg": photo(1)})
    refused = cbird("crawl", site.url)
    assert (refused.returncode, site.connections) == (1, 0)
    assert "--allow-private" in refused.stderr
    assert "starts with http:// or https://" in cbird("crawl", "file:///pictures").stderr

    done = cbird("crawl", site.url, "--allow-private", "--collection", "Mills")
    assert done.returncode == 0, done.stderr
    assert "1 added" in done.stdout
    assert "b.jpg: not found" in done.stderr
    assert library.names({"type": "keywords", "text": "windmill"}) == ["a.jpg"]
    assert library.names({"type": "filter", "collection": "Mills"}) == ["a.jpg"]


def test_a_collection_and_a_later_pages_licence_are_spelled_as_everywhere_else(serve, library):
    site = serve(
        {
            "/": '<img src="a.jpg"><a href="1">on</a>',
            "/1": '<a href="2">on</a>',
            "/2": '<a href="3">on</a>',
            "/3": f'<img src="a.jpg"><a rel="license" href="{BY.replace("http", "https")}deed.en">CC BY</a>',
            "/a.jpg": photo(1),
        }
    )
    churches = Collection.objects.create(name="Vieilles Églises")
    wishes = CrawlSource(start_urls=site.url, delay=0, allow_private=True)
    crawl_now(wishes, "vieilles  églises", lambda run: None)
    assert [item.rights for item in churches.items.all()] == [BY]
