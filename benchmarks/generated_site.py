"""A site of any size, made as it is asked for and served on loopback by a process of its own."""

import io
import multiprocessing
import random
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing.sharedctypes import Synchronized
from typing import Any

import numpy as np
from PIL import Image

LINKS_DOWN = 10
WORDS = (
    "otter",
    "heron",
    "mill",
    "bridge",
    "harbor",
    "lantern",
    "orchard",
    "castle",
    "the",
    "of",
    "a",
    "old",
)


@cache
def picture(number: int) -> bytes:
    cells, file = np.random.default_rng(number).integers(0, 256, (12, 16, 3), np.uint8), io.BytesIO()
    Image.fromarray(cells).resize((320, 240), Image.Resampling.BICUBIC).save(file, "JPEG")
    return file.getvalue()


@cache
def page(number: int, pages: int, pictures: int) -> bytes:
    """About 6 kB: a menu, a captioned picture, ten paragraphs, and links that make the site a tree."""
    rng = random.Random(number)

    def words(count: int) -> str:
        return " ".join(rng.choices(WORDS, k=count))

    def links(numbers: range) -> str:
        return "".join(f'<li><a href="/{each}.html">{words(2)}</a></li>' for each in numbers if each < pages)

    below = range(number * LINKS_DOWN + 1, (number + 1) * LINKS_DOWN + 1)
    prose = "".join(f"<p>{words(45)} <em>{words(2)}</em> {words(40)}.</p>" for _ in range(10))
    return f"""<!doctype html><html><head><meta charset="utf-8"><title>{words(4)}</title></head><body>
        <nav><ul>{links(range(20))}</ul></nav><main><h1>{words(4)}</h1>
        <figure><img src="/{number % pictures}.jpg" alt="{words(3)}"><figcaption>{words(8)}</figcaption></figure>
        {prose}<ul>{links(below)}</ul></main></body></html>""".encode()


@dataclass(frozen=True)
class GeneratedSite:
    url: str
    pages: int
    pictures: int
    pictures_sent: Synchronized

    def urls(self) -> list[str]:
        names = [f"{n}.html" for n in range(self.pages)] + [f"{n}.jpg" for n in range(self.pictures)]
        return [f"{self.url}/{name}" for name in names]


class QuietHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *arguments: Any) -> None:
        pass


@contextmanager
def on_loopback(handler: Callable[..., BaseHTTPRequestHandler]) -> Iterator[str]:
    """The URL of a server with this handler."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket.listen(socket.SOMAXCONN)
        process = multiprocessing.get_context("fork").Process(target=server.serve_forever, daemon=True)
        process.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            process.kill()
            process.join()


@contextmanager
def generated_site(pages: int, pictures: int) -> Iterator[GeneratedSite]:
    sent = multiprocessing.Value("i", 0)

    class Handler(QuietHandler):
        def do_GET(self) -> None:
            number, _, ending = self.path[1:].partition(".")
            status, body = 200, b""
            if not number.isdecimal():
                status = 404
            elif self.headers["If-None-Match"] == '"1"':
                status = 304
            elif ending == "jpg":
                body = picture(int(number))
                with sent.get_lock():
                    sent.value += 1
            else:
                body = page(int(number), pages, pictures)
            self.send_response(status)
            self.send_header("Content-Type", "image/jpeg" if ending == "jpg" else "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", '"1"')
            self.end_headers()
            self.wfile.write(body)

    with on_loopback(Handler) as url:
        yield GeneratedSite(url, pages, pictures, sent)
