import json

from prometheus_client.parser import text_string_to_metric_families

from tests.machines import Machine


def test_metrics_need_the_token_and_logs_are_json_without_a_visitors_words(library, settings, tmp_path):
    library.add()
    options = {"CBIRD_METRICS_TOKEN": "secret", "CBIRD_JSON_LOGS": "1", "CBIRD_LOG_REQUESTS": "1"}
    machine, log = Machine(settings.CBIRD_HOME, options), tmp_path / "log"
    with log.open("w") as errors:
        http = machine.serve("--no-workers", stderr=errors)
    try:
        for _ in range(5):
            http.get("/search/?q=private", headers={"Connection": "close"})
        assert http.get("/metrics").status_code == 404
        assert http.get("/metrics", headers={"Authorization": "Bearer other"}).status_code == 404
        text = http.get("/metrics", headers={"Authorization": "Bearer secret"}).text
    finally:
        machine.stop()
    values = {
        (sample.name, *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert values["cbird_request_seconds_count", "/search/", "200"] == 5
    assert values["cbird_items", "published"] == values["cbird_pending_pictures",] == 1
    lines = [json.loads(line) for line in log.read_text().splitlines() if "cbird.requests" in line]
    assert [line["route"] for line in lines[:5]] == ["/search/"] * 5
    assert "private" not in log.read_text()


def test_the_deployment_check_is_clean_behind_a_proxy(cbird):
    # The browser tests set the last of these for the whole session.
    environment = {"CBIRD_PROXIES": "1", "CBIRD_HSTS_SUBDOMAINS": "1", "DJANGO_ALLOW_ASYNC_UNSAFE": ""}
    done = cbird("check", "--deploy", "--fail-level=WARNING", **environment)
    assert done.returncode == 0, done.stderr
