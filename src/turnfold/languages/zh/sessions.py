"""Chinese words by which a user goes back on what they said in an earlier session."""

TURNING = (
    "不再|不限|作废|改主意|其实|离职|辞职|退休|毕业|去世|分手|离婚|卖掉|卖了|戒了|搬|换了|改回|换回|还是用|(?:以后|今后)还是"
    "|(?:可以|能|不用|不必|不需要|没关系|无所谓|开始)[^，。！？]{0,12}了|(?:现在|已经)(?:也|都|又)?(?:可以|能|不|没)"
    "|(?:限制|规则|要求|规矩|上限)[^，。！？]{0,4}(?:取消|去掉|放开|算了)|(?:取消|去掉|放开)[^，。！？]{0,10}(?:限制|规则|上限)"
)
ONE_AT_A_TIME = {
    "home": "住在|搬[到去家]|定居",
    "employer": "在[^，。！？]{1,12}(?:工作|上班)|跳槽|换了?工作|入职|离职|辞职",
    "name": "我叫|叫我|改名",
    "language": "用(?:中文|英文|英语|日语)",
    "diet": "素食|吃素|吃肉",
    "budget": "预算|最多花",
}
"""Subjects on which a later remark may overturn an earlier one with no word in common."""
LATER = "{statement}（后来又说：{words}）"
ELSEWHERE = "第{turn}轮之后，用户在另一次对话中说：{words}"
