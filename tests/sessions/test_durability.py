"""Real processes on one file: killed, racing, and out of disk."""

import multiprocessing
import os
import random
import resource
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from helpers.sessions import said

from turnfold import Memory, StoreError

# Forked, since 200 fresh interpreters would take minutes to start.
FORK = multiprocessing.get_context("fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture
def path(tmp_path):
    Memory().session("loads the analysers", user="ann").add([said("Hello 你好")] * 10)
    return tmp_path / "chat.db"


def contents(path, id):
    with Memory(path) as memory:
        return [message["content"] for message in memory.session(id, user="ann").messages()]


def write_until_killed(path, id, start, acknowledge):
    memory = Memory(path)
    session = memory.session(id, user="ann")
    for number in range(start, 10**6, 2):
        session.add([said(str(number)), said(str(number + 1))])
        os.write(acknowledge, b"..")
        session.context(300)
        if number % 14 == 0:
            memory.session("passing").add(said("to be erased"))
            memory.forget(session="passing")


def test_200_kills_lose_no_acknowledged_message(path):
    rng, stored = random.Random(1), {}
    for kill in range(200):
        id, (reader, writer) = f"chat {kill // 20}", os.pipe()
        child = FORK.Process(target=write_until_killed, args=(path, id, stored.get(id, 0), writer))
        child.start()
        os.close(writer)
        with os.fdopen(reader, "rb", buffering=0) as acknowledgements:
            # Most kills fall among writes, and the rest while the store is being created or opened.
            first = acknowledgements.read(2) if kill % 5 else b""
            time.sleep(rng.uniform(0, 0.015))
            child.kill()
            child.join()
            acknowledged = stored.get(id, 0) + len(first + acknowledgements.readall())
        assert child.exitcode == -signal.SIGKILL
        found = contents(path, id)
        assert found == [str(number) for number in range(len(found))]
        assert len(found) in (acknowledged, acknowledged + 2)
        stored[id] = len(found)
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def write_in_threads(path, process):
    memory = Memory(path)

    def write(thread):
        for number in range(4):
            memory.session("shared", user="ann").add(said(f"{process} {thread} {number}"))
            memory.session("shared", user="ann").context(400)
            memory.session("resent", user="ann").compress([said(str(at)) for at in range(number + 1)], 400)
            memory.session(f"own {process}", user="ann").add(said(f"{thread} {number}"))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write, range(4)))


def test_eight_processes_of_four_threads_lose_and_double_nothing(path):
    children = [FORK.Process(target=write_in_threads, args=(path, process)) for process in range(8)]
    for child in children:
        child.start()
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0] * 8
    by_writer = sorted(contents(path, "shared"), key=lambda text: text[:3])
    assert by_writer == [f"{p} {t} {n}" for p in range(8) for t in range(4) for n in range(4)]
    assert contents(path, "resent") == [str(at) for at in range(4)]
    assert all(len(set(found := contents(path, f"own {p}"))) == len(found) == 16 for p in range(8))


def test_a_memory_that_was_opened_before_a_fork_serves_both_sides(path):
    memory, (mine, theirs) = Memory(path), FORK.Pipe()
    session = memory.session("chat", user="ann")
    session.add(said("parent"))

    def work():
        session.add(said("child"))
        theirs.send("written")
        theirs.recv()
        session.add(said("child, after the parent closed"))

    child = FORK.Process(target=work)
    child.start()
    assert mine.poll(60)
    memory.close()
    mine.send("closed")
    child.join()
    assert contents(path, "chat") == ["parent", "child", "child, after the parent closed"]


def test_a_child_can_use_a_session_that_was_in_use_at_the_fork(path):
    with Memory(path) as memory:
        session = memory.session("chat", user="ann")
        with memory._sessions.borrowing(session._key):
            (child := FORK.Process(target=session.add, args=[said("child")], daemon=True)).start()
        child.join(60)
    assert contents(path, "chat") == ["child"]


def fill_the_disk(path, report):
    session, (_, hard) = Memory(path).session("chat", user="ann"), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, hard))
    with pytest.raises(StoreError, match=r"chat\.db.*full"):
        for number in range(1000):
            session.add(said(f"{number} " + "padding " * 500))
    assert session.compress([*session.messages(), said("no room " * 9000)], 500).report.step_down_reason
    resource.setrlimit(resource.RLIMIT_FSIZE, (hard, hard))
    session.add(said("room again"))
    report.send(number)


def test_a_full_disk_is_a_clear_error_and_loses_nothing(path):
    receiver, sender = FORK.Pipe()
    child = FORK.Process(target=fill_the_disk, args=(path, sender))
    child.start()
    child.join()
    assert child.exitcode == 0
    assert [text.split()[0] for text in contents(path, "chat")] == [*map(str, range(receiver.recv())), "room"]
