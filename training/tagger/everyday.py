"""Everyday statements whose values are plain words, which the labelled conversations seldom mark as values."""

from collections.abc import Iterator
from functools import cache
from random import Random

from marks import Dialogue, parse

from turnfold.recognize.words import vocabulary

# (values, ways to state one, ways to replace it). X is the value, and THING one of the things.
_TOPICS = {
    "en": [
        (
            "Boston Leeds Austin Lisbon Osaka Denver Nairobi Toronto Munich Perth Seattle Chicago Dublin Madrid",
            ["[fact I live in X].", "[fact I'm based in X]", "[fact We live in X] these days."],
            [
                "[fix I moved to X] last month.",
                "[fix I live in X] now.",
                "[fix We've just moved to X].",
                "[fix I live in X].",
            ],
        ),
        (
            "Acme Initech Northwind Contoso Globex Fabrikam Umbrella Hooli",
            ["[fact I work at X].", "[fact I work for X]"],
            ["[fix I work at X] now.", "I changed jobs, [fix I'm at X] now.", "[fix I just joined X]."],
        ),
        (
            "black white red blue green grey navy small large medium leather cotton wooden steel plain striped",
            ["[want I want a X THING].", "[want Order the X THING] please", "[want I'd like the THING in X]."],
            [
                "Actually, [fix make it X].",
                "[fix I'll take the X one instead].",
                "[fix X] after all.",
                "No wait, [fix X].",
            ],
        ),
        (
            "pizza sushi ramen curry tacos pasta jazz rock tennis chess blue green autumn summer cats dogs tea coffee",
            ["[fact My <favourite> is X].", "[fact My <favorite thing> is X].", "[fact I like X best]."],
            [
                "[fix My <favourite> is X] now.",
                "Actually, [fix my <favorite> is X] these days.",
                "[fix I prefer X] now.",
            ],
        ),
        (
            "staging production main develop test backup primary east west Postgres MySQL Redis Python Go Rust",
            ["[want Deploy it to X].", "[want Run it on the X server].", "[fact Use X] for this.", "[fact We use X]."],
            ["Sorry, [fix I meant X].", "[fix Use X instead].", "No, [fix the X one].", "[fix Switch to X]."],
        ),
    ],
    "zh": [
        (
            "北京 上海 杭州 成都 深圳 南京 西安 厦门 青岛 长沙 合肥 大连",
            ["[fact 我住在X]", "[fact 我家在X]。", "[fact 我在X上班]"],
            ["[fix 我现在住在X]", "我上个月[fix 搬到X]了", "[fix 我搬到X]了。", "我已经[fix 调到X]了"],
        ),
        (
            "黑色 白色 红色 蓝色 灰色 黑 白 红 蓝 大号 小号 中号 真皮 纯棉 实木 加厚 新款 含税 不含税 国产 进口",
            ["[want 我要一件X的THING]", "[want 帮我订个X的THING]", "[fact THING要X的]", "[fact 要X的]"],
            ["[fix 还是要X的]吧", "[fix 改成X的]", "[fix 换成X]吧", "算了，[fix 要X的]", "[fix THING改成X]"],
        ),
        (
            "火锅 寿司 烤鸭 披萨 川菜 粤菜 爵士 民谣 篮球 游泳 咖啡 绿茶 猫 狗 蓝色 绿色",
            ["[fact 我最喜欢X]", "[fact 我最爱的是X]。", "[fact 我的<最爱>是X]"],
            ["[fix 我现在最喜欢X]", "[fix 我现在更喜欢X]了", "其实[fix 我最喜欢的是X]"],
        ),
        (
            "含税价 不含税价 批发价 零售价 顺丰 自提 专票 普票 月付 年付 微信 支付宝 测试环境 生产环境 高铁 飞机",
            ["[fact 按X来]", "[fact 用X]", "[fact 就X]吧", "[fact 选X]。"],
            ["[fix 改成X]", "[fix 改为X]吧", "[fix 替换为X]。", "不对，[fix 是X]", "[fix 还是用X]吧"],
        ),
    ],
}
_THINGS = {
    "en": "shirt jacket phone sofa lamp bag bike desk case rug",
    "zh": "衬衫 外套 手机 沙发 台灯 背包 书桌 窗帘 耳机 报价",
}
_TURNS = {
    "en": ["", "", "", "Actually, ", "Anyway, ", "No wait, ", "On second thought, "],
    "zh": ["", "", "", "还是", "那就", "算了，", "对了，", "换个话题，"],
}
_ASIDES = {
    "en": "what do you know about X?|let's discuss X.|tell me about X instead|any thoughts on X?|explain X.|on to X",
    "zh": "聊聊X吧|说说X吧。|讲点X的事吧|你觉得X怎么样？|给我科普一下X|X是什么|谈谈X",
}
_REPLIES = {"en": ["OK.", "Got it.", "Sure.", "Noted."], "zh": ["好的。", "收到", "OK.", "记下了。"]}


@cache
def _subjects(language: str) -> list[str]:
    return [word for word in vocabulary() if word.isascii() == (language == "en") and len(word.encode()) > 4]


def everyday(count: int, random: Random) -> Iterator[Dialogue]:
    for language, topics in _TOPICS.items():
        for number in range(count):
            values, statements, changes = random.choice(topics)
            old, new = random.sample(values.split(), 2)
            thing = random.choice(_THINGS[language].split())
            lines = (
                "U: " + random.choice(statements).replace("X", f"{{{old}}}"),
                "A: " + random.choice(_REPLIES[language]),
                "U: " + random.choice(changes).replace("X", f"{{{new}|{old}}}"),
            )
            if random.random() < 0.4:
                aside = random.choice(_ASIDES[language].split("|")).replace("X", random.choice(_subjects(language)))
                aside = random.choice(_TURNS[language]) + aside
                lines = (*lines[:2], f"U: {aside[0].upper()}{aside[1:]}", *lines[1:])
            messages = [parse(line.replace("THING", thing)) for line in lines]
            yield Dialogue(f"plain{language}", f"everyday{language}{number}", messages)
