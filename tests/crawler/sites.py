"""A real web server on loopback, whose pages a test writes and whose requests it reads."""

import hashlib
import mimetypes
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from PIL import Image

from tests.library import encoded


def photo(seed, size=(240, 180)):
    """The same seed shows the same picture at any size."""
    cells = np.random.default_rng(seed).integers(0, 256, (4, 5, 3), np.uint8)
    return encoded(Image.fromarray(cells).resize(size, Image.Resampling.BICUBIC), "JPEG")


def answer(status=200, body=b"", **headers):
    """Header names are written with _ for -."""
    return lambda handler: handler.reply(status, body, {n.replace("_", "-"): v for n, v in headers.items()})


def redirect(location):
    return answer(302, Location=location)


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    time: float
    status: int = 0


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server
        self.noted = Request(self.command, self.path, dict(self.headers), time.monotonic())
        site.requests.append(self.noted)
        content = site.pages.get(self.path, site.otherwise)
        if callable(content):
            content(self)
        else:
            self.serve(content)

    do_HEAD = do_GET

    def serve(self, content):
        body = content.encode() if isinstance(content, str) else content
        headers = {"Content-Type": mimetypes.guess_type(self.path.partition("?")[0])[0] or "text/html"}
        if self.server.sends_etags:
            headers["ETag"] = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
            if self.headers["If-None-Match"] == headers["ETag"]:
                return self.reply(304, b"", headers)
        return self.reply(200, body, headers)

    def reply(self, status, body, headers):
        self.begin(status, {"Content-Length": len(body), **headers})
        if self.command != "HEAD":
            self.wfile.write(body)

    def begin(self, status, headers):
        self.noted.status = status
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def handle(self):
        with suppress(OSError):
            super().handle()

    def log_message(self, *arguments):
        pass


class Site(ThreadingHTTPServer):
    """`pages` maps a path to text, to bytes, or to a function of the handler."""

    request_queue_size = 64

    def __init__(self, pages, address="127.0.0.1", port=0, tls=None):
        super().__init__((address, port), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.pages, self.otherwise, self.sends_etags = pages, answer(404), True
        self.requests, self.connections, self.closing = [], 0, threading.Event()
        self.url = f"http{'s' if tls else ''}://{address}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def verify_request(self, request, address):
        self.connections += 1
        return True

    def paths(self):
        return [request.path for request in self.requests]

    def downloads(self):
        return [each.path for each in self.requests if (each.method, each.status) == ("GET", 200)]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
