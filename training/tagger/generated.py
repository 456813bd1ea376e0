"""Plain statements and corrections, put together from the attributes and values of the labelled conversations.

People who write examples avoid the obvious, so the plainest wordings would otherwise be the rarest.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from marks import Dialogue, Marked, parse

# SUBJECT is an owner with an attribute; OLD and NEW are values.
_FORMS = {
    "en": {
        "owners": ["my ", "the ", "our ", "My ", "The ", ""],
        "others": ["sister", "brother", "wife", "boss", "son", "daughter", "colleague", "mother", "client", "friend"],
        "other": "my {}'s ",
        "states": [
            "[fact SUBJECT is {OLD}].",
            "[fact SUBJECT is {OLD}]",
            "By the way, [fact SUBJECT is {OLD}].",
            "Please remember that [fact SUBJECT is {OLD}].",
            "[fact SUBJECT: {OLD}]",
            "[fact Use {OLD} for SUBJECT].",
            "[fact Set SUBJECT to {OLD}].",
        ],
        "changes": [
            "[fix Change SUBJECT to {NEW}].",
            "Please [fix update SUBJECT to {NEW}].",
            "Can you [fix change SUBJECT from WAS to {NEW}]?",
            "Actually, [fix SUBJECT is {NEW}].",
            "[fix SUBJECT is now {NEW}].",
            "[fix SUBJECT is {NEW}].",
            "Scratch that, [fix make it {NEW}].",
            "No, [fix it's {NEW}].",
            "Sorry, [fix I meant {NEW}].",
            "Not WAS, [fix {NEW}].",
            "[fix It's {NEW}], not WAS.",
            "[fix Replace WAS with {NEW}].",
            "On second thought, [fix go with {NEW} instead].",
            "Correction: [fix {NEW}].",
        ],
        "asks": ["[ask What is SUBJECT]?", "Could you [ask tell me SUBJECT]?"],
        "answers": ["[fact {OLD}]", "[fact {OLD}], I think.", "It's [fact {OLD}]."],
        "replies": ["OK.", "Got it.", "Noted, thanks.", "Understood. Anything else?", "Sure, [fact SUBJECT is {OLD}]."],
    },
    "zh": {
        "owners": ["我的", "", "", "我们的"],
        "others": ["老婆", "老公", "妈妈", "同事", "儿子", "女儿", "老板", "朋友", "表弟", "客户", "下属"],
        "other": "我{}的",
        "states": [
            "[fact SUBJECT是{OLD}]",
            "[fact SUBJECT是{OLD}]。",
            "对了，[fact SUBJECT是{OLD}]",
            "记一下，[fact SUBJECT为{OLD}]。",
            "[fact SUBJECT：{OLD}]",
            "[fact SUBJECT{OLD}]",
            "[fact SUBJECT要{OLD}]",
        ],
        "changes": [
            "[fix SUBJECT改成{NEW}]",
            "请[fix 把SUBJECT更新为{NEW}]。",
            "[fix 把SUBJECT从WAS替换为{NEW}]",
            "[fix 改成{NEW}]",
            "[fix 换成{NEW}]吧",
            "不对，[fix 是{NEW}]",
            "不是WAS，[fix 是{NEW}]",
            "[fix 还是{NEW}]吧",
            "[fix 还是要{NEW}的]吧",
            "说错了，[fix SUBJECT应该是{NEW}]",
            "[fix SUBJECT是{NEW}]",
            "[fix SUBJECT现在是{NEW}]了",
            "SUBJECT写错了，[fix 是{NEW}]，不是WAS",
        ],
        "asks": ["请问[ask SUBJECT是什么]？", "麻烦[ask 提供一下SUBJECT]。"],
        "answers": ["[fact {OLD}]", "[fact {OLD}]吧", "是[fact {OLD}]。"],
        "replies": ["好的。", "收到", "好的，记下了。", "明白，还有别的吗？", "OK.", "好的，[fact SUBJECT是{OLD}]。"],
    },
}


def plain(dialogues: Sequence[Dialogue], count: int, random: Random) -> Iterator[Dialogue]:
    for language in _FORMS:
        pairs = _pairs([dialogue for dialogue in dialogues if dialogue.source.startswith(language)], random)
        for number in range(count):
            lines = _script(_FORMS[language], random.choice(pairs), random.choice(pairs), random)
            messages = [parse(f"{'UA'[at % 2]}: {line}") for at, line in enumerate(lines)]
            yield Dialogue(f"plain{language}", f"{language}{number}", messages)


def alone(dialogues: Sequence[Dialogue]) -> Iterator[Dialogue]:
    """Each of the users' rules, requests and withdrawals as a message of its own."""
    for dialogue in dialogues:
        for message in (message for message in dialogue.messages if message.by_user and len(message.marks) > 1):
            for start, end, kind in message.marks:
                if kind in ("rule", "want", "drop") and end - start > (15 if message.text.isascii() else 5):
                    values, attributes = (
                        [(left - start, right - start) for left, right in spans if start <= left < end]
                        for spans in (message.values, message.attributes)
                    )
                    single = Marked(True, message.text[start:end], [(0, end - start, kind)], values, attributes)
                    yield Dialogue("plainmarks", dialogue.name, [single])


def _pairs(dialogues: Sequence[Dialogue], random: Random) -> list[tuple[str, str, str]]:
    """An attribute with two of its values. Labelled corrections give pairs of plain words too."""
    values: dict[str, set[str]] = defaultdict(set)
    pairs = []
    for message in (message for dialogue in dialogues for message in dialogue.messages):
        for start, end, _ in message.marks:
            names = [message.text[left:right] for left, right in message.attributes if start <= left < end]
            own = [message.text[left:right] for left, right in message.values if start <= left < end]
            if len(names) == len(own) == 1:
                values[names[0].lower()].add(own[0])
                pairs += [(names[0].lower(), old, new) for new, old in message.replaces if new == own[0]] * 2
    for name, seen in values.items():
        if len(seen) > 1:
            pairs += [(name, *random.sample(sorted(seen), 2)) for _ in range(min(len(seen) - 1, 4))]
    return pairs


def _script(forms: dict, pair: tuple[str, str, str], bystander: tuple[str, str, str], random: Random) -> list[str]:
    name, old, new = pair
    owner = random.choice(forms["owners"])

    def line(kind: str, subject: str, value: str) -> str:
        form = random.choice(forms[kind]).replace("SUBJECT", subject).replace("OLD", value)
        return form.replace("WAS", old).replace("NEW", f"{new}|{old}")

    subject = f"{owner}<{name}>"
    lines = [line("states", subject, old), line("replies", subject, old)]
    if random.random() < 0.2:
        lines = [forms["replies"][0], line("asks", f"<{name}>", old), line("answers", subject, old), lines[1]]
    if random.random() < 0.3 and bystander[0] != name:
        lines[:0] = [line("states", f"{owner}<{bystander[0]}>", bystander[1]), forms["replies"][0]]
    if random.random() < 0.3:
        other = forms["other"].format(random.choice(forms["others"]))
        return [*lines, line("states", f"{other}<{name}>", new)]
    return [*lines, line("changes", subject, old)]
