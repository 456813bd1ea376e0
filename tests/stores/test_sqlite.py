import sqlite3
import stat
from contextlib import closing

import pytest
from helpers.store_contract import ONE, StoreContract, write

import turnfold
from turnfold.stores import open_store, sqlite_file
from turnfold.stores.base import Change


class TestInTheProcess(StoreContract):
    @pytest.fixture
    def store(self):
        with closing(open_store(None)) as store:
            yield store


class TestInAFile(StoreContract):
    @pytest.fixture
    def store(self, tmp_path):
        with closing(open_store(tmp_path / "chat.db")) as store:
            yield store


def files(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mode) for path in folder.iterdir()}


def run_sql(path, *statements):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        for statement in statements:
            db.execute(statement)


@pytest.mark.parametrize("was_there", [False, True])
def test_only_the_owner_can_read_the_files(tmp_path, was_there):
    if was_there:
        (tmp_path / "chat.db").touch(0o644)
    write(open_store(tmp_path / "chat.db"), ONE, "a")
    assert {stat.S_IMODE(mode) for _, mode in files(tmp_path).values()} == {0o600}


@pytest.mark.parametrize(
    "make",
    [
        lambda path: path.write_text("\n"),
        lambda path: path.write_text("name,city\n" * 500),
        lambda path: run_sql(path, "CREATE TABLE sessions (id)"),
        lambda path: run_sql(path, "PRAGMA journal_mode = WAL", "CREATE TABLE notes (id)"),
    ],
)
def test_a_foreign_file_is_refused_and_left_alone(tmp_path, make):
    make(tmp_path / "other")
    before = files(tmp_path)
    with pytest.raises(turnfold.StoreError, match="other is not a turnfold store"):
        turnfold.Memory(tmp_path / "other")
    assert files(tmp_path) == before


def test_a_newer_store_is_refused_and_left_alone(tmp_path):
    open_store(tmp_path / "chat.db").close()
    run_sql(tmp_path / "chat.db", "PRAGMA user_version = 99")
    before = files(tmp_path)
    with pytest.raises(turnfold.StoreError, match="newer release"):
        turnfold.Memory(tmp_path / "chat.db")
    assert files(tmp_path) == before


def test_an_older_store_is_migrated_all_or_nothing(tmp_path, monkeypatch):
    path, known = tmp_path / "chat.db", sqlite_file.MIGRATIONS
    with closing(open_store(path)) as store:
        write(store, ONE, "kept")
    monkeypatch.setattr(sqlite_file, "MIGRATIONS", (*known, ("CREATE TABLE later (id)", "NOT SQL")))
    with pytest.raises(turnfold.StoreError):
        open_store(path)
    monkeypatch.setattr(sqlite_file, "MIGRATIONS", (*known, ("CREATE TABLE later (id)",)))
    assert open_store(path).read(ONE).records == ["kept"]
    run_sql(path, "SELECT * FROM later")


def test_an_erasure_that_was_cut_short_is_finished_on_opening(tmp_path):
    store = open_store(tmp_path / "chat.db")
    store.replace(ONE, write(store, ONE, "confidential"), Change())
    assert any(b"confidential" in content for content, _ in files(tmp_path).values())
    open_store(tmp_path / "chat.db")
    assert not any(b"confidential" in content for content, _ in files(tmp_path).values())


@pytest.mark.parametrize(
    ("location", "cause"),
    [("missing/chat.db", "No such file"), (".", "not a turnfold store"), ("", "empty"), ("ftp://x", "ftp"), (5, "int")],
)
def test_a_bad_location_is_a_clear_error(tmp_path, monkeypatch, location, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(turnfold.TurnfoldError, match=cause):
        turnfold.Memory(location)


def test_a_url_names_a_file(tmp_path):
    write(open_store(f"sqlite:///{tmp_path}/chat.db"), ONE, "a")
    assert open_store(tmp_path / "chat.db").read(ONE).records == ["a"]
