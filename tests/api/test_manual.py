"""The examples in docs/api.md work as they are written."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from catalog.models import Item
from tests.library import encoded, sample

MANUAL = Path(__file__).parents[2] / "docs" / "api.md"


@pytest.mark.skipif(not shutil.which("curl"), reason="there is no curl on PATH")
def test_every_example_in_the_manual_runs(library, live_server, bearer, tmp_path):
    (tmp_path / "harbour.jpg").write_bytes(encoded(sample("rocket.jpg", 160), "JPEG"))
    token = bearer("Curator")["Authorization"].split()[1]
    environment = os.environ | {"SITE": live_server.url, "TOKEN": token, "NO_PROXY": "*", "no_proxy": "*"}

    def run(script):
        done = subprocess.run(
            ["sh", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, script + done.stderr
        assert "harbour" in done.stdout.lower(), script + done.stdout

    adding, *others = re.findall(r"```sh\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    run(adding)
    library.index()
    for script in others:
        run(script.replace("/1/", f"/{Item.objects.get().pk}/").replace("2026-", "2000-"))
