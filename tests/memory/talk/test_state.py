import json
import re
from pathlib import Path
from random import Random

import pytest
from helpers.talk import after_small_talk, chat, current, facts_of, memory_of

import turnfold
from turnfold.formats import CHAT
from turnfold.formats.decode import Codec
from turnfold.pipeline.conversation import Conversation

SUPPORT = (
    "我叫王磊，想退昨天的订单，订单号是JD20240801123456",
    "好的，已为您提交退款，退款单号是RF881203。",
    "再帮我换一台白色的手机",
    "请问您的预算是多少？",
    "5000吧",
    "好的。",
    "算了，手机不换了",
)


def test_a_short_answer_is_bound_to_its_question():
    assert ("预算", "5000") in [(fact.key, fact.value) for fact in facts_of(*SUPPORT)]
    assert re.search("预算：5000", memory_of(*SUPPORT))


def test_intents_keep_their_object_and_time_and_say_how_they_ended():
    intents = {fact.value: fact.status for fact in current(facts_of(*SUPPORT), "intent")}
    assert [status for text, status in intents.items() if "退昨天的订单" in text] == ["done"]
    assert [status for text, status in intents.items() if "手机" in text] == ["withdrawn"]


def test_an_unfinished_task_is_a_record_and_the_new_request_comes_last_unaltered():
    ask = "Now translate 'good morning' into French."
    view = turnfold.compress(after_small_talk("Please cancel yesterday's order.", ask=ask), budget=400)
    assert view[-1] == {"role": "user", "content": ask}
    assert re.search(r"\[Intent\] .*cancel yesterday's order \(open\)", view.report.memory)


def test_only_an_accepted_offer_becomes_state():
    offer = ("I need a dentist appointment.", "I can offer Tuesday at 3 pm. Shall I book it?")
    assert "Tuesday" in [fact.value for fact in current(facts_of(*offer, "Yes please."))]
    assert "Tuesday" not in [fact.value for fact in current(facts_of(*offer, "No, that doesn't work."))]


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("I have refunded the order.", "done"),
        ("Sorry, the refund failed.", "failed"),
        ("I will refund the order tomorrow.", "promised"),
        ("已为您办理退款。", "done"),
        ("抱歉，退款失败了。", "failed"),
        ("我们会在明天为您退款。", "promised"),
    ],
)
def test_a_failure_and_a_promise_are_not_recorded_as_done(reply, status):
    assert [fact.status for fact in current(facts_of("Refund my order.", reply), "action")] == [status]


def test_a_complaint_is_kept_in_the_users_own_words():
    assert "等了整整两个星期都没人理我" in memory_of("我真的太失望了，等了整整两个星期都没人理我！")


def test_users_add_their_own_types():
    facts = facts_of("it is about zq/77 I think", types={"bay": r"zq/\d+"})
    assert ("bay", "zq/77") in [(fact.key, fact.value) for fact in facts]


def test_the_audit_style_gives_each_item_its_origin():
    history = after_small_talk("我的预算是5000元", "已为您提交申请。")
    history[0]["timestamp"] = history[1]["timestamp"] = "2025-03-01T09:30:00"
    lines = turnfold.compress(history, budget=400, policy=turnfold.Policy(style="audit")).report.memory.splitlines()
    assert "【状态】预算：5000元 | 2025-03-01 | 用户" in lines
    assert any(re.fullmatch("【动作】.*提交申请 → 已完成 \\| 2025-03-01", line) for line in lines)


def test_a_heartbeat_leaves_nothing_in_memory():
    beat = ("Heartbeat: check the queue and reply HEARTBEAT_OK if nothing needs attention.", "HEARTBEAT_OK")
    memory = turnfold.compress(
        chat("My name is Dana Whitlock.", "Hello.", *beat * 40, beat[0]), budget=400
    ).report.memory
    assert "Dana Whitlock" in memory
    assert "queue" not in memory
    assert "HEARTBEAT" not in memory


def test_a_view_fed_back_keeps_its_facts_and_takes_corrections():
    view = turnfold.compress(after_small_talk("别打电话，只发短信。我的预算是5000元"), budget=400)
    for text in ("预算改成8000元", "嗯", "嗯嗯"):
        view = turnfold.compress(
            [*view, {"role": "assistant", "content": "好的。"}, *after_small_talk(text, "好")], budget=400
        )
    assert view.report.memory.count("[记录结束]") == 1
    assert "别打电话，只发短信" in view.report.memory
    assert "8000元" in view.report.memory
    assert "5000" not in view.report.memory


def test_a_reference_brings_its_referent_into_a_crowded_view():
    crowd = [text for n in range(30) for text in (f"My locker code for gym {n} is K{n}77{n}X.", "OK.")]
    history = chat(
        *crowd, "What does the desk cost?", "The price is $412.", "Thanks.", "Welcome.", "Is that price final?"
    )
    assert "$412" in str(list(turnfold.compress(history, budget=110)))


@pytest.mark.parametrize("seed", range(5))
def test_the_ledger_depends_on_its_messages_alone(seed):
    random, codec = Random(seed), Codec(CHAT, turnfold.Policy())
    raws = chat(*random.choices([*SUPPORT, "预算改成8000元", "不对，是周五", "Never call me.", "Yes please."], k=40))
    at_once, by_detours = Conversation(codec), Conversation(codec)
    at_once.extend(codec.decode(raw, 0) for raw in raws)
    for length, raw in enumerate(raws):
        by_detours.extend(codec.decode(other, 0) for other in random.sample(raws, 2))
        by_detours.facts()
        by_detours.truncate(length)
        by_detours.extend([codec.decode(raw, 0)])
    assert by_detours.facts() == at_once.facts() != []


def test_every_value_stands_in_the_message_that_it_names():
    for fact in current(facts_of(*SUPPORT)):
        assert fact.value in SUPPORT[fact.message]


@pytest.mark.parametrize("ask", ["我还需要做什么吗", "书架什么时候送到来着？"])
def test_a_question_in_a_short_chat_leaves_most_of_the_room_to_memory(ask):
    history = json.loads((Path(__file__).parents[3] / "examples/support-zh.json").read_text(encoding="utf-8"))
    memory = turnfold.compress([*history[:-1], {"role": "user", "content": ask}], budget=600).report.memory
    assert "TB20250916905527" in memory
    assert "只发短信" in memory


def test_what_a_user_has_to_repeat_is_no_heartbeat():
    assert "JD20240801123456" in memory_of(*("My order number is JD20240801123456.", "Sorry?") * 5)


def test_messages_that_open_with_one_long_template_are_no_heartbeat():
    template = "<context>" + "Opening hours and terms. " * 30 + "</context> "
    said = ("My name is Dana Whitlock.", "I need a plumber.", "It is the kitchen sink.", "Come on Friday.", "Thanks.")
    assert "Friday" in memory_of(*(text for line in said for text in (template + line, "OK.")))


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [("我叫王磊", "姓名", "王磊"), ("My dentist appointment is on March 20.", "dentist", "March 20")],
)
def test_what_users_say_of_themselves_is_personal_state(text, key, value):
    assert [fact.personal for fact in current(facts_of(text)) if key in fact.key and fact.value == value] == [True]


def test_a_request_that_tools_have_worked_on_is_not_called_open():
    request = json.loads((Path(__file__).parents[3] / "examples/agent-en.json").read_text(encoding="utf-8"))
    memory = turnfold.compress(request["messages"], budget=2000).report.memory
    assert "regression test" in memory
    assert "(open)" not in memory


@pytest.mark.parametrize("budget", range(70, 200, 10))
def test_a_question_of_yes_or_no_is_not_cut_into_a_refusal(budget):
    assert "不能" not in memory_of("对了，你能不能给次卧装个空调", budget=budget).replace("能不能", "")


@pytest.mark.parametrize(
    ("offer", "reply", "label"),
    [
        ("您可以选择七天无理由退货，或者免费换新。您看呢？", "好的", "商定"),
        ("I can give you a refund, or send a replacement. What would you like?", "Yes please.", "agreed"),
    ],
)
def test_a_yes_to_two_alternatives_agrees_to_neither(offer, reply, label):
    assert label not in memory_of("空调坏了" if label == "商定" else "My heater is broken.", offer, reply)


def test_a_request_that_was_carried_out_is_not_open_because_of_a_promise():
    memory = memory_of("Please put our PO number on the invoices.", "I have added it. It will show from next month.")
    assert "PO number" in memory
    assert "(open)" not in memory


def test_a_clause_that_goes_on_about_the_user_is_personal_too():
    personal = [fact.text for fact in facts_of("I'm Priya, a nurse in Manchester.") if fact.personal]
    assert any("Manchester" in text for text in personal)


@pytest.mark.parametrize(
    "texts",
    [
        (
            "Please refund order 88812345.",
            "Your refund has not been issued yet.",
            "Please also update my address to 5 Elm St.",
            "I have updated your address.",
        ),
        ("帮我退款。", "退款还没有到账。"),
    ],
)
def test_a_request_that_still_waits_has_not_ended(texts):
    assert current(facts_of(*texts), "intent")[0].status in ("open", "answered")


def test_a_yes_that_holds_back_agrees_to_nothing():
    offer = ("I need a hotel.", "Would you like me to book the Hilton for $200?")
    assert "agreed" not in memory_of(*offer, "Yes, but don't book it yet.")


@pytest.mark.parametrize(
    ("text", "words"),
    [("If it rains, move the party to Friday.", "If it rains"), ("I used to work at Google.", "used to")],
)
def test_the_audit_style_keeps_conditions_and_the_past(text, words):
    assert words in memory_of(text, style="audit")


def test_an_open_request_outlasts_small_talk():
    said = ("我还想买一台白色的冰箱", "请问您的预算是多少？", "8000吧", "好的。")
    assert "冰箱（待办）" in memory_of(*said, budget=70)


@pytest.mark.parametrize("budget", range(70, 130, 6))
def test_a_name_from_a_list_is_not_shown_without_what_the_list_is_of(budget):
    said = (
        "帮我找家酒店",
        "推荐云栖酒店。",
        "周边有什么景点？",
        "周边景点有西湖, 灵隐寺。",
        "酒店电话是多少？",
        "电话是0571-88881234。",
    )
    memory = memory_of(*said, budget=budget)
    assert "云栖酒店" in memory
    assert "周边" in memory or not re.search("西湖|灵隐寺", memory)


def test_asking_about_an_offer_does_not_agree_to_it():
    history = json.loads((Path(__file__).parents[3] / "examples/support-zh.json").read_text(encoding="utf-8"))
    memory = turnfold.compress(history, budget=1300).report.memory
    assert "橡木" in memory
    assert "商定松木" not in memory
