"""Made-up Chinese values for the CrossWOZ sentences, whose own values are masked."""

from functools import cache
from random import Random

import rjieba

from turnfold.recognize.words import vocabulary

_ENDINGS = {
    "景点": "公园 博物馆 寺 风景区 故居 广场 大街 美术馆 古镇 乐园 湖 山 遗址 剧院 大学 胡同 度假村 纪念馆 塔 宫",
    "餐馆": "餐厅 火锅 小馆 烤鸭店 酒楼 面馆 私房菜 咖啡 烧烤 食府 饭庄 小吃店 料理 茶餐厅 记",
    "酒店": "酒店 大酒店 宾馆 饭店 商务酒店 公寓 客栈 国际酒店 快捷酒店 精品酒店 大厦 民宿",
}
_CITIES = "北京 上海 杭州 成都 广州 西安 南京 苏州 武汉 青岛"
_COOKING = "红烧 清蒸 香辣 烤 炸 干锅 麻辣 糖醋 凉拌 手撕 酱 蒜蓉 芝士 铁板 秘制 酸菜 水煮 抹茶 芒果"
_FOODS = "排骨 鲈鱼 牛肉 豆腐 鸡翅 茄子 羊排 大虾 鸭 肥肠 土豆丝 蛋糕 面 饭 汤 饼 包子 沙拉 丸子 卷"
_SERVICES = "叫醒服务 免费停车 健身房 无烟房 行李寄存 早餐 室内泳池 接送机 洗衣服务 会议室 wifi 吹风机 暖气 中餐厅"


@cache
def _words(tags: tuple[str, ...]) -> list[str]:
    return [word for word in vocabulary() if not word.isascii() and rjieba.tag(word)[0][1] in tags]


def filler(domain: str, slot: str, answer: str | None, by_user: bool, random: Random) -> str:
    def pick(words: str) -> str:
        return random.choice(words.split())

    def number(low: int, high: int) -> int:
        return random.randint(low, high)

    def proper() -> str:
        pools = [("ns", "nr", "nz"), ("n", "a"), ("ns", "nr", "nz", "n", "a", "v")]
        return "".join(random.choice(_words(random.choice(pools))) for _ in range(number(1, 2)))

    def bracketed(text: str) -> str:
        return pick("({}) ({}) （{}）").format(text)

    def name(kind: str) -> str:
        branch = bracketed(proper() + pick("店 店 路店 总店 广场店 地铁站店")) * (kind != "景点" and number(0, 1))
        ending = pick(_ENDINGS[kind]) if number(0, 4) else proper()
        return pick(_CITIES) * (not number(0, 3)) + proper() + proper() * (not number(0, 4)) + ending + branch

    def amount() -> str:
        low = 10 * number(1, 90)
        ranged = pick(f"{low}-{low + 50 * number(1, 4)}元 {low}-{low + 100}元 {low}元以上 {low}元以下")
        return ranged if by_user else f"{number(5, 1500)}元"

    def address() -> str:
        area = pick(_CITIES) + pick("市 市 市") * number(0, 1) + proper()[:2] + "区" if number(0, 3) else ""
        inside = f"{proper()}{pick('大厦 中心 广场 商城')}{number(1, 9)}{pick('层 楼 号楼')}" if number(0, 1) else ""
        near = bracketed(pick("近 靠近") + proper()) if not number(0, 4) else ""
        corner = f"与{proper()}路交叉口{pick('东 西 南 北')}{number(1, 9)}00米" if not number(0, 7) else ""
        return f"{area}{proper()}{pick('路 街 大街 东路 胡同 大道')}{corner or f'{number(1, 300)}号'}{inside}{near}"

    makers = {
        "推荐菜": lambda: (pick(_COOKING) if number(0, 3) else proper()[:2]) + pick(_FOODS),
        "评分": lambda: pick("4 4.5 5 3.5 4.2 4.8 4.6") + "分" + "以上" * (by_user and number(0, 3) > 0),
        "游玩时间": lambda: pick("1小时 2小时 半天 1-2小时 2小时-3小时 0.5天-1天 3小时").replace(
            "-", random.choice(["-", " - ", "~"])
        ),
        "酒店设施": lambda: pick(_SERVICES),
        "酒店类型": lambda: pick("经济 舒适 高档 豪华 商务 度假") + "型",
        "电话": lambda: pick(f"0{number(10, 29)}-{number(10**7, 10**8 - 1)} 1{number(3 * 10**9, 9 * 10**9)}"),
        "地址": address,
        "营业时间": lambda: f"{pick('周一至周日 每天 周二至周六')} {number(6, 11)}:00-{number(18, 23)}:30",
        "车型": lambda: pick("黑色 白色 银色") + proper()[:2],
        "车牌": lambda: f"{pick('京 沪 粤 浙')}{pick('A B C')}{number(10000, 99999)}",
    }
    if slot in makers:
        return makers[slot]()
    if slot in ("人均消费", "价格", "门票"):
        return "免费" if answer else amount()
    if slot.endswith("地铁站"):
        return f"{proper()}地铁站{pick('A口 B口 C2口 东北口')}"
    kind = domain if slot == "名称" else slot[-2:]
    return name(kind if kind in _ENDINGS else random.choice(list(_ENDINGS)))
