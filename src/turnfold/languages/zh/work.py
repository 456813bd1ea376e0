"""Chinese words by which tool calls, their results and an agent's remarks are read, and those written about them."""

LABELS = {
    "ok": "成功",
    "empty": "空",
    "unanswered": "无结果",
    "exit": "退出码{}",
    "more": "另{}项",
    "read": "读取",
    "changed": "修改",
    "written": "写入",
    "removed": "删除",
    "restored": "还原",
    "by": "{tool}{verb}",
    "mentions": "提到",
    "left_out": "另有{}步未列出",
}

# Words in a tool's name, or in the argument that picks its operation.
READING = "读取 打开 查看"
WRITING = "创建 新建 保存 写入"
CHANGING = "编辑 修改 更新 替换 追加"
REMOVING = "删除 移除"
ACTING = "办理 发送 取消 提交 申请 下单 设置 添加 开具 绑定 关闭 重启"
ACTING_OR_NOUN = "支付 退款 退货 换货 预订 预约 转账 改签"
LOOKING = "查询 获取 搜索 检索 列出"
LOOKED_AT = "状态 详情 进度 记录 列表 政策"
PLANS = "待办 计划"

# The last word of a field's name.
ID_KEYS = "编号 单号 工号 账号"
NUMBER_KEYS = "号 编码 代码"
NAME_KEYS = "名 名称 标题"
STATUS_KEYS = "状态 结果"

# A field's whole name.
ERROR_KEYS = "错误 错误信息 异常"
MESSAGE_KEYS = "消息 信息 原因 提示 描述"
CODE_KEYS = "状态码 错误码 返回码"
DATA_KEYS = "数据"
TRACE_KEYS = "追踪号"
SUCCESS_KEYS = "成功"

PLAIN_SUCCESS = "(?:[^不未没\\W]{2})?成功[。！!]?"
SUCCESS = "(?<![不未没])(?<!未能)(?<!没有)成功"
_DEEDS = "取消|修改|更改|删除|提交|申请|办理|发送|支付|退款|退货|换货|预订|预约|转账|改签"
REFUSAL = f"(?:(?!已经?(?:为您)?(?:{_DEEDS})).){{0,60}}(?:无法|不能|不可|不允许|不支持)(?:{_DEEDS})"
BAD_STATUS = "失败 错误 异常 拒绝 超时"

ERROR_STEMS = ("错误", "失败", "异常", "超时", "拒绝")
"""Plain words that find the likely lines in a huge text."""
ERROR_LINE = "错误|失败|异常|超时|拒绝|报错|不存在|未找到|无权限"
NO_ERROR = "(?:无|没有|未发现|(?<![0-9])0个?)(?:错误|失败|异常)|(?:错误|失败|异常)数?[：:]? ?0(?![0-9])"
FAILURE_OPENING = (
    r"[^\s，。：:无没未]{0,8}(?:错误|失败|异常|出错|超时|被拒绝|不存在|不足)(?:[：:，,。！!（(](?! ?0\b)|$)"
    "|(?:抱歉，)?(?:无法|未能|未找到|找不到|无权|没有权限)"
)
TALLY = r"(?<![0-9])[0-9]+ ?[个项条]?(?:通过|失败)|共 ?[0-9]+ ?[个项条]"
PASSED_TEST = r"\.\.\. ?通过$"
FAILED_TALLY = "(?<![0-9])[1-9][0-9]* ?个(?:测试|用例)失败"

CONCLUSION = "因为|原因|导致|所以|说明|发现|问题在|问题是|根因|确认|已修复|通过了|必须|缺少|并没有|而不是"
PLAN = "让我|我来|我先|我将|我再|接下来|下一步|也许|稍等|我需要"
