import gc
import json
import time
from datetime import timedelta

import pytest
from helpers.histories import output
from helpers.providers import assert_valid, text_of
from helpers.sessions import replied, said, small_talk

import turnfold
from turnfold import InputError, Memory

ABOUT_ANN = "My name is Quillfeather and my phone is 13800138000."


@pytest.fixture
def memory(tmp_path):
    """Ann's words are in a log, an index, checkpoints, a profile, and another session's view."""
    memory = Memory(tmp_path / "chat.db")
    memory.session("one", user="bob").add([said("My name is Bartholomew."), *small_talk(20)])
    one, two = (memory.session(id, user="ann") for id in ("one", "two"))
    one.add([said(ABOUT_ANN), replied("Hello QUILLFEATHER, I have 138 0013 8000."), *small_talk(20), said("Go on")])
    one.context(400)
    assert "Quillfeather" in text_of(two.compress([said("What is my name?")], 2000))
    two.add(list(small_talk(6)))
    return memory


def on_disk(folder, text):
    return any(text.lower().encode() in path.read_bytes().lower() for path in folder.iterdir())


@pytest.mark.parametrize("what", [{"user": "ann"}, {"user": "ann", "session": "one"}])
def test_erased_text_is_in_no_file(memory, tmp_path, what):
    elsewhere = Memory(tmp_path / "chat.db").session("two", user="ann")
    assert elsewhere.recall("Quillfeather")
    assert memory.forget(**what) > 40
    assert not any(on_disk(tmp_path, text) for text in ("quillfeath", "13800138000", "138****8000"))
    assert "Quillfeather" not in str([elsewhere.context(2000), elsewhere.facts(), elsewhere.recall("name")])
    assert not memory.session("one", user="ann").exists()
    assert on_disk(tmp_path, "Bartholomew")
    assert len(memory.session("one", user="bob").messages()) == 41


@pytest.mark.parametrize(
    ("part", "traces"), [("Quill", ["quillfeath"]), ("8000", ["13800138000", "0013 8000", "138****"])]
)
def test_an_erased_fact_is_in_no_file_and_the_rest_stays(memory, tmp_path, part, traces):
    one = memory.session("one", user="ann")
    resent = one.messages()
    assert memory.forget(fact=next(fact for fact in one.facts() if part in fact.value and fact.turn == 1)) == 2
    view = one.compress([*resent, replied("Yes?"), said("Who am I?")], 3000)
    assert not any(on_disk(tmp_path, trace) or trace in text_of(view).lower() for trace in traces)
    assert one.messages()[2:-2] == resent[2:]
    assert "erased" not in str([fact.value for fact in one.facts()])
    assert ("13800138000" if part == "Quill" else "Quillfeather") in one.reveal(text_of(view))


def test_erasing_a_value_does_not_bring_back_the_one_that_it_replaced():
    session = Memory().session("chat")
    session.add([said("我的预算是5000元"), replied("好的"), said("预算改成8000元")])
    session.forget(next(fact for fact in session.facts() if "8000" in fact.value))
    assert "000" not in str(session.messages())


@pytest.mark.parametrize("format", ["chat", "responses", "anthropic"])
def test_a_history_stays_valid_after_erasure(format):
    session, call = (
        Memory().session("chat"),
        ("ship", {"street": "文三路", "zip": 310012}, json.dumps({"to": "文三路"})),
    )
    session.add([said("寄到文三路 310012"), *output(format, 1, calls=[call], thought="地址是文三路")])
    for words in ("文三路", "310012"):
        assert session.forget(words)
    assert_valid(session.context(2000), format)
    assert not any(trace in text_of(session.messages()) for trace in ("文三路", "310012", "\\u6587"))


def test_what_the_recall_tool_quoted_goes_with_its_session(memory, tmp_path):
    two, arguments = memory.session("two", user="ann"), {"query": "name phone"}
    two.add(output("chat", 1, calls=[("recall_history", arguments, two.answer_recall(arguments))]))
    assert "Quillfeather" in text_of(two.messages())
    memory.session("one", user="ann").forget()
    assert not on_disk(tmp_path, "Quillfeather")


def test_erasure_reaches_this_process():
    memory, word = Memory(), "".join(["xylo", "carp", "ous"])
    session = memory.session("chat", user="ann")
    session.compress([said(f"My name is {word}."), *small_talk(20), said(f"Who is {word}?")], 400)
    turnfold.compress(session.messages(), 400)
    memory.forget(user="ann")
    gc.collect()
    waiting, seen, copies = gc.get_objects(), set(), []
    while waiting:
        for inner in gc.get_referents(waiting.pop()):
            if type(inner) is str and word in inner and inner is not word:
                copies.append(inner)
            elif type(inner) in (dict, tuple) and not gc.is_tracked(inner) and id(inner) not in seen:
                seen.add(id(inner))
                waiting.append(inner)
    assert copies == []


def test_forget_must_be_told_whose(memory):
    for vague in ({}, {"fact": "name"}, {"session": "one"}, {"user": "ann", "fact": " "}):
        with pytest.raises(InputError):
            memory.forget(**vague)
    assert memory.forget(session="two")
    assert {(each.user, each.id) for each in memory.sessions()} == {("ann", "one"), ("bob", "one")}


def test_idle_sessions_expire(memory, tmp_path, monkeypatch):
    later = time.time() + timedelta(days=20).total_seconds()
    monkeypatch.setattr(time, "time", lambda: later)
    memory.session("one", user="bob").add(said("Still here"))
    assert len(Memory(tmp_path / "chat.db", retention=timedelta(days=30)).sessions()) == 3
    assert [each.user for each in Memory(tmp_path / "chat.db", retention=timedelta(days=10)).sessions()] == ["bob"]
    assert not on_disk(tmp_path, "Quillfeather")


@pytest.mark.parametrize("sessions", ["aaa", "abc", "abb"])
@pytest.mark.parametrize("named_by", ["fact", "key", "value"])
def test_an_erased_phone_number_takes_those_that_it_replaced_in_any_session(sessions, named_by):
    memory = Memory()
    remarks = [
        "My phone number is 415-555-0134 and my email is ann@example.com.",
        "My phone number is now 206-555-0188.",
        "My phone number is now 303-555-0177.",
    ]
    for id, remark in zip(sessions, remarks, strict=True):
        (session := memory.session(id, user="ann")).add([said(remark), replied("Noted.")])
    phone = next(fact for fact in session.facts() if "0177" in fact.value)
    memory.forget(user="ann", fact={"fact": phone, "key": phone.key, "value": "303-555-0177"}[named_by])
    left = "".join(memory.dump())
    assert "-555-" not in left and "ann@example.com" in left


def test_erasing_one_of_two_corrected_values_leaves_the_history_of_the_other():
    memory = Memory()
    memory.session("a", user="ann").add(said("My phone number is 415-555-0134. My email is ann@example.com."))
    memory.session("b", user="ann").add(said("My phone number is now 206-555-0188. My email is now bea@example.com."))
    memory.forget(user="ann", fact="206-555-0188")
    left = "".join(memory.dump())
    assert "-555-" not in left and "ann@example.com" in left and "bea@example.com" in left
