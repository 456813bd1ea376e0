import random

import pytest
from helpers.providers import text_of
from helpers.sessions import replied, said, small_talk

from turnfold import Memory


@pytest.fixture
def memory():
    return Memory()


def first_view(memory, question="Hello again", user="ann", id="new"):
    session = memory.session(id, user=user)
    return session.reveal(text_of(session.compress([said(question)], 1000)))


def test_a_new_session_starts_with_the_user_and_their_rules(memory):
    memory.session("old", user="ann").add(
        [said("我叫王磊，我的电话是13800138000。"), replied("好的"), said("以后别打电话，只发短信。"), replied("好的")]
    )
    view = first_view(memory, "你好")
    assert all(words in view for words in ("王磊", "13800138000", "别打电话"))


def test_a_question_recalls_an_earlier_session(memory):
    memory.session("old", user="ann").add(
        [said("合同定了吗"), replied("和星河科技的合同已经签了，金额48万。"), *small_talk(5)]
    )
    assert "48万" in first_view(memory, "上次的合同金额是多少？")
    assert memory.session("newer", user="ann").recall("星河科技")[0].session == "old"


def test_the_newest_word_wins_across_sessions(memory):
    memory.session("a", user="ann").add(said("我的预算不超过5000元。"))
    assert "5000" in first_view(memory, id="b")
    second = memory.session("b", user="ann")
    second.add([replied("Hello"), said("我的预算改成8000元。")])
    assert "5000" not in str(second.facts())
    assert "5000" not in str(memory.session("a", user="ann").facts())
    for id in ("c", "d"):
        view = first_view(memory, id=id)
        assert "8000" in view
        assert "5000" not in view
    assert {p.session: p.replaced for p in memory.session("e", user="ann").recall("预算")} == {"a": True, "b": False}


def test_an_abandoned_branch_is_not_handed_on(memory):
    old = memory.session("old", user="ann")
    for name in ("Marigold", "Beatrice"):
        old.compress([*small_talk(1), said(f"My name is {name}.")], 500)
        assert name in str(memory.session("new", user="ann").facts())
    new = memory.session("new", user="ann")
    assert "Marigold" not in str(new.facts()) + str(new.recall("Marigold name"))


def test_passwords_and_keys_stay_in_their_session(memory):
    old = memory.session("old", user="ann")
    old.add(
        [
            *(said("My name is Ann. My password is hunter2."), replied("Got it, hunter2 works.")),
            *(said("Always use my key sk-live-a1b2c3d4e5f6 for deploys."), replied("And what is your PIN?")),
            *(said("my lucky 90417"), replied("好的"), said("我的密码是qwe123456")),
        ]
    )
    assert "hunter2" in text_of(old.context(1000))
    new, question = memory.session("new", user="ann"), "What was my password, lucky key, 密码? works deploys"
    pages = [new.answer_recall({"ref": passage.ref}) for passage in old.recall(question)]
    seen = first_view(memory, question) + str([new.facts(), new.recall(question), pages])
    assert "Ann" in seen
    assert not [secret for secret in ("hunter2", "a1b2c3", "90417", "qwe123456") if secret in seen]


def test_nothing_crosses_users(memory):
    rng, owners = random.Random(11), ["ann", "Ann", "ann ", "bob", "session:s0", None]
    told = {}
    for step in range(70):
        user, id = rng.choice(owners), f"s{rng.randrange(3)}"
        owner, session = user or (id,), memory.session(id, user=user)
        name, phone = f"Zed{step:03}q", f"138{rng.randrange(10**8):08}"
        session.add([replied("Yes?"), said(f"My name is {name} and my phone is {phone}.")])
        passage = session.recall(name)[0]
        told[name, phone, passage.text, passage.ref] = owner
        session.add([replied("Noted."), said("What was my name and phone last time?")])
        seen = str([session.context(600), session.facts(), session.recall("name phone"), session.messages()])
        for (name, phone, masked, ref), whose in told.items():
            assert (phone in session.reveal(masked)) == (whose == owner)
            if whose != owner:
                assert name not in seen + session.answer_recall({"ref": ref})


@pytest.mark.parametrize("corrected_in", ["one", "two"])
@pytest.mark.parametrize(
    ("statement", "correction"),
    [
        ("My phone number is 13800138000.", "Sorry, my phone number is 13900139000."),
        ("我的电话是13800138000", "电话改成13900139000"),
        ("我的手机号是13800138000", "我换号了，新手机号是13900139000"),
    ],
)
def test_a_corrected_phone_number_is_the_only_current_one_and_both_stay_masked(
    memory, statement, correction, corrected_in
):
    memory.session("one", user="ann").add([said(statement), replied("OK")])
    session = memory.session(corrected_in, user="ann")
    session.add([said(correction), replied("OK"), *small_talk(20), said("Go on")])
    old, new = (
        f"{number[:3]}****{number[-4:]}#{memory.handle(number, user='ann')}"
        for number in ("13800138000", "13900139000")
    )
    assert [fact.value for fact in session.facts() if "****" in fact.value] == [new]
    assert session.reveal(new) == "13900139000"
    history = memory.session("one", user="ann").facts(replaced=True)
    assert next(fact for fact in history if fact.value == old).replaced_at
    for view in (session.context(400), memory.session("three", user="ann").compress([said("Hello")], 400)):
        text = text_of(view)
        assert new in text and old not in text
        assert "13800138000" not in text and "13900139000" not in text


def test_a_correction_that_does_not_say_whose_it_is_can_be_corrected_and_erased_in_turn(memory):
    for id, text in enumerate(["我的电话是13800138000", "电话改成13900139000", "电话改成13700137000"]):
        memory.session(str(id), user="ann").add([said(text), replied("好的")])
    view = text_of(memory.session("later", user="ann").compress([said("你好")], 400))
    assert "137****" in view and "138****" not in view and "139****" not in view
    memory.forget(user="ann", fact="13700137000")
    assert all("[erased]" in memory.session(id, user="ann").messages()[0]["content"] for id in "012")


@pytest.mark.parametrize(
    ("statement", "later"),
    [
        ("Always answer in French.", "You don't need to use French any more"),
        ("Never send me emails on weekends.", "By the way, weekend emails are fine now"),
        ("I am vegan.", "I'm not vegan anymore"),
        ("I live in Portland.", "We moved to Seattle last week"),
        ("以后别打电话，只发短信。", "现在可以打电话了"),
        ("预算不能超过5000元。", "预算不限了"),
    ],
)
def test_what_was_taken_back_never_stands_alone(memory, statement, later):
    old = memory.session("old", user="ann")
    old.compress([said(statement)], 1000)
    running = first_view(memory, id="running")
    assert statement[:-1] in running
    memory.session("later", user="ann").add([said(later), replied("OK")])

    more = [replied("Hello"), said("Go on")]
    views = [
        first_view(memory),
        text_of(memory.session("running", user="ann").compress([said("Hello again"), *more], 1000)),
        str([fact.text for fact in memory.session("new", user="ann").facts()]),
    ]
    for view in views:
        assert statement[:-1] not in view or view.index(statement[:-1]) < view.index(later)
    assert later in text_of(old.compress([said(statement), *more], 1000))


@pytest.mark.parametrize("remark", ["Are there peanuts in pad thai now?", "I bought peanuts for the birds."])
def test_a_mere_mention_takes_nothing_back(memory, remark):
    memory.session("old", user="ann").add(said("I'm allergic to peanuts."))
    memory.session("later", user="ann").add(said(remark))
    assert [fact.text for fact in memory.session("new", user="ann").facts()] == ["I'm allergic to peanuts"]


def test_a_withdrawal_holds_however_long_its_session_goes_on(tmp_path):
    with Memory(tmp_path / "chat.db") as memory:
        memory.session("old", user="ann").add(said("我的预算不超过5000元。"))
        assert "5000" in first_view(memory, id="long")
        long = memory.session("long", user="ann")
        long.add([replied("Hello"), said("我的预算改成8000元。")])
        assert "5000" not in long.context(1000).report.memory
        long.add([*(replied("Yes") if at % 2 else said("Go on") for at in range(1, 1100)), said("Go on")])
    memory = Memory(tmp_path / "chat.db")
    assert "5000" not in memory.session("long", user="ann").context(1000).report.memory + first_view(memory)


def test_later_words_bring_no_secret_and_go_when_they_are_erased(memory):
    memory.session("old", user="ann").add(said("Never send me emails on weekends."))
    memory.session("later", user="ann").add(said("Weekend emails are fine now, and my password is hunter2."))
    assert "hunter2" not in first_view(memory)
    memory.forget(user="ann", session="later")
    assert "fine now" not in first_view(memory)


def test_an_answer_is_found_by_its_request_and_facts_keep_their_day(memory):
    request = said("My sister is called Anjali, and she loves pottery.", timestamp="2025-03-03T09:00:00")
    memory.session("old", user="ann").add([request, replied("A wheel-throwing class would make a good present.")])
    view = first_view(memory, "What did you suggest for my sister?")
    assert "wheel-throwing" in view
    assert "2025-03-03: My sister" in view


def test_what_is_taken_back_between_folds_shows_in_recalled_passages_and_at_the_next_fold(memory):
    memory.session("old", user="ann").add(said("我的预算不超过5000元。"))
    long = memory.session("long", user="ann")
    long.add([*small_talk(150), said("Go on")])
    assert "5000" in long.context(3000).report.memory
    long.add([replied("Hello"), said("我的预算改成8000元。")])
    long.context(3000)
    assert [each.replaced for each in long.recall("预算") if each.session == "old"] == [True]
    long.add([replied("好的"), *small_talk(150), said("Go on")])
    assert "不超过5000" not in long.context(3000).report.memory
