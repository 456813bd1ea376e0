"""What every store must do. Subclass StoreContract as Test..., and give it a `store` fixture that starts empty."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers.histories import history, requests

import turnfold
from turnfold.stores.base import Change, Derived, Document, Key, Position

ONE, TWO, OTHERS = Key("ann", "one"), Key("ann", "two"), Key("bob", "one")


def document(record, *terms, part=0):
    return Document(record, part, terms, " ".join(terms))


def write(store, key, *records, **rest):
    position = store.commit(key, store.read(key).position, Change(records, **rest))
    assert position is not None
    return position


class StoreContract:
    def settle(self, store):
        """Wait until what was committed can be searched. Override it for a store that indexes later."""

    def found(self, store, user, *terms, exclude=""):
        self.settle(store)
        return [(hit.session, hit.record) for hit in store.search(user, terms, 10, exclude=exclude)]

    def test_reading_creates_nothing(self, store):
        reading = store.read(ONE)
        assert (reading.position, list(reading.records), reading.state) == (Position(), [], None)
        assert store.sessions() == []

    def test_the_secret_is_made_once(self, store):
        assert store.secret() == store.secret()
        assert len(store.secret()) >= 16

    def test_records_come_back_in_order_and_unchanged(self, store):
        records = ['{"a":"订单 😀"}', "second", "x" * 300_000, *map(str, range(150))]
        write(store, ONE, *records[:2])
        position = write(store, ONE, *records[2:])
        assert position.length == len(records)
        assert list(store.read(ONE).records) == records

    def test_a_reader_gets_only_what_it_lacks(self, store):
        first = write(store, ONE, "a", state="old")
        second = write(store, ONE, "b")
        reading = store.read(ONE, first)
        assert (reading.position, list(reading.records), reading.state) == (second, ["b"], None)
        third = write(store, ONE, state="new")
        reading = store.read(ONE, second)
        assert (reading.position, list(reading.records), reading.state) == (third, [], "new")

    def test_a_stale_commit_writes_nothing(self, store):
        stale = write(store, ONE, "a")
        write(store, ONE, state="moved on")
        change = Change(["b"], "lost", [document(1, "lost")], values={"mask": "value"})
        assert store.commit(ONE, stale, change) is None
        assert store.commit(ONE, Position(), change) is None
        assert (list(store.read(ONE).records), store.read(ONE).state) == (["a"], "moved on")
        assert self.found(store, "ann", "lost") == []
        assert store.values("ann", ["mask"]) == {}

    def test_of_racing_writers_exactly_one_wins(self, store):
        for expected in (Position(), None):
            expected = expected or store.read(ONE).position
            with ThreadPoolExecutor(8) as threads:
                results = list(threads.map(store.commit, [ONE] * 8, [expected] * 8, [Change(["x"])] * 8))
            assert sum(result is not None for result in results) == 1
        assert store.read(ONE).position.length == 2

    def test_a_checkpoint_stands_for_the_records_before_it(self, store):
        position = write(store, ONE, "a", "b", "c")
        store.save_checkpoint(ONE, position.epoch, Derived(2, b"\x00\xff"))
        store.save_checkpoint(ONE, "another epoch", Derived(3, b"late"))
        reading = store.read(ONE)
        assert (reading.checkpoint, list(reading.records)) == (Derived(2, b"\x00\xff"), ["c"])
        assert list(store.read_log(ONE).records) == ["a", "b", "c"]

    @pytest.mark.parametrize(
        "other", [Key("a", "b:c"), Key("", "a:b:c"), Key("A:b", "c"), Key("a:b", "c*"), Key("a:b}", "{c")]
    )
    def test_names_never_run_together(self, store, other):
        write(store, Key("a:b", "c"), "mine")
        assert store.read(other).position == Position()
        write(store, other, "theirs")
        assert list(store.read(Key("a:b", "c")).records) == ["mine"]

    def test_listing(self, store):
        for key in (ONE, OTHERS, Key("", "nobody's")):
            write(store, key, "a")
        time.sleep(0.01)
        moment = time.time()
        time.sleep(0.01)
        write(store, TWO, "a", "b")
        write(store, ONE, state="a view is not an update")
        assert [(each.key, each.length) for each in store.sessions("ann")] == [(TWO, 2), (ONE, 1)]
        assert len(store.sessions()) == 4
        assert {each.key for each in store.sessions(idle_since=moment)} == {ONE, OTHERS, Key("", "nobody's")}

    def test_sessions_are_found_by_name_under_every_caller(self, store):
        tagged, nameless = Key("ann@key-0a", "three"), Key("", "one@key-0a")
        for key in (ONE, TWO, tagged, nameless, OTHERS, Key("anna", "one1"), Key("ann@x.org", "on")):
            write(store, key, "a")
        assert [each.key for each in store.named("user", "ann")] == [tagged, TWO, ONE]
        store.replace(ONE, store.read(ONE).position, Change())
        assert [each.key for each in store.named("session", "one")] == [OTHERS, nameless]

    def test_a_session_is_told_when_its_users_others_last_grew(self, store):
        write(store, ONE, "a")
        write(store, OTHERS, "a")
        assert store.last_updated("ann", exclude="one") == 0
        for key in (TWO, ONE):
            write(store, key, "b")
        assert store.last_updated("ann", exclude="one") == pytest.approx(store.sessions("ann")[1].updated, abs=1e-5)

    def test_profiles_leave_out_only_what_is_known_to_be_empty(self, store):
        one, two = write(store, ONE, "a"), write(store, TWO, "a")
        write(store, OTHERS, "a")
        assert [(each.key, each.profile) for each in store.profiles("ann", 5)] == [(TWO, None), (ONE, None)]
        assert len(store.profiles("ann", 1)) == 1
        store.save_profile(ONE, one.epoch, Derived(1, b"facts"))
        store.save_profile(TWO, two.epoch, Derived(1, b""))
        assert [(each.key, each.profile) for each in store.profiles("ann", 5)] == [(ONE, Derived(1, b"facts"))]
        write(store, TWO, "b")
        assert [each.key for each in store.profiles("ann", 5)] == [TWO, ONE]

    def test_search_ranks_within_one_user(self, store):
        filler = [document(at, "other", f"word{at}") for at in range(2, 9)]
        write(store, ONE, *"abcdefghi", documents=[document(0, "合同", "rent"), document(1, "合同", "x"), *filler])
        write(store, OTHERS, "a", documents=[document(0, "合同", "rent")])
        assert self.found(store, "ann", "合同", "rent") == [("one", 0), ("one", 1)]
        assert store.search("ann", ["rent"], 1)[0].body == "合同 rent"
        assert self.found(store, "ann", "rent", exclude="one") == []
        assert self.found(store, "ann") == self.found(store, "ann", '" OR *', "re*") == []

    def test_documents_leave_the_search_and_return(self, store):
        write(store, ONE, "a", "b", documents=[document(0, "kept"), document(1, "gone"), document(1, "gone", part=1)])
        write(store, ONE, "c", unlisted=[1])
        assert self.found(store, "ann", "kept", "gone") == [("one", 0)]
        write(store, ONE, "d", documents=[document(1, "gone")])
        assert self.found(store, "ann", "gone") == [("one", 1)]

    def test_values_belong_to_a_user(self, store):
        write(store, ONE, "a", values={"mask": "first"})
        write(store, ONE, "b", values={"mask": "respelled"})
        assert store.values("ann", ["mask", "unknown"]) == {"mask": "first"}
        assert store.values("bob", ["mask"]) == {}

    def test_replacing_leaves_nothing_of_the_old(self, store):
        old = write(store, ONE, "a", "b", state="s", documents=[document(0, "old")], values={"old": "1"})
        store.save_checkpoint(ONE, old.epoch, Derived(2, b"old"))
        updated = store.sessions()[0].updated
        assert not store.replace(ONE, Position(old.epoch, 1, 1), Change())
        assert store.replace(ONE, old, Change(["A", "b"], documents=[document(0, "new")], values={"new": "2"}))
        reading = store.read(ONE, old)
        assert (list(reading.records), reading.state, reading.checkpoint) == (["A", "b"], None, None)
        assert store.commit(ONE, old, Change(["late"])) is None
        assert store.values("ann", ["old", "new"]) == {"new": "2"}
        assert (self.found(store, "ann", "old"), self.found(store, "ann", "new")) == ([], [("one", 0)])
        assert store.sessions()[0].updated == updated

    def test_a_deleted_session_is_not_its_namesake(self, store):
        old = write(store, ONE, "a", documents=[document(0, "old")], values={"old": "1"})
        assert store.replace(ONE, old, Change())
        store.save_profile(ONE, old.epoch, Derived(1, b"late"))
        assert (store.read(ONE, old).position, store.sessions(), store.profiles("ann", 5)) == (Position(), [], [])
        write(store, ONE, "z")
        assert list(store.read(ONE, old).records) == ["z"]
        assert (self.found(store, "ann", "old"), store.values("ann", ["old"])) == ([], {})

    def test_scrubbing_voids_all_that_was_derived_for_a_user(self, store):
        before = {key: write(store, key, "a", state="quotes") for key in (ONE, OTHERS)}
        store.save_checkpoint(ONE, before[ONE].epoch, Derived(1, b"quotes"))
        store.save_profile(ONE, before[ONE].epoch, Derived(1, b"quotes"))
        store.scrub(["ann"], ["mark"])
        reading = store.read(ONE, before[ONE])
        assert (list(reading.records), reading.state, reading.checkpoint) == (["a"], None, None)
        assert reading.position.epoch != before[ONE].epoch
        assert store.profiles("ann", 5)[0].profile is None
        assert store.read(OTHERS).position == before[OTHERS]
        assert (store.was_erased("mark"), store.was_erased("other")) == (True, False)

    def test_any_replica_gives_the_view_that_one_process_does(self, store):
        alone = turnfold.Memory().session("chat", user="ann")
        replicas = [turnfold.Memory(store) for _ in range(2)]
        for turn, request in enumerate(requests(history(1, turns=25))):
            assert replicas[turn % 2].session("chat", user="ann").compress(request, 2500) == alone.compress(
                request, 2500
            )

    def test_sessions_are_shared_and_erased_across_replicas(self, store):
        first, second = turnfold.Memory(store), turnfold.Memory(store)
        first.session("one", user="ann").add({"role": "user", "content": "上次的合同寄到了杭州，电话13800138000"})
        self.settle(store)
        later = second.session("two", user="ann")
        masked = later.recall("合同")[0].text
        assert "13800138000" not in masked
        assert "13800138000" in later.reveal(masked)
        assert first.forget(user="ann", session="one") == 1
        self.settle(store)
        assert (later.recall("合同"), later.reveal(masked)) == ([], masked)
