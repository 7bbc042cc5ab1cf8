import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from search import admission
from tests.library import sample


@contextmanager
def costly_search_running():
    started, may_end = threading.Event(), threading.Event()

    def work():
        with admission.admitted(), admission.admitted():  # as when one costly clause holds another
            started.set()
            may_end.wait()

    with ThreadPoolExecutor() as pool:
        pool.submit(work)
        started.wait()
        try:
            yield pool
        finally:
            may_end.set()


def test_costly_work_waits_its_turn():
    def enter():
        with admission.admitted():
            return "done"

    with costly_search_running() as pool:
        second = pool.submit(enter)
        with pytest.raises(TimeoutError):
            second.result(0.05)
    assert second.result() == "done"


def test_cheap_searches_pass_when_no_costly_one_can(library, monkeypatch):
    item = library.add(sample("chelsea.png", 128), title="cat").pk
    library.index()
    monkeypatch.setattr(admission, "_places", threading.Semaphore(1))
    words = {"type": "keywords", "text": "cat"}
    cheap = {"type": "all", "clauses": [words, {"type": "color_histogram", "item": item}]}
    costly = {"type": "all", "clauses": [words, {"type": "copies", "item": item}]}
    with costly_search_running():
        assert library.ids(cheap) == [item]
        refused = library.post(costly)
        assert (refused.status_code, "busy" in refused.json()["detail"]) == (429, True)
        monkeypatch.setattr("search.measuring.COSTLY_STILLS", 0)
        assert library.post(cheap).status_code == 429
    assert library.ids(costly) == [item]
