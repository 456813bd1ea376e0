"""Chinese words for the intent classifier's rules, and the column names of a labelled file."""

# What follows one of these is something that the speaker does not want.
REFUSALS = (
    "不要",
    "不用",
    "不想",
    "不需要",
    "不必",
    "不打算",
    "不是要",
    "不是想",
    "没想",
    "没说要",
    "无需",
    "先不",
    "请勿",
    "别",
)
# A bare 不 refuses in 我不退货 and 地址不改了, but complains in 怎么还不退款 and 屏幕不亮了.
_REQUEST = "(?:取消|预约|[退换改买订定开办寄付续删查约转租借去])"
REFUSAL_PATTERN = rf"(?:(?<!\w)|(?<=我))不(?={_REQUEST})|不(?={_REQUEST}\w{{0,3}}了)"
# Words that hold a refusal's characters and refuse nothing.
LOOKALIKES = (
    "要不要", "用不用", "想不想", "需不需要", "是不是", "不要紧", "没想到", "不用谢", "别忘",
    "别的", "别人", "别处", "别墅", "别名", "特别", "区别", "识别",
    "级别", "性别", "类别", "分别", "告别", "差别", "个别", "辨别", "鉴别", "离别", "送别", "吻别",
)  # fmt: skip
# Between a refusal and the thing refused.
FILLERS = ("再", "给我", "帮我", "替我", "你们", "你", "去", "这个", "那个", "我的")
CLAUSE_OPENERS = ("但是", "而是", "只要", "只想", "我要", "我想", "改成", "因为")

PAST = ("昨天", "昨晚", "前天", "上次", "上周", "上个月", "去年", "之前", "以前", "刚才", "已经")
FUTURE = ("明天", "明晚", "后天", "下次", "下周", "下个月", "明年", "以后", "待会", "稍后", "即将")
REFERENCES = ("它", "这个", "那个", "这些", "那些", "这件", "那件", "这单", "那单", "这笔", "那笔", "这张", "那张")

TEXT_COLUMNS = ("文本", "句子", "语句", "问题", "问法", "内容", "语料", "消息")
LABEL_COLUMNS = ("标签", "意图", "类别", "分类")
