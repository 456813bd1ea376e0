"""The Redis store with no archive, on a real server and a real cluster."""

import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from helpers.histories import history, requests
from helpers.providers import FORMATS, assert_valid
from helpers.servers import redis_server, wait_until
from helpers.sessions import said
from helpers.store_contract import ONE, StoreContract, write
from llama import free_port

import turnfold
from turnfold.errors import InputError, StoreError
from turnfold.stores import open_store
from turnfold.stores.base import Change, Derived

redis_py = pytest.importorskip("redis")


@pytest.fixture
def store(redis):
    with closing(open_store(redis.url)) as store:
        yield store


class TestContract(StoreContract):
    pass


@pytest.fixture(scope="module")
def cluster():
    with ExitStack() as stack:
        buses = [free_port(), free_port()]
        nodes = [stack.enter_context(redis_server("--cluster-enabled", "yes", "--cluster-port", bus)) for bus in buses]
        for at, node in enumerate(nodes):
            node.client.execute_command("CLUSTER", "ADDSLOTSRANGE", at * 8192, at * 8192 + 8191)
        nodes[0].client.execute_command("CLUSTER", "MEET", "127.0.0.1", nodes[1].port, buses[1])
        wait_until(lambda: all(node.client.cluster("INFO")["cluster_state"] == "ok" for node in nodes))
        yield nodes


class TestContractOnACluster(StoreContract):
    @pytest.fixture
    def store(self, cluster):
        for node in cluster:
            node.client.flushall()
        with closing(open_store(cluster[0].url.replace("redis:", "redis+cluster:"))) as store:
            yield store

    def test_sessions_and_their_jobs_spread_over_the_nodes(self, store, cluster):
        store.offer_summaries()
        for number in range(20):
            write(store, key := ONE._replace(user=f"user {number}"), "a")
            store.defer_summary(key)
        assert all(node.client.keys("*:head") for node in cluster)
        assert len({store.key_of(job.session) for job in store.summaries.take(20, 60)}) == 20


@pytest.mark.parametrize("format", FORMATS)
def test_the_views_are_those_of_sqlite(redis, tmp_path, format):
    views = []
    for location in (redis.url, tmp_path / "chat.db"):
        with turnfold.Memory(location) as memory:
            texts = [
                "My name is Ann Lee. Never book a red-eye flight.",
                "上次的合同寄到了杭州",
                "The contract is K-88.",
            ]
            memory.session("earlier", user="ann").add([said(text) for text in texts])
            asked = [*history(3, format, turns=20)[:-1], said("Which contract was it? 合同寄到哪里了？")]
            views.append([memory.session("now", user="ann").compress(each, 2000) for each in requests(asked)])
    assert views[0] == views[1]
    assert "杭州" in str(views[0][-1])


def test_writers_on_several_replicas_lose_and_double_nothing(redis):
    sessions = [turnfold.Memory(redis.url).session("chat") for _ in range(4)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda number: sessions[number % 4].add(said(f"message {number}")), range(80)))
    assert sorted(int(each["content"].split()[1]) for each in sessions[0].messages()) == list(range(80))


def test_a_commit_whose_reply_was_lost_is_not_doubled(redis, monkeypatch):
    session, other = (turnfold.Memory(redis.url).session("chat") for _ in range(2))
    evalsha = redis_py.Redis.evalsha

    def sent_twice(client, *arguments):
        if "commit" in arguments:
            monkeypatch.undo()
            evalsha(client, *arguments)
            other.add(said("in between"))
        return evalsha(client, *arguments)

    for _ in range(2):
        monkeypatch.setattr(redis_py.Redis, "evalsha", sent_twice)
        session.add(said("once"))
    assert session.messages() == [said("once"), said("in between")] * 2


def test_a_killed_redis_fails_add_but_not_compress_and_loses_nothing(redis):
    session, messages = turnfold.Memory(redis.url).session("chat", user="ann"), history(1, turns=20, tools=False)
    session.add(messages[:5])
    redis.kill()
    try:
        with pytest.raises(StoreError, match=r"Redis at 127\.0\.0\.1"):
            session.add(messages[5])
        for each in (session, turnfold.Memory(redis.url).session("chat", user="ann")):
            assert_valid(view := each.compress(messages, 1500), "chat")
            assert "unavailable" in view.report.step_down_reason
    finally:
        redis.start()
    assert session.messages() == messages[:5]
    session.compress(messages, 1500)
    assert turnfold.Memory(redis.url).session("chat", user="ann").messages() == messages


def test_a_replica_that_knows_more_than_redis_starts_again_from_redis(redis):
    session = turnfold.Memory(redis.url).session("chat")
    session.add(said("kept"))
    backup = {name: redis.client.dump(name) for name in redis.client.keys("*")}
    session.add(said("lost in a failover"))
    for name, value in backup.items():
        redis.client.restore(name, 0, value, replace=True)
    session.add(said("later"))
    assert session.messages() == [said("kept"), said("later")]


def test_a_full_redis_refuses_writes_whole_and_can_still_erase(redis, store):
    position = write(store, ONE, "a")
    redis.client.config_set("maxmemory", 1)
    try:
        with pytest.raises(StoreError, match="maxmemory"):
            store.commit(ONE, position, Change(["b"], "state"))
        assert list(store.read(ONE).records) == ["a"]
        assert store.replace(ONE, position, Change())
    finally:
        redis.client.config_set("maxmemory", 0)
    assert store.sessions() == []


def test_nothing_is_trimmed_or_set_to_expire(redis, store):
    write(store, ONE, *map(str, range(500)), state="s")
    assert [redis.client.xlen(name) for name in redis.client.keys("*:log")] == [500]
    assert {redis.client.ttl(name) for name in redis.client.keys("*")} == {-1}


def test_an_erasure_reaches_the_files(redis):
    def on_disk():
        return b"".join(path.read_bytes() for path in redis.folder.rglob("*") if path.is_file())

    memory = turnfold.Memory(redis.url)
    memory.session("chat", user="ann-lee").add(said("My dog is Quixotica, and my phone 13800138000."))
    memory.session("chat", user="bob").add(said("My cat is Marmaduke."))
    redis.client.save()
    assert b"Quixotica" in on_disk()
    memory.forget(user="ann-lee")
    assert [word for word in (b"Quixotica", b"13800138000", b"ann-lee", b"Marmaduke") if word in on_disk()] == [
        b"Marmaduke"
    ]


def test_settings_that_lose_messages_are_named(redis, caplog):
    redis.client.config_set("appendfsync", "everysec")
    with caplog.at_level(logging.WARNING):
        turnfold.Memory(redis.url).ping()
    redis.client.config_set("appendfsync", "always")
    assert "set appendfsync always" in caplog.text


def test_a_later_format_is_refused(redis, store):
    write(store, ONE, "a")
    redis.client.hset(redis.client.keys("*:about")[0], "format", 2)
    with pytest.raises(StoreError, match=r"in format 2, and this release of turnfold reads 1$"):
        store.read(ONE)


def test_a_login_limited_to_turnfolds_keys_works_and_a_wrong_one_is_not_shown(redis):
    redis.client.execute_command("ACL", "SETUSER", "app", "on", ">open/sesame", "~turnfold:*", "+@all", "-@admin")
    memory = turnfold.Memory(redis.url.replace("//", "//app:open%2Fsesame@"))
    memory.session("chat").add(said("hello"))
    assert memory.forget(session="chat") == 1
    with pytest.raises(StoreError, match="invalid username-password") as refusal:
        turnfold.Memory(redis.url.replace("//", "//app:mistaken@")).ping()
    assert "mistaken" not in str(refusal.value)


@pytest.mark.parametrize(
    "url",
    ["redis://", "redis://:hunter2@127.0.0.1:port", "redis://127.0.0.1/one", "redis://127.0.0.1?x=1", "redisx://a"],
)
def test_a_malformed_url_is_refused(url):
    with pytest.raises(InputError, match="a Redis URL looks like"):
        turnfold.Memory(url)


def test_a_profile_that_is_found_empty_while_they_are_listed_is_left_out(store, monkeypatch):
    position, listed = write(store, ONE, "a"), store._listed

    def after_a_save(*arguments):
        store.save_profile(ONE, position.epoch, Derived(1, b""))
        return listed(*arguments)

    monkeypatch.setattr(store, "_listed", after_a_save)
    assert store.profiles("ann", 5) == []
