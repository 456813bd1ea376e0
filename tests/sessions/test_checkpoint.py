import pickle
from io import BytesIO

import pytest
from helpers.histories import history

from turnfold import Memory, Policy
from turnfold.sessions.log import checkpoint
from turnfold.stores.base import Derived, Key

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
        checkpoint._DataUnpickler(BytesIO(f"c{name}\n.".encode()), Policy()).load()
