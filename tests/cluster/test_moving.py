"""Backup and restore move a library from one machine to many, and back."""

import json
import sqlite3
import subprocess
from contextlib import closing

from tests.library import encoded, sample
from tests.machines import Machine

TABLES = ("catalog_item", "catalog_item_collections", "catalog_feedentry", "features_feature", "auth_group")


def contents(backup):
    with closing(sqlite3.connect(backup / "data/library.sqlite3")) as database:
        database.row_factory = lambda cursor, row: dict(sqlite3.Row(cursor, row))
        return [database.execute(f"SELECT * FROM {table} ORDER BY id").fetchall() for table in TABLES]


def test_a_library_moves_to_many_machines_and_back(machine, tmp_path):
    (pictures := tmp_path / "pictures").mkdir()
    for name, source in (("cat", "chelsea.png"), ("cup", "coffee.png"), ("rocket", "rocket.jpg")):
        (pictures / f"{name}.png").write_bytes(encoded(sample(source, 128)))
    clauses = [{"type": "keywords", "text": "animal"}, {"type": "similar", "item": 1}]
    (tmp_path / "query.json").write_text(json.dumps({"type": "any", "clauses": clauses}))
    search = ("search", "--query", tmp_path / "query.json", "--json")
    alone, first, second = (
        Machine(tmp_path / "alone", {"DATABASE_URL": ""}),
        machine("first"),
        machine("second"),
    )
    alone.run("ingest", pictures, "--collection", "Samples", "--workers", 1)
    alone.run("shell", "-c", "Item.objects.get(name='rocket.png').delete()")
    alone.run("backup", tmp_path / "there")

    first.run("restore", tmp_path / "there")
    second.run("verify")
    assert second.run(*search) == alone.run(*search)
    second.run("backup", tmp_path / "back")
    assert contents(tmp_path / "back") == contents(tmp_path / "there")
    assert "--replace" in first.start("restore", tmp_path / "back", stderr=subprocess.PIPE).communicate()[1]

    first.run("restore", tmp_path / "back", "--replace")
    alone.run("restore", tmp_path / "back", "--replace")
    for library in (first, alone):
        library.run("ingest", pictures, "--workers", 1)
        # The deleted item's id is not given out again.
        assert [hit["id"] for hit in json.loads(library.run("search", "rocket", "--json"))["results"]] == [4]
    alone.run("verify")
