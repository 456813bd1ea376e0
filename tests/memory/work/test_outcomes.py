import pytest

TRACEBACK = "Traceback (most recent call last):\n  File \"job.py\", line 3, in <module>\nKeyError: 'region'"

FAILURES = [
    ("bash", {"command": "make"}, "make: *** No rule to make target\nExit code: 2", "No rule"),
    ("bash", {"command": "python job.py"}, f"<returncode>1</returncode>\n<output>\n{TRACEBACK}\n</output>", "KeyError"),
    (
        "bash",
        {"command": "pytest | tail -1"},
        {"output": "2 failed, 7 passed", "metadata": {"exit_code": 0}},
        "2 failed",
    ),
    ("bash", {"command": "cat gone.txt"}, "cat: gone.txt: No such file or directory", "No such file"),
    ("exec", {"cmd": "npm ci"}, {"stdout": "", "stderr": "npm ERR! code E401", "exit_code": 1}, "E401"),
    ("python", {"code": "main()"}, f"starting\n{TRACEBACK}", "KeyError: 'region'"),
    ("charge", {"amount": 5}, {"error": {"type": "card_error", "message": "Card expired"}}, "Card expired"),
    ("charge", {"amount": 5}, {"success": False, "message": "Limit reached"}, "Limit reached"),
    ("charge", {"amount": 5}, "{'ok': False, 'reason': 'No funds'}", "No funds"),
    ("charge", {"amount": 5}, {"charge_id": "ch_1", "status": "declined"}, "declined"),
    ("fetch", {"page": "a"}, {"status": 404, "detail": "Unknown page"}, "Unknown page"),
    ("notes", {}, {"content": [{"type": "text", "text": "Quota used up"}], "isError": True}, "Quota used up"),
    ("edit", {"path": "a.py"}, "<tool_use_error>File has not been read yet</tool_use_error>", "not been read"),
    ("click", {"ref": "e4"}, "TimeoutError: waited 5000ms", "TimeoutError"),
    ("sql", {"query": "select x"}, "(sqlite3.OperationalError) no such column: x", "no such column"),
    ("pay", {}, "Payment failed: the bank said no", "the bank said no"),
    ("退款", {"订单号": "A1"}, {"code": 40012, "msg": "订单已锁定"}, "订单已锁定"),
    ("发送短信", {}, "发送失败：通道超时", "通道超时"),
    ("apply", {}, {"code": "B1004", "message": "缺少税号", "traceId": "d22f0c2e", "data": None}, "缺少税号"),
    ("get_rate", {}, {"status": "error", "message": "Unknown currency"}, "Unknown currency"),
    ("apply", {}, {"retCode": "FAIL", "retMsg": "次数已用完"}, "次数已用完"),
    ("send", {}, {"状态码": 500, "描述": "网关繁忙"}, "网关繁忙"),
    ("get_rate", {}, {"requestId": "r-19", "error": "Unknown currency"}, "Unknown currency"),
    ("cancelOrder", {}, "该订单已签收，无法取消。", "无法取消"),
    ("cancel_order", {}, "Delivered orders cannot be cancelled.", "cannot be cancelled"),
    ("set_limit", {}, "status: error\nmessage: quota exceeded", "quota exceeded"),
    ("redirect", {}, "<reply><success>false</success><message>Too late</message></reply>", "Too late"),
    ("scale", {}, "Error from server (Forbidden): no access", "no access"),
    ("click", {}, "### Result\nError: Timeout 5000ms exceeded.\nCall log:", "Timeout 5000ms"),
    ("sql", {}, '(psycopg2.errors.UndefinedColumn) column "x"\nLINE 1: SELECT x', "UndefinedColumn"),
    ("notes", {}, "meta=None content=[TextContent(type='text', text='No such page')] isError=True", "No such page"),
]
SUCCESSES = [
    ("bash", {"command": "pytest"}, "41 passed, 0 failed"),
    ("bash", {"command": "grep -r needle ."}, "Exit code: 1"),
    ("bash", {"command": "cat app.log"}, f"Error: disk full\n{TRACEBACK}"),
    ("read_file", {"path": "reply.json"}, {"error": "a fixture"}),
    ("get_job", {"job_id": "j-1"}, {"job_id": "j-1", "status": "failed", "error": "out of memory"}),
    ("search", {"query": "errors"}, "Error handling in Go, a guide"),
    ("save", {}, {"error": None, "saved": 3}),
    ("save", {}, {"code": 200, "message": "Saved"}),
    ("检查", {}, "未发现错误"),
    ("get_build", {}, "Build: 42\nStatus: failed"),
    ("sync", {}, "Copied: 12\nErrors: none"),
    ("create_coupon", {}, {"code": "SAVE10", "message": "Coupon created"}),
    ("cancel_order", {}, "Order cancelled. This cannot be undone."),
    ("取消订单", {}, "订单已取消，不能修改。"),
    ("save", {}, {"errcode": 0, "errmsg": "ok"}),
    ("get_job", {"id": "j-1"}, "Job ID: j-1\nStatus: failed\nError: out of memory"),
]


@pytest.mark.parametrize(("tool", "arguments", "result", "reason"), FAILURES)
def test_a_failure_is_marked_with_its_reason(run, tool, arguments, result, reason):
    failed = run((tool, arguments, result))
    assert failed.statuses() == ["failed"]
    assert reason in failed.memory().partition("→ failed")[2]


@pytest.mark.parametrize("step", SUCCESSES)
def test_output_that_only_speaks_of_failure_is_no_failure(run, step):
    assert run(step).statuses() == ["done"]
    assert "→ failed" not in run(step).memory()


def test_a_failure_is_not_shown_without_the_later_success(run):
    tests = {"command": "pytest"}
    mended = run(("bash", tests, "1 failed"), ("bash", {"command": "touch fix"}, ""), ("bash", tests, "9 passed"))
    memories = [mended.memory(room) for room in range(5, 70)]
    assert "1 failed" in memories[-1]
    assert all(memory.count("bash(pytest)") == 2 for memory in memories if "failed" in memory)


@pytest.mark.parametrize("result", ["Seat map is locked for today", {"code": "X7", "message": "Seat map is locked"}])
def test_a_refusal_in_unknown_words_is_never_called_ok(run, result):
    refused = run(("change_seat", {"seat": "4A"}, result))
    memories = [memory for room in range(5, 50) if (memory := refused.memory(room))]
    assert memories
    assert all("is locked" in memory and "ok" not in memory for memory in memories)


def test_the_same_failure_is_counted_and_not_repeated(run):
    assert run(*[("deploy", {"to": "prod"}, "Error: locked")] * 3).memory().endswith("×3 → failed: Error: locked")
