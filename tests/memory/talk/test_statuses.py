"""A status is the only thing that memory adds to the speakers' words, so a wrong one is an invention."""

import pytest
from helpers.talk import current, facts_of, memory_of


@pytest.mark.parametrize(
    ("want", "report"),
    [
        ("我想给猫做绝育", "已为您预约周六上午的绝育手术。"),
        ("我要退课", "您的退课要求已记录。"),
        ("帮我把限额提到十万", "限额已恢复至两万。"),
        ("帮我找个开锁的师傅", "已取消。"),
        ("I want a credit for this week.", "I've added a note about the credit to your account."),
        ("I need the boiler repaired.", "I've booked the boiler engineer for Monday."),
        ("Please refund my order.", "I've updated your phone number."),
    ],
)
def test_another_act_does_not_finish_a_request(want, report):
    assert [fact.status for fact in current(facts_of(want, report), "intent")] in (["answered"], ["open"])


@pytest.mark.parametrize(
    ("want", "report"),
    [
        ("先把境外支付关了", "境外支付已关闭。"),
        ("帮我预约周六的体检", "已为您预约，编号TJ20931。"),
        ("Please cancel my daughter's appointment.", "Her appointment is cancelled."),
        ("Book a table for two on Friday.", "Your reservation has been made."),
    ],
)
def test_the_act_that_was_asked_for_finishes_it(want, report):
    assert [fact.status for fact in current(facts_of(want, report), "intent")] == ["done"]


@pytest.mark.parametrize(
    ("offer", "answer"),
    [
        ("建议您术前禁食8小时。", "好，继续。"),
        ("建议您换成500M套餐，月费129元。", "好的"),
        ("可以换成500M套餐，月费129元，要办理吗？", "我再考虑下"),
        ("要加199元的五年延保吗？", "延保有必要吗"),
        ("师傅明天上午10点可以上门，可以吗？", "可以，下午3点来吧"),
        ("I'd suggest the Gigabit plan for $99.", "Okay, go on."),
        ("Would you like to upgrade to our Gigabit plan for $99?", "are you serious"),
        ("Shall I send the application to Marlow Lettings now?", "After we've seen it."),
        ("Would you like to add damage cover for $179?", "Let me ask my husband about that one."),
        ("I can offer Hotel Alfama at €140. I can also offer Baixa Grand at €180.", "The first is out."),
    ],
)
def test_what_is_no_plain_yes_agrees_to_nothing(offer, answer):
    memory = memory_of("你好" if not offer.isascii() and "€" not in offer else "Hello", offer, answer)
    assert "agreed" not in memory
    assert "商定" not in memory


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        (("I need a plumber.", "I can send Marek on Tuesday at 9 am. Shall I book it?", "Yes please."), "agreed"),
        (("宽带太慢了，想换个套餐", "可以换成500M套餐，月费129元，要办理吗？", "行，办吧"), "商定"),
    ],
)
def test_a_plain_yes_agrees(said, shown):
    assert shown in memory_of(*said)


def test_a_bare_withdrawal_is_about_the_last_thing_raised():
    facts = facts_of("我想减肥", "好的，您有什么忌口吗？", "减肥针我能打吗？", "哺乳期不能用。", "那算了")
    assert "withdrawn" not in [fact.status for fact in facts]


def test_a_request_that_was_seen_to_is_not_called_open():
    facts = facts_of("帮我退掉昨天的订单", "已为您提交退款申请，单号是RF881203。")
    assert [fact.status for fact in current(facts, "intent")] == ["answered"]


def test_turning_down_an_extra_does_not_withdraw_the_request():
    said = ("帮我订下周三到成都的机票", "您几位？", "两位", "需要加购每人40元的航意险吗？", "不用了")
    assert "withdrawn" not in [fact.status for fact in facts_of(*said)]
