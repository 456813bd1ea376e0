import asyncio
import json
from datetime import datetime

import pytest
from helpers.histories import history, output, requests
from helpers.providers import assert_valid, recount, text_of
from helpers.sessions import replied, said, small_talk

import turnfold
from turnfold import InputError, Memory, Policy


@pytest.fixture
def session():
    return Memory().session("chat", user="ann")


@pytest.mark.parametrize("format", ["chat", "responses", "anthropic"])
def test_a_session_gives_the_views_that_compress_does(format):
    session = Memory().session("chat")
    for request in requests(history(3, format, turns=25, timestamps=True)):
        view = session.compress(request, 2500, format=format)
        assert view == turnfold.compress(request, 2500, format=format)
    assert view.report.folded
    assert session.messages() == request


@pytest.mark.parametrize("format", ["chat", "responses", "anthropic"])
def test_views_fit_and_extend_each_other_across_restarts(tmp_path, format):
    path, last, added, folds = tmp_path / "chat.db", [], 0, 0
    with Memory(path) as memory:
        memory.session("earlier", user="ann").add(said("Never call me, only text me. My phone is 13800138000."))
        memory.session("chat", user="ann").pin("Gold customer")
    for request in requests(history(4, format, turns=20)):
        with Memory(path) as memory:
            session = memory.session("chat", user="ann")
            session.add(request[added:])
            view, added = session.context(3000, format=format), len(request)
            assert session.context(3000, format=format) == session.last_view() == view
            memory.session("beside", user="ann").add(said(f"My name is Ann number {added}."))
        assert_valid(view, format)
        assert recount(view, format) <= 3000
        assert "Gold customer" in text_of(view)
        assert "Never call me" in text_of(view)
        assert view.report.fresh_fold or view[: len(last)] == last
        last, folds = view, folds + view.report.fresh_fold
    assert 0 < folds < 20


def test_the_log_is_exact_and_the_view_is_masked(session):
    messages = [
        {"role": "system", "content": "The customer is ann@example.com"},
        said("电话13800138000请回拨 \ud83d", timestamp="2025-03-01T09:30:00", vendor={"x": [1]}),
    ]
    session.add(messages[0])
    session.add(messages[1:])
    session.pin("Backup: 13900139000")
    view = session.context(500, system="Escalate to 13700137000")
    sent = text_of(view) + view.system
    for value in ("ann@example.com", "13800138000", "13900139000", "13700137000"):
        assert value not in sent
        assert value in session.reveal(sent)
        assert value in view.masker.restore(sent)
    view[0]["content"] = messages[1]["vendor"]["x"][0] = "edited"
    assert session.messages()[0] == messages[0]
    assert session.messages()[1]["vendor"] == {"x": [1]}


def test_masking_can_be_switched_off_and_on_again(tmp_path):
    bare = Memory(tmp_path / "chat.db", policy=Policy.preset("technical")).session("chat", user="ann")
    bare.add([said("My phone number is 13800138000."), *small_talk(20), said("What is my phone number?")])
    assert "13800138000" in text_of(bare.context(500))
    masked = Memory(tmp_path / "chat.db").session("chat", user="ann")
    assert "138****8000#" in text_of(masked.context(500))
    assert "13800138000" not in text_of(masked.context(500))


def test_an_application_can_compute_a_handle(monkeypatch):
    monkeypatch.setenv("TURNFOLD_MASK_KEY", "shared by two stores")
    session = Memory().session("chat", user="ann")
    session.add(said("13800138000"))
    assert session.context(100)[0]["content"] == "138****8000#" + Memory().handle("+86 138 0013 8000", user="ann")


def test_a_pin_stays_until_it_is_unpinned(session):
    session.add([*small_talk(30), said("Go on.")])
    session.pin("Reference ZX-81")
    assert "ZX-81" in text_of(session.context(400))
    session.unpin("Reference ZX-81")
    assert "ZX-81" not in text_of(session.context(400))
    with pytest.raises(InputError, match="not pinned"):
        session.unpin("Reference ZX-81")


def test_state_has_versions_and_sources(session):
    session.add([said("我的预算是5000元"), replied("好的"), *small_talk(1), said("预算改成8000元"), replied("好的")])

    def budgets(facts):
        return [fact.value[:4] for fact in facts if "000" in fact.value and fact.kind == "state"]

    assert budgets(session.facts()) == ["8000"]
    assert budgets(session.facts(as_of=2)) == ["5000"]
    assert budgets(session.facts(replaced=True)) == ["5000", "8000"]
    for patch in (session.diff(1, 3), session.versions()[-1]):
        assert (patch.turn, budgets(patch.removed), budgets(patch.added)) == (3, ["5000"], ["8000"])
    assert session.source(session.facts()[-1]) == said("预算改成8000元")


@pytest.mark.parametrize(
    "bad",
    [
        "text",
        {"content": "x"},
        said(5),
        said("x", timestamp="noon"),
        said("x", blob=b"\0"),
        {"role": "system", "content": 5},
    ],
)
def test_a_bad_message_is_refused_with_its_whole_batch(session, bad):
    session.add(said("first"))
    with pytest.raises(InputError, match="message 1:"):
        session.add([replied("second"), bad])
    session.add(replied("third"))
    assert session.context(100) == session.messages() == [said("first"), replied("third")]


def test_an_impossible_budget_stores_nothing(session):
    with pytest.raises(turnfold.BudgetError):
        session.compress([{"role": "system", "content": "word " * 100}, said("hello")], 20)
    assert not session.exists()


@pytest.mark.parametrize("names", [("", None), ("chat", ""), (None, None), ("a\0b", None), ("x" * 600, None)])
def test_an_unusable_name_is_refused(names):
    with pytest.raises(InputError, match="printable"):
        Memory().session(*names)


def test_a_datetime_is_kept_as_its_timestamp(session):
    session.add(said("hello", timestamp=datetime(2025, 3, 1)))
    assert session.messages()[0]["timestamp"] == "2025-03-01T00:00:00"


def test_async_twins(session):
    async def talk():
        await asyncio.gather(*(session.aadd(said(f"message {at}")) for at in range(10)))
        return await session.acontext(1000)

    assert sorted(message["content"] for message in asyncio.run(talk())) == [f"message {at}" for at in range(10)]


def test_with_the_store_down_compress_gives_a_view_and_add_raises(monkeypatch):
    memory = Memory()
    session, talk = memory.session("chat", user="ann"), [*small_talk(30), said("Hello")]
    session.pin("Gold customer")
    before = session.compress(talk, 3000)

    def unreachable(*_):
        raise turnfold.StoreError("unreachable")

    longer = [*talk, replied("Yes?"), said("Text 13800138000")]
    with monkeypatch.context() as down:
        down.setattr(memory.store, "read", unreachable)
        view, unseen = session.compress(longer, 3000), memory.session("new").compress(longer, 400)
        assert view[: len(before)] == before
        assert "unavailable" in view.report.step_down_reason
        assert "13800138000" not in text_of(view + unseen)
        assert session.reveal(view[-1]["content"]) == "Text 13800138000"
        assert recount(unseen) <= 400
        with pytest.raises(turnfold.StoreError):
            session.add(said("lost?"))
    assert session.messages() == talk
    assert session.compress(longer, 3000) == view
    assert session.messages() == longer


def test_a_reference_works_after_a_restart_until_it_is_erased(tmp_path):
    tool, report = turnfold.recall_tool(), "".join(f"row {at}: walrus, owner 13800138000\n" for at in range(2000))
    with Memory(tmp_path / "chat.db") as memory:
        session = memory.session("chat", user="ann")
        session.add([said("Read the report"), *output("chat", 1, calls=[("read", {}, report)])])
        ref = session.recall("walrus")[0].ref
        assert ref in text_of(session.context(1500, tools=[tool.schema]))
    memory, arguments = Memory(tmp_path / "chat.db"), json.dumps({"ref": ref, "page": 2})
    same, later, stranger = (memory.session(*names) for names in [("chat", "ann"), ("later", "ann"), ("chat", "bob")])
    for session in (same, later):
        assert "walrus, owner 138****8000#" in tool.run(arguments, session)
    unknown = tool.run(arguments, stranger)
    memory.forget(user="ann", session="chat")
    assert "erased" in tool.run(arguments, same)
    assert "erased" in tool.run(arguments, later)
    assert "erased" not in unknown
    assert unknown == tool.run(arguments, stranger) == tool.run({"ref": "m0000000000"}, same)


def test_facts_follow_every_change_of_the_branch_and_no_edit_of_an_earlier_answer():
    session = Memory().session("chat")
    for name in ("Marigold", "Beatrice"):
        session.compress([said("Hello"), replied("Hi"), said(f"My name is {name}.")], 500)
        session.facts(replaced=True).clear()
        session.rehearsal().add([replied("Hi"), said("My order number is JD20240801123456.")])
        assert [fact.value for fact in session.facts()] == [name]


def test_nothing_is_recalled_for_a_question_that_was_answered_without_a_view():
    past = [said("合同定了吗"), replied("和星河科技的合同已经签了，金额48万。"), *small_talk(150), said("Go on")]
    asked = [replied("Yes"), said("上次星河科技的合同金额是多少？")]
    for coming, is_recalled in ((asked, True), ([*asked, replied("48万"), said("Go on")], False)):
        session = Memory().session("chat")
        session.add(past)
        session.context(2500)
        session.add(coming)
        assert bool(session.context(2500).report.recalled) == is_recalled
