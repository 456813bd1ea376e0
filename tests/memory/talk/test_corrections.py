import pytest
from helpers.talk import after_small_talk, chat, current, facts_of, memory_of

import turnfold


@pytest.mark.parametrize(
    ("said", "correction", "old", "new"),
    [
        ("我的预算是5000元", "预算改成8000元", "5000", "8000"),
        ("收货地址是杭州市文三路88号", "地址更新为上海市淮海路12号", "文三路", "淮海路"),
        ("报价要不含税的", "改成含税价", "不含税", "含税价"),
        ("会议定在周四", "不对，是周五", "周四", "周五"),
        ("会议定在周四", "不是周四，是周五", "周四", "周五"),
        ("我要一件黑色的衬衫", "还是要白色的吧", "黑色", "白色"),
        ("我的手机号是13800138000", "我的手机号是13900139000", "13800138000", "13900139000"),
        ("我最喜欢的颜色是蓝色", "我最喜欢的颜色是绿色", "蓝色", "绿色"),
        ("预算不超过5000元", "预算改成8000元吧", "5000", "8000"),
        ("联系人是王磊", "把联系人从王磊替换为李娜", "王磊", "李娜"),
        ("My budget is $500.", "Change the budget to $800.", "500", "800"),
        ("Book a table for two people.", "Scratch that, make it three.", "two", "three"),
        ("The meeting is on Thursday.", "No, it's Friday.", "Thursday", "Friday"),
        ("The meeting is on Thursday.", "Please move it from Thursday to Friday.", "Thursday", "Friday"),
        ("My favourite colour is blue.", "My favourite colour is green.", "blue", "green"),
        ("My favorite food is pizza.", "Actually, my favorite food is sushi now.", "pizza", "sushi"),
        ("I live in Portland and work as a nurse.", "I moved to Seattle last week.", "Portland", "Seattle"),
        ("我住在杭州", "我现在住在上海", "杭州", "上海"),
        ("I live in Boston.", "I moved to Denver last week.", "Boston", "Denver"),
        ("My email is ann@old.example.", "My email is ann@new.example.", "ann@old", "ann@new"),
        ("Deploy to the staging cluster.", "Sorry, I meant the production cluster.", "staging", "production"),
    ],
)
def test_the_newest_word_wins(said, correction, old, new):
    memory = memory_of(said, "OK.", correction)
    assert new in memory
    assert old not in memory
    facts = [fact for fact in facts_of(said, "OK.", correction) if fact.replaced_at is None]
    assert any(new in fact.value for fact in facts)
    assert not any(old in fact.value for fact in facts)


@pytest.mark.parametrize(
    ("first", "second", "values"),
    [
        ("我的电话是13800138000", "我老婆的电话是13900139000", ("13800138000", "13900139000")),
        ("我周三去北京出差", "我妈周五过生日", ("周三", "周五")),
        ("My son is 7 years old.", "My daughter is 12 years old.", ("7", "12")),
        ("I'm allergic to peanuts.", "I'm also allergic to shellfish.", ("peanuts", "shellfish")),
        ("The hotel budget is $900.", "The flight budget is $400.", ("900", "400")),
        ("My sister's birthday is May 3.", "My brother's birthday is June 9.", ("May 3", "June 9")),
    ],
)
def test_a_second_value_of_the_same_type_takes_nothing_away(first, second, values):
    memory = memory_of(first, "OK.", second)
    assert all(value in memory for value in values)


def test_the_assistant_repeating_the_old_value_does_not_bring_it_back():
    memory = memory_of(
        "Book the review for Thursday.",
        "Booked for Thursday.",
        "Change it to Friday.",
        "Done, I moved the review from Thursday to Friday.",
    )
    assert "Friday" in memory
    assert "Thursday" not in memory


def test_the_user_can_go_back_to_an_earlier_value():
    facts = facts_of("预算是5000元", "好的", "预算改成8000元", "好的", "预算还是改回5000元", "好的")
    assert [(fact.key, fact.value, fact.turn) for fact in current(facts)] == [("预算", "5000元", 3)]
    assert [fact.replaced_at for fact in facts if fact.kind == "state"] == [2, 3, None]


def test_a_replaced_favourite_is_recalled_as_replaced():
    texts = ("My favourite band is Radiohead.", "Noted.", "My favourite band is Portishead now.")
    view = turnfold.compress(after_small_talk(*texts, ask="What did I say my favourite band was before?"), budget=500)
    assert {p.replaced for p in view.report.recalled if "Radiohead" in p.text} == {True}
    assert {p.replaced for p in view.report.recalled if "Portishead" in p.text} == {False}


def test_correcting_frozen_memory_adds_a_note_and_keeps_the_prefix():
    history = after_small_talk("报价要不含税的，预算是5000元", turns=62)
    before = turnfold.compress(history, budget=2500)
    assert "5000元" in before.report.memory
    after = turnfold.compress(history + chat("", "好的。", "预算改成8000元")[1:], budget=2500)
    assert after[: len(before)] == before
    assert "【覆盖】预算：8000元" in after[-1]["content"]
    assert after[-1]["content"].endswith("预算改成8000元")


def test_corrections_can_be_switched_off():
    facts = facts_of("预算是5000元", "好的", "预算改成8000元", off={"corrections"})
    assert [fact.value for fact in current(facts)] == ["5000元", "8000元"]


def test_the_assistants_patter_takes_nothing_from_the_user():
    said = ("我想买一台冰箱", "请问您的预算是多少？", "5000吧", "好的，这个价位选择很多，大部分型号都包含送货上门。")
    assert "预算：5000" in memory_of(*said)
    assert ("预算", "8000") in [(fact.key, fact.value) for fact in current(facts_of(*said, "不对，改成8000"))]


@pytest.mark.parametrize(
    ("fact", "aside", "value"),
    [
        ("我住在上海", "那就讲个笑话吧", "上海"),
        ("我最喜欢的颜色是绿色", "还是说说足球吧", "绿色"),
        ("I live in Leeds.", "Actually, let's talk about jazz instead.", "Leeds"),
    ],
)
def test_a_change_of_subject_replaces_nothing(fact, aside, value):
    assert value in [found.value for found in current(facts_of(fact, "OK.", aside))]


@pytest.mark.parametrize(
    ("said", "later", "old", "new"),
    [
        ("Book me an appointment, it's for myself.", "Sorry, it's for my son.", "myself", "son"),
        (
            "Fill in the visa form, purpose tourism.",
            "I'm at a trade fair, so better say business.",
            "tourism",
            "business",
        ),
    ],
)
def test_an_unclear_correction_is_never_shown_before_what_it_corrects(said, later, old, new):
    memory = memory_of(said, "OK.", later)
    assert memory.find(old) < memory.find(new)


@pytest.mark.parametrize("said", ["帮我订不靠窗的座位。", "帮我订票，不靠窗。"])
def test_a_value_replaces_its_own_negation(said):
    memory = memory_of(said, "好的。", "改成靠窗。")
    assert "靠窗" in memory
    assert "不" not in memory.partition("\n")[2].partition("随便")[0]


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (("The meeting is on Tuesday.", "OK.", "Don't move it to Thursday."), ["Tuesday"]),
        (("My flight is on March 3.", "OK.", "If it gets cancelled, change it to March 5."), ["March 3", "If it gets"]),
        (("会议定在周二下午3点。", "好的。", "不要改到周四，周四我没空。"), ["周二"]),
        (("会议定在周二下午3点。", "好的。", "如果下雨就改到周五。"), ["周二", "如果下雨"]),
        (
            ("The meeting is on Tuesday.", "Noted.", "Move it to Thursday.", "Sorry, Thursday is not available."),
            ["Tuesday"],
        ),
        (("我叫张伟。", "好的。", "我叫了外卖。"), ["张伟"]),
        (("I live in Boston.", "OK.", "If I moved to Denver, would it be cheaper?"), ["Boston"]),
        (("Move £200 to the holiday pot.", "Done.", "And £50 to car repairs."), ["£200", "£50"]),
        (
            (
                "I'm allergic to peanuts.",
                "OK.",
                "My wife is allergic to shellfish.",
                "OK.",
                "Sorry, not peanuts, cashews.",
            ),
            ["allergic to shellfish", "cashews"],
        ),
    ],
)
def test_a_change_that_did_not_happen_takes_nothing_away(texts, values):
    memory = memory_of(*texts, budget=500, turns=25)
    assert [value for value in values if value not in memory] == []
