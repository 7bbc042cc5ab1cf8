"""A backup of a live library, and the way back, through the real commands."""

import json
import sqlite3
from contextlib import closing

import pytest
from django.conf import settings

from catalog.curation import operations
from catalog.errors import Refusal
from cbird_site.preservation.backup import back_up
from cbird_site.preservation.bag import Bag
from tests.library import encoded, plain


def quiet(*_):
    pass


@pytest.fixture
def backup(stocked, tmp_path):
    assert back_up(tmp_path / "backup", quiet).faults == []
    return tmp_path / "backup"


def at(home):
    """The environment of another library, which is on SQLite wherever the test's own is."""
    return {"CBIRD_HOME": str(home), "DATABASE_URL": ""}


def rows(home, table):
    with closing(sqlite3.connect(home / "library.sqlite3")) as database:
        return database.execute(f"SELECT * FROM {table}").fetchall()


def test_a_restored_library_has_the_same_records_and_results(library, stocked, cbird, tmp_path):
    home, query = tmp_path / "new home", tmp_path / "query.json"
    clauses = [{"type": "keywords", "text": "animal"}, {"type": "similar", "item": stocked[1].pk}]
    query.write_text(json.dumps({"type": "any", "clauses": clauses}))
    operations.edit_item(stocked[0], {"title": "Chelsea"}, None)
    assert cbird("backup", tmp_path / "it's a backup").returncode == 0
    restored = cbird("restore", tmp_path / "it's a backup", **at(home))
    assert restored.returncode == 0, restored.stderr
    for table in ("catalog_item", "catalog_revision", "catalog_feedentry", "features_feature"):
        assert rows(home, table) == rows(tmp_path / "it's a backup/data", table) != []
    before = cbird("search", "--query", query, "--json").stdout
    assert json.loads(before)["count"] == 2
    assert cbird("search", "--query", query, "--json", **at(home)).stdout == before
    assert cbird("verify", **at(home)).returncode == 0


def test_restore_replaces_a_library_only_when_asked_and_idle(backup, cbird, tmp_path):
    home, picture = tmp_path / "other", tmp_path / "red.png"
    picture.write_bytes(encoded(plain("red")))
    cbird("ingest", picture, **at(home))
    assert "--replace" in cbird("restore", backup, **at(home)).stderr
    with closing(sqlite3.connect(home / "library.sqlite3")) as server:
        server.execute("SELECT * FROM catalog_item").fetchall()
        assert "in use" in cbird("restore", backup, "--replace", **at(home)).stderr
    assert len(rows(home, "catalog_item")) == 1
    assert cbird("restore", backup, "--replace", **at(home)).returncode == 0
    assert len(rows(home, "catalog_item")) == 3
    assert len(list(home.glob("replaced-*.sqlite3"))) == 1
    assert [path.read_bytes() for path in (home / "files/lost-and-found").iterdir()] == [picture.read_bytes()]


def test_a_damaged_backup_is_refused_or_restored_in_part_over_a_ruined_database(backup, cbird, tmp_path):
    home = tmp_path / "ruined"
    home.mkdir()
    (home / "library.sqlite3").write_bytes(b"rot" * 5000)
    next(backup.rglob("*-thumbnail.jpg")).write_bytes(b"rot")
    assert "thumbnail.jpg" in cbird("restore", backup, "--replace", **at(home)).stderr
    assert not (home / "files").exists()
    assert "Left out" in cbird("restore", backup, "--replace", "--skip-damaged", **at(home)).stderr
    assert cbird("verify", "--repair", **at(home)).returncode == 0


def test_a_takedown_and_an_arrival_during_the_copy_leave_it_consistent(library, stocked, tmp_path):
    def meddle(step, done, total):
        if done == 1 and library.count == 3:
            operations.take_down([stocked[0].pk, stocked[1].pk], None, "A complaint")
            library.add()

    copy = back_up(tmp_path / "backup", meddle)
    held = {path.name for path in (tmp_path / "backup/data/files/originals").glob("*/*")}
    assert (copy.items, copy.faults) == (2, [])
    assert held == {row[1] for row in rows(tmp_path / "backup/data", "catalog_original")}


def test_a_faulty_library_is_copied_and_its_faults_named(stocked, tmp_path):
    (settings.MEDIA_ROOT / str(stocked[0].original.file)).unlink()
    (settings.MEDIA_ROOT / str(stocked[1].original.file)).write_bytes(b"rot")
    faults = back_up(tmp_path / "backup", quiet).faults
    assert faults == [f"{stocked[0].original.file} is missing", f"{stocked[1].original.file} is damaged"]


def test_only_an_unfinished_backup_is_written_over(backup, library):
    with pytest.raises(Refusal, match="already holds a backup"):
        back_up(backup, quiet)
    with pytest.raises(Refusal, match="not empty"):
        back_up(library.folder, quiet)
    (backup / "bagit.txt").unlink()
    with pytest.raises(Refusal, match="no finished backup"):
        Bag.open(backup)
    assert back_up(backup, quiet).items == 3


@pytest.mark.parametrize("name", ["data/../outside", "data//outside", "outside", "data/indexes//outside"])
def test_a_manifest_cannot_lead_out_of_its_folder(tmp_path, name):
    (tmp_path / "bagit.txt").touch()
    (tmp_path / "manifest-sha256.txt").write_text(f"{'0' * 64}  {name}\n")
    with pytest.raises(Refusal, match="bad line"):
        Bag.open(tmp_path)
