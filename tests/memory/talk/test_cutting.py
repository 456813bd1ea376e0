"""However little room there is, what memory does say must not mislead."""

import pytest
from helpers.talk import memory_of

BUDGETS = range(70, 200, 6)


@pytest.mark.parametrize(
    ("said", "part", "whole"),
    [
        (
            ("推荐一部电影", "推荐您看《那些年，我们一起追的女孩》，评分8.1。"),
            "追的女孩",
            "《那些年，我们一起追的女孩》",
        ),
        (("明天天气怎么样？", "明天最高温度14摄氏度，最低温度8摄氏度。"), "14摄氏度", "最高温度"),
        (("帮我排个练习计划，她周二周四有舞蹈课不练",), "周二", "不练"),
        (("装修硬装预算15万，家电另外留了4万",), "4万", "家电"),
        (("Who saw her last?", "Dr. Patel put her on losartan 50 mg."), "Patel", "Dr. Patel"),
        (("What would the repair cost?", "A new cabin filter would be $45, if you want it."), "$45", "filter"),
        (("孩子发烧39度，能用酒精擦身吗？", "不可以。"), "酒精", "不可以"),
        (
            ("My dog is vomiting.", "Could he have eaten chocolate or grapes?", "No chocolate."),
            "chocolate",
            "No chocolate",
        ),
    ],
)
def test_a_part_never_stands_without_what_it_needs(said, part, whole):
    memories = [memory_of(*said, budget=budget) for budget in BUDGETS]
    assert [memory for memory in memories if part in memory and whole not in memory] == []
    assert any(whole in memory for memory in memories)


def test_a_list_cut_down_to_one_name_does_not_open_with_and():
    said = ("帮我找一家烤鸭店", "推荐四季民福和大董烤鸭店。", "大董烤鸭店的电话是多少？", "电话是010-85221234。")
    assert not any("建议和" in memory_of(*said, budget=budget) for budget in BUDGETS)


def test_two_replies_do_not_run_together():
    memory = memory_of("帮我找一家酒店", "推荐您住云栖别院。", "嗯", "您的订单号是JD20240801123456。")
    assert "→" in memory[memory.index("云栖别院") : memory.index("JD20240801123456")]


def test_the_head_of_a_table_is_not_remembered():
    table = "| Model | Drum | Price |\n|---|---|---|\n| WX-9100 | 9 kg | $549 |"
    memory = memory_of("I need a washing machine.", table)
    assert "WX-9100" in memory
    assert "---" not in memory
    assert "Drum" not in memory


@pytest.mark.parametrize(
    ("said", "both"),
    [
        (
            ("帮我找一个人均消费100-150元的餐馆", "推荐同和居饭店。", "酒店附近哪家餐馆的人均消费是1000元以上？"),
            ("100-150元", "1000元"),
        ),
        (("I need a one way flight to Seattle.", "Sure.", "I need a flight from Vancouver."), ("Seattle", "Vancouver")),
    ],
)
def test_a_later_requirement_is_not_put_into_an_earlier_request(said, both):
    memory = memory_of(*said)
    assert [value for value in both if value not in memory] == []


def test_small_talk_that_keeps_coming_is_shown_once_at_most():
    assert memory_of("预算15万").count("随便聊聊云吧") <= 1


def test_a_counter_offer_is_not_put_into_the_users_question():
    assert "能给30天" not in memory_of("账期能给60天吗", "抱歉，新客户最多30天账期。", "行，那就30天")


def test_a_rule_that_leans_on_its_sentence_keeps_it():
    assert "周三晚上" in memory_of("周三晚上要加班，别给我排", budget=90).split("\n")[1]
