"""Redis with an archive behind it, both real."""

import json
import os
import ssl
import subprocess
import threading
from base64 import b64encode
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import urllib3
from helpers.histories import history, requests
from helpers.servers import wait_until
from helpers.sessions import said
from helpers.store_contract import ONE, StoreContract, document, write
from llama import free_port

import turnfold
from turnfold.errors import InputError, StoreError
from turnfold.stores import open_store

pytest.importorskip("redis")


@pytest.fixture
def store(redis, archive_url):
    with closing(open_store(redis.url, archive_url)) as store:
        yield store


def chill(store):
    """Everything goes to the archive, and leaves Redis."""
    while store.archiver.archive(idle_seconds=0, lease_seconds=0):
        pass


def held_by(redis):
    return b"".join(redis.client.dump(name) for name in redis.client.keys("*")).decode(errors="ignore")


def archived_in(url):
    urllib3.request("POST", f"{url}/_refresh")
    return json.dumps(urllib3.request("GET", f"{url}/_search?size=1000").json()["hits"], ensure_ascii=False)


def block_writes(url, is_blocked):
    assert urllib3.request("PUT", f"{url}/_settings", json={"index.blocks.write": is_blocked}).status == 200


class TestContract(StoreContract):
    def settle(self, store):
        store.archiver.archive()


class TestContractWhenEveryCommitLeavesRedis(StoreContract):
    @pytest.fixture
    def store(self, store):
        commit, one_at_a_time = store.commit, threading.Lock()

        def commit_and_chill(*arguments):
            position = commit(*arguments)
            with one_at_a_time:
                chill(store)
            return position

        store.commit = commit_and_chill
        return store


def test_an_idle_session_leaves_redis_and_comes_back_whole(redis, store, monkeypatch):
    monkeypatch.setenv("TURNFOLD_MASK_KEY", "k" * 32)
    messages = [said("Ship it to Quixotica Street; my phone is 13800138000."), *history(2, turns=40)[2:]]
    session = turnfold.Memory(store).session("chat", user="ann")
    before = session.compress(messages, 2000), session.facts()
    store.archiver.archive()
    assert "Quixotica" in held_by(redis)
    assert [redis.client.xlen(name) for name in redis.client.keys("*:log")] == [64]
    chill(store)
    assert [name.rpartition(b":")[2] for name in redis.client.keys("*:session:*")] == [b"head"]
    assert "Quixotica" not in held_by(redis)
    assert "13800138000" not in held_by(redis)
    session = turnfold.Memory(store).session("chat", user="ann")
    assert (session.last_view(), session.facts(), session.messages()) == (*before, messages)
    session.add(more := [{"role": "assistant", "content": "Done."}, said("Thanks")])
    never_idle = turnfold.Memory().session("chat", user="ann")
    never_idle.compress(messages, 2000)
    never_idle.add(more)
    assert session.context(2000) == never_idle.context(2000)
    chill(store)
    assert turnfold.Memory(store).session("chat", user="ann").messages() == messages + more


def test_search_spans_a_users_sessions_in_both_tiers_and_languages(store):
    memory = turnfold.Memory(store)
    memory.session("zh", user="ann").add(said("我们下周把订单库迁到杭州机房，我的猫叫Mochi"))
    memory.session("en", user="ann").add(said("We signed the contracts in Lisbon."))
    memory.session("en", user="bob").add(said("Bob's contract is about 订单库."))
    chill(store)
    memory.session("warm", user="ann").add(said("The other contract is void."))
    session = memory.session("now", user="ann")
    found = {query: {each.session for each in session.recall(query)} for query in ("订单库", "猫", "mochi", "contract")}
    assert found == {"订单库": {"zh"}, "猫": {"zh"}, "mochi": {"zh"}, "contract": {"en", "warm"}}


def test_what_the_archive_refuses_stays_in_redis_until_it_is_accepted(redis, store, archive_url):
    write(store, ONE, *map(str, range(100)), documents=[document(0, "word")])
    store.archiver.restore()
    block_writes(archive_url, True)
    with pytest.raises(StoreError, match="refused 1 sessions, which stay in Redis: cluster_block_exception"):
        chill(store)
    assert [redis.client.xlen(name) for name in redis.client.keys("*:log")] == [100]
    block_writes(archive_url, False)
    chill(store)
    assert not redis.client.keys("*:log")
    assert list(store.read(ONE).records) == list(map(str, range(100)))


@contextmanager
def after_the_copy(store, interruption):
    """Run something between the archive's answer and its confirmation in Redis."""
    archiver = store.archiver

    def confirm(*arguments):
        del archiver._confirm
        interruption()
        archiver._confirm(*arguments)

    archiver._confirm = confirm
    yield
    assert "_confirm" not in vars(archiver)


def test_what_is_added_during_a_move_is_kept(store):
    write(store, ONE, "a", state="old", documents=[document(0, "word")])
    with after_the_copy(store, lambda: write(store, ONE, "b", state="new", unlisted=[0])):
        store.archiver.archive(idle_seconds=0)
    for _ in range(2):
        reading = store.read(ONE)
        assert (list(reading.records), reading.state, store.search("ann", ["word"], 5)) == (["a", "b"], "new", [])
        chill(store)


def test_a_dead_workers_job_is_done_again_and_doubles_nothing(store, archive_url):
    write(store, ONE, "a", "b")
    with after_the_copy(store, lambda: 1 / 0), pytest.raises(ZeroDivisionError):
        store.archiver.archive()
    assert store.archiver.archive(lease_seconds=60) == 0
    assert store.archiver.archive(lease_seconds=0) == 1
    assert (archived_in(archive_url).count('"kind": "record"'), len(store.archiver.queue)) == (2, 0)


def test_an_erasure_wins_over_a_copy_under_way(store, archive_url):
    memory, archive = turnfold.Memory(store), store._archive
    memory.session("chat", user="ann").add(said("Quixotica"))
    store.archiver.restore()

    def late_write(items):
        del archive.write
        memory.forget(user="ann")
        return archive.write(items)

    archive.write = late_write
    chill(store)
    assert "Quixotica" not in archived_in(archive_url)
    assert memory.sessions() == []


def test_an_erasure_reaches_the_archive_and_then_its_disk(redis, store, archive_url, opensearch):
    # Stored text is compressed, but these words share nothing, so each stays whole.
    fact, name, kept = "Qzxjvkwy", "wkvjxzqp", "Mbfhgdlu"
    memory = turnfold.Memory(store)
    memory.session("one", user="ann").compress([said(f"My dog is {fact}. My cat is {kept}.")], 1000)
    memory.session("one", user=name).add(said("My phone is 13800138000"))
    chill(store)

    def on_disk():
        contents = []
        for folder, _, files in os.walk(opensearch.folder / "data"):
            for file in files:
                # The server deletes files while they are being listed.
                with suppress(FileNotFoundError):
                    contents.append(Path(folder, file).read_bytes())
        return [word for word in (fact, name) if any(word.encode() in content for content in contents)]

    assert on_disk() == [fact, name]
    memory.forget(user="ann", fact=fact)
    memory.forget(user=name)
    for _ in range(2):
        everything = held_by(redis) + archived_in(archive_url)
        assert [word for word in (fact, name, "13800138000", kept) if word in everything] == [kept]
        chill(store)

    def is_purged():
        store._archive.expunge()
        return not on_disk()

    store.archiver.purge(after_seconds=0)
    assert not redis.client.keys("*:doomed")
    wait_until(is_purged, 120)


def test_with_the_archive_down_warm_and_new_sessions_work(redis, store):
    memory = turnfold.Memory(store)
    memory.session("cold", user="ann").add(said("The contract is K-88."))
    chill(store)
    memory = turnfold.Memory(redis.url, archive=f"http://127.0.0.1:{free_port()}")
    session = memory.session("new", user="ann")
    for request in requests([*history(1, turns=12, tools=False)[:-1], said("Which contract was it?")]):
        assert not session.compress(request, 1200).report.step_down_reason
    assert session.messages() == request
    with pytest.raises(StoreError, match="cannot be reached"):
        memory.session("cold", user="ann").messages()
    with pytest.raises(StoreError, match="cannot be reached"):
        chill(memory.store)
    assert turnfold.Memory(store).session("new", user="ann").messages() == request


def test_a_lost_redis_is_listed_again_from_the_archive(redis, store, archive_url):
    memory = turnfold.Memory(store)
    memory.session("chat", user="ann").add(said("hello"))
    store.archiver.archive()
    redis.client.flushall()
    later = turnfold.Memory(redis.url, archive=archive_url)
    assert (later.session("chat", user="ann").messages(), later.mask_key) == ([said("hello")], memory.mask_key)


def test_a_name_used_again_while_both_were_lost_hides_nothing(redis, store):
    turnfold.Memory(store).session("chat", user="ann").add(said("old"))
    store.archiver.archive()
    redis.client.flushall()
    turnfold.Memory(redis.url, archive=f"http://127.0.0.1:{free_port()}").session("chat", user="ann").add(said("new"))
    memory = turnfold.Memory(store)
    assert [memory.session(each.id, "ann").messages() for each in memory.sessions()] == [[said("new")], [said("old")]]


def test_an_archive_can_be_added_later_but_not_left_out(redis, store):
    alone = turnfold.Memory(redis.url).session("chat")
    alone.add(said("hello"))
    chill(store)
    assert turnfold.Memory(store).session("chat").messages() == [said("hello")]
    with pytest.raises(StoreError, match="a part of it is in an archive"):
        alone.forget()


def test_export_and_import_move_a_sqlite_store(store, tmp_path):
    old, new = turnfold.Memory(tmp_path / "chat.db"), turnfold.Memory(store)
    old.session("long", user="ann").add(history(4, turns=60))
    old.session("short", user="ann").add(said("合同在杭州，电话13800138000"))
    assert new.load(old.dump()) == 2
    chill(store)
    assert list(new.dump()) == list(old.dump())
    assert new.session("long", user="ann").context(2000) == old.session("long", user="ann").context(2000)
    session = new.session("other", user="ann")
    assert session.reveal(session.recall("合同 杭州")[0].text) == "合同在杭州，电话13800138000"


def test_an_index_of_something_else_is_left_alone(store, archive_url):
    urllib3.request("PUT", archive_url)
    write(store, ONE, "a")
    with pytest.raises(StoreError, match="not an index in turnfold's format"):
        chill(store)


@pytest.fixture
def guarded(opensearch, tmp_path):
    """TLS and a login in front of OpenSearch, whose plain build has neither. Gives the address and the certificate."""
    key, certificate = tmp_path / "key.pem", tmp_path / "ca.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)

    class Guard(BaseHTTPRequestHandler):
        def forward(self):
            body, status, data = self.rfile.read(int(self.headers.get("Content-Length", 0))), 401, b""
            if self.headers["Authorization"] in (f"Basic {b64encode(b'app:open/sesame').decode()}", "ApiKey abc"):
                url = opensearch.url + self.path.removeprefix("/search")
                reply = urllib3.request(self.command, url, body=body, headers={"Content-Type": "application/json"})
                status, data = reply.status, reply.data
            self.send_response(status)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST = do_PUT = forward

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Guard) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}/search/guarded", certificate
        server.shutdown()


def test_tls_and_logins(redis, guarded, monkeypatch):
    address, certificate = guarded
    store = open_store(redis.url, f"https://app:open%2Fsesame@{address}?ca={certificate}")
    write(store, ONE, "a")
    chill(store)
    for url, cause in [
        (f"https://app:mistaken@{address}?ca={certificate}", r"refused the request \(401\)"),
        (f"https://app:mistaken@{address}", "CERTIFICATE_VERIFY_FAILED"),
    ]:
        with pytest.raises(StoreError, match=cause) as refusal:
            open_store(redis.url, url).read(ONE)
        assert "mistaken" not in str(refusal.value)
    monkeypatch.setenv("TURNFOLD_ARCHIVE_API_KEY", "abc")
    assert list(open_store(redis.url, f"https://{address}?ca={certificate}").read(ONE).records) == ["a"]


@pytest.mark.parametrize("url", ["host:9200", "http://", "http://host:port", "http://host/Index", "http://host?x=1"])
def test_a_malformed_url_is_refused(url):
    with pytest.raises(InputError, match="an archive's URL looks like"):
        turnfold.Memory("redis://127.0.0.1", archive=url)
