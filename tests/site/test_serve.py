import re
import signal
import socket
import subprocess
import sys

import httpx
import psutil
import pytest
from django.conf import settings

from catalog.models import ApiToken
from cbird_site.management.commands.serve import _listen
from tests.desk import librarian
from tests.library import as_base64, encoded, sample
from tests.machines import MANAGE, Machine, eventually, is_gone

HEAVY = ("cv2", "numba", "scipy", "skimage", "av", "scrapy", "nltk", "torch", "faiss", "rtree")


def test_serve_ingests_a_folder_in_the_background_and_stops_whole(library, tmp_path):
    (tmp_path / "cat.png").write_bytes(encoded(sample("chelsea.png")))
    command = [sys.executable, MANAGE, "serve", tmp_path, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            http = httpx.Client(base_url=url, timeout=300, trust_env=False)
            assert http.get(server.stdout.readline().split()[-1]).status_code == 200
            assert (
                http.get("/healthz").status_code == http.get("/static/portal/portal.css").status_code == 200
            )
            query = {"query": {"type": "similar", "image": as_base64(sample("chelsea.png", 100))}}
            eventually(lambda: http.post("/api/v1/search/", json=query).json()["count"])
            family = psutil.Process(server.pid).children(recursive=True)
        finally:
            server.send_signal(signal.SIGTERM)
    assert server.returncode == 0
    eventually(lambda: all(is_gone(each.pid) for each in family), seconds=30)


def test_an_upload_is_not_read_by_a_fork_of_the_web_process(library):
    token = ApiToken(user=librarian("Cataloguer"), name="test").issue()
    machine = Machine(settings.CBIRD_HOME, {"CBIRD_WORKERS": "1"})
    try:
        http = machine.serve("--no-workers")
        http.headers["Authorization"] = f"Bearer {token}"
        for content, status in ((encoded(sample("chelsea.png")), 201), (b"no picture", 400)):
            assert http.post("/api/v1/items/", files={"file": ("cat.png", content)}).status_code == status
        family = psutil.Process(machine.processes[0].pid).children(recursive=True)
        assert any("multiprocessing.forkserver" in " ".join(each.cmdline()) for each in family)
    finally:
        machine.stop()
    eventually(lambda: all(is_gone(each.pid) for each in family), seconds=30)


def test_behind_a_proxy_the_links_name_the_public_site(library):
    machine = Machine(settings.CBIRD_HOME, {"CBIRD_PROXIES": "1", "CBIRD_ALLOWED_HOSTS": "pictures.test"})
    try:
        lines = machine.start("serve", "--port", 0, "--no-workers", stdout=subprocess.PIPE).stdout
        assert " https://pictures.test/ " in lines.readline()
        assert " https://pictures.test/welcome/" in lines.readline()
    finally:
        machine.stop()


def test_a_connection_made_before_the_web_server_starts_is_not_delayed():
    listener = _listen("127.0.0.1", 0)
    with listener, socket.create_connection(listener.getsockname()), listener.accept()[0] as accepted:
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_serve_gives_up_on_a_web_server_that_cannot_start(cbird):
    done = cbird("serve", "--port", 0, "--no-workers", GUNICORN_CMD_ARGS="--no-such-option")
    assert done.returncode == 1
    assert "The web server fails at every start" in done.stderr


def test_a_port_in_use_is_named(cbird):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cbird("serve", "--port", taken.getsockname()[1])
    assert done.returncode == 1
    assert "Cannot listen" in done.stderr


def test_the_first_command_creates_a_private_library(cbird, tmp_path):
    home = tmp_path / "new" / "library"
    assert cbird("search", "anything", CBIRD_HOME=str(home)).stdout == "Nothing found.\n"
    assert (home / "secret-key").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("arguments", [["--help"], ["search", "dog"]])
def test_help_and_word_search_import_nothing_heavy(cbird, library, arguments):
    library.add(title="Two beagles")
    done = cbird(*arguments, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "django" in imported
    assert imported.isdisjoint(HEAVY)
    assert done.returncode == 0
