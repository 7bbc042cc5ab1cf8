"""The OpenAPI description says what the server does."""

import json
import os
import subprocess
import sys

from drf_spectacular.validation import validate_schema
from jsonschema import Draft4Validator

from search.api.schema import clause_component, ref
from search.clauses import CLAUSES
from tests.browser import assert_accessible
from tests.library import sample

# Those left out would have every request that fits the schema accepted, but "one of item, image and upload" and
# "an item that exists" are beyond it; and would have a withdrawn item gone for librarians too.
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"


def test_the_schema_is_valid_and_has_every_clause_with_an_example_that_runs(library, client):
    item = library.add(sample("chelsea.png", 128))
    library.index()
    schema = client.get("/api/v1/schema/").json()
    validate_schema(schema)
    for name in CLAUSES:
        example = schema["components"]["schemas"][clause_component(name)]["example"]
        Draft4Validator({**schema, "allOf": [ref("Clause")]}).validate(example)
        response = library.post(json.loads(json.dumps(example).replace('"item": 1', f'"item": {item.pk}')))
        assert response.status_code == 200 or "semantic" in response.text, response.text
    assert not Draft4Validator({**schema, "allOf": [ref("Clause")]}).is_valid(
        {"type": "keywords", "txt": "dog"}
    )


def test_schemathesis_finds_no_fault(library, live_server, bearer, tmp_path):
    item = library.add(sample("chelsea.png", 128), keywords=["dog"])
    library.index()
    (tmp_path / "schemathesis.toml").write_text(f'[parameters]\n"path.id" = {item.pk}\n')
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{live_server.url}/api/v1/schema/"),
        *("--header", f"Authorization: {bearer('Curator')['Authorization']}", "--checks", CHECKS),
        *("--phases", "examples,fuzzing", "--max-examples", os.environ.get("CBIRD_TEST_EXAMPLES", "15")),
        *("--seed", "1", "--request-timeout", "120", "--suppress-health-check", "all", "--no-color"),
        # Not the crawls, which would request the addresses that it makes up.
        *("--include-path-regex", "^/api/v1/(search|uploads|items|changes)/"),
    ]
    run = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"NO_PROXY": "*"}
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert item.revisions.exists()


def test_the_reference_page_is_accessible_and_loads_nothing_from_elsewhere(page, live_server):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto("/api/v1/")
    assert all(url.startswith(live_server.url) for url in requested)
    assert set(page.locator("h3").all_inner_texts()) >= {*CLAUSES, "Search", "Withdraw an item"}
    links = page.locator('a[href^="#"]').evaluate_all("all => all.map(link => link.hash.slice(1))")
    assert set(links) <= set(page.locator("[id]").evaluate_all("all => all.map(each => each.id)"))
    page.set_viewport_size({"width": 360, "height": 700})
    assert_accessible(page)
