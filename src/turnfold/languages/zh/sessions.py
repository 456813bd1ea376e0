"""Chinese words by which a user goes back on what they said in an earlier session."""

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
