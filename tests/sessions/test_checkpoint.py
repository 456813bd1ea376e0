import json
import pickle
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from queue import Queue
from threading import current_thread

import pytest
from helpers.histories import history, requests

from turnfold import Memory, Policy
from turnfold.memory.talk.items import Item
from turnfold.sessions.held import checkpoints
from turnfold.sessions.log import checkpoint
from turnfold.sessions.log.dormant import DormantItem
from turnfold.stores.base import Derived, Key

EXAMPLE = Path(__file__).parents[2] / "examples/support-zh.json"
KEY = Key("ann", "chat")


@pytest.fixture
def memory():
    memory = Memory()
    memory.session("chat", user="ann").add(history(2, turns=30, timestamps=True))
    return memory


def outputs(memory):
    session = memory.session("chat", user="ann")
    return session.facts(replaced=True), session.recall("order 订单"), session.context(900)


def test_a_session_reopens_from_its_checkpoint_alone(memory, monkeypatch):
    expected = outputs(memory)
    monkeypatch.setattr(memory.store, "read_log", None)
    assert not memory.store.read(KEY).records
    assert outputs(Memory(memory.store)) == expected


def test_a_damaged_checkpoint_is_rebuilt_from_the_log(memory):
    reading = memory.store.read(KEY)
    length, data = reading.checkpoint
    memory.store.save_checkpoint(KEY, reading.position.epoch, Derived(length, data.replace(b"order", b"ORDER")))
    assert outputs(Memory(memory.store)) == outputs(memory)


def test_it_is_tied_to_the_key_the_policy_and_the_code(monkeypatch):
    policy = Policy(tokenizer=lambda text: len(text))
    data = checkpoint.dumps(checkpoint.Transcript(policy), b"key")
    assert checkpoint.loads(data, b"key", policy).policy is policy
    assert checkpoint.loads(data, b"other", policy) is None
    assert checkpoint.loads(data, b"key", Policy()) is None
    monkeypatch.setattr(checkpoint, "_code_digest", lambda: b"next release")
    assert checkpoint.loads(data, b"key", policy) is None


@pytest.mark.parametrize("name", ["builtins\nprint", "turnfold.sessions\nMemory", "turnfold.records\ndataclass"])
def test_loading_builds_nothing_but_data(name):
    with pytest.raises(pickle.UnpicklingError, match="not data"):
        checkpoint._DataUnpickler(BytesIO(f"c{name}\n.".encode()), {}).load()


def ledger_of(transcript):
    return transcript.thread.conversation()._sources.talk._ledger


@pytest.fixture
def transcript(memory):
    with memory._sessions.reading(KEY) as live:
        return live.transcript


def reloaded(transcript):
    return checkpoint.loads(checkpoint.dumps(transcript, b"key"), b"key", transcript.policy)


def test_items_are_read_in_only_when_they_are_touched(transcript):
    items, originals = ledger_of(reloaded(transcript)).items, ledger_of(transcript).items
    assert set(map(type, items)) == {DormantItem}
    assert items[3].clause.text == originals[3].clause.text
    assert [at for at, item in enumerate(items) if type(item) is Item] == [3]


def test_dormant_records_keep_their_contents_and_their_messages_through_further_checkpoints(transcript):
    again = reloaded(reloaded(transcript))
    ledger, messages = ledger_of(again), again.thread.conversation().log.messages
    assert ledger.values
    assert (ledger.items, ledger.values) == (ledger_of(transcript).items, ledger_of(transcript).values)
    assert all(item.message is messages[item.message.index] for item in ledger.items)


def test_a_change_to_a_dormant_record_stays(transcript):
    item = ledger_of(reloaded(transcript)).items[0]
    item.status = "withdrawn"
    assert item == replace(ledger_of(transcript).items[0], status="withdrawn")


def test_a_session_that_is_reopened_at_every_turn_is_the_one_that_stayed_open(monkeypatch):
    monkeypatch.setenv("TURNFOLD_MASK_KEY", "one key for both of the stores, so that their masks agree")
    messages = json.loads(EXAMPLE.read_text(encoding="utf-8"))
    stayed, store = Memory().session("chat"), Memory().store
    for request in requests(messages):
        assert Memory(store).session("chat").compress(request, 900) == stayed.compress(request, 900)
    for turn in (None, 5):
        assert Memory(store).session("chat").facts(as_of=turn, replaced=True) == stayed.facts(as_of=turn, replaced=True)


def remarks(count):
    return [{"role": ("user", "assistant")[at % 2], "content": f"Note {at}."} for at in range(count)]


def checkpointed(store):
    return found.length if (found := store.read(KEY).checkpoint) else 0


def test_a_long_sessions_checkpoint_waits_until_it_is_quiet(monkeypatch):
    memory, saved = Memory(), Queue()
    monkeypatch.setattr(memory.store, "save_checkpoint", lambda *given: saved.put((current_thread(), given[-1].length)))
    memory.session("chat", user="ann").add(remarks(300))
    thread, length = saved.get(timeout=60)
    assert (thread is current_thread(), length) == (False, 300)


def test_one_that_is_never_quiet_gets_its_checkpoint_when_it_is_overdue_and_on_closing(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "QUIET_SECONDS", 3600)
    with Memory(tmp_path / "chat.db") as memory:
        for count, expected in ((300, 0), (300, 600), (200, 600)):
            memory.session("chat", user="ann").add(remarks(count))
            assert checkpointed(memory.store) == expected
    with Memory(tmp_path / "chat.db") as memory:
        assert checkpointed(memory.store) == 800


def test_a_checkpoint_that_was_waiting_does_not_bring_back_what_was_erased(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "QUIET_SECONDS", 3600)
    with Memory(tmp_path / "chat.db") as memory:
        memory.session("chat", user="ann").add([*remarks(300), {"role": "user", "content": "I live in Zanzibar."}])
        assert memory.forget(user="ann", fact="Zanzibar") == 1
    assert not any(b"Zanzibar" in path.read_bytes() for path in tmp_path.iterdir())
