"""One record in each way that tools write it, and the kinds of tool that need more than that."""

import json

import pytest

from turnfold.memory.work.reading.notations import document, printed_object
from turnfold.memory.work.reading.vocabulary import verb_of

ORDER = {"order_id": "A-7781", "city": "Leeds", "due": "2025-06-02"}
JSON = json.dumps(ORDER)
XML = "<order><order_id>A-7781</order_id><city>Leeds</city><due>2025-06-02</due></order>"


@pytest.mark.parametrize(
    "result",
    [
        f"Found one order:\n```json\n{JSON}\n```",
        f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n{JSON}",
        f"{JSON}\n\n<system-reminder>\nMind the to-do list.\n</system-reminder>",
        {"code": "0000", "message": "查询成功", "traceId": "a81f0c2e", "requestId": "r-1", "data": JSON},
        {"content": [{"type": "text", "text": JSON}, {"type": "image", "data": "AAAA"}], "structuredContent": {}},
        "Order(order_id='A-7781', city='Leeds', due=datetime.date(2025, 6, 2))",
        "order_id='A-7781' city='Leeds' due='2025-06-02'",
        f'<?xml version="1.0"?><s:Envelope xmlns:s="urn:soap"><s:Body>{XML}</s:Body></s:Envelope>',
        "- **order_id**: A-7781\n- **city**: Leeds\n- **due**: 2025-06-02",
        "order_id：A-7781\r\ncity：Leeds\r\ndue：2025-06-02",
        "---\norder_id: A-7781\ncity: 'Leeds'\ndue:\n  2025-06-02",
    ],
)
def test_a_record_reads_the_same_and_is_replaced_however_it_is_written(run, result):
    look = ("get_order", {"order_id": "A-7781"}, result)
    assert run(look).memory() == "[Action] get_order(order_id=A-7781) → city=Leeds due=2025-06-02"
    assert "Leeds" not in run(look, ("updateOrder", {"orderId": "A-7781", "City": "York"}, "Saved.")).memory()


def test_a_nested_value_keeps_its_place(run):
    limits = "limits:\n  memory: 256Mi\nrequests:\n  memory: 256Mi\n  cpu: 100m"
    assert run(("get", {}, limits)).memory().endswith("limits={memory=256Mi} requests={memory=256Mi cpu=100m}")


def test_repeated_fields_are_rows():
    assert document("Title: A\nYear: 1\n\nTitle: B\nYear: 2") == [
        {"Title": "A", "Year": "1"},
        {"Title": "B", "Year": "2"},
    ]


@pytest.mark.parametrize(
    "text",
    [
        "<p>Some <b>bold</b> words</p>",
        '<!DOCTYPE a [<!ENTITY b "c">]><a><b>&b;</b></a>',
        '<?xml version="1.0" encoding="none"?><a',
        "<a>" * 3000 + "</a>" * 3000,
        "a: &x [1, 2]\nb:\n  - *x",
        "a:\n  b: 1\nc: " + "[" * 20_000,
        "by: me\nnote:\n  title: see #412",
        "Note: it rained\nWe stayed in and talked about one thing: work\nThen we left",
        "A(b=" * 5000,
        "a=1" + "+1" * 20_000,
        "a='" + " b=\\'" * 9000,
    ],
    ids=lambda text: text[:12],
)
def test_prose_and_unbounded_input_are_no_data(text):
    assert document(text) is None
    assert printed_object(text) is None


def test_a_page_is_remembered_by_its_words(run):
    page = "<!DOCTYPE html><html><script>var a=1</script><nav>Home</nav><h1>Outage</h1><p>Cards &amp; wallets</p>"
    assert run(("fetch", {}, page)).memory().endswith("→ Outage ¦ Cards & wallets")


def test_a_table_keeps_its_cells_apart(run):
    assert run(("sql", {}, "city\tstock\nNew York\t4")).memory().endswith("city|stock ¦ New York|4")
    assert run(("sql", {}, "| a | b | c |\n| | 2 | 3 |")).memory().endswith("a|b|c ¦ |2|3")


def test_a_line_is_not_shown_without_a_later_change_to_what_it_names(run):
    closed = run(("list", {}, "id | state\nOPS-311 | open\nOPS-312 | new"), ("close", {"id": "OPS-311"}, "Done."))
    memories = [memory for room in range(5, 60) if "311|open" in (memory := closed.memory(room))]
    assert memories
    assert all("close(" in memory for memory in memories)


def test_only_the_newest_plan_is_shown_and_it_is_whole(run):
    def plan(*statuses):
        items = [{"id": str(n), "content": f"Part {n}", "status": status} for n, status in enumerate(statuses)]
        return "TodoWrite", {"todos": items}, "Todos have been modified."

    planned = run(plan("pending", "pending"), plan("completed", "in_progress"))
    whole = '[Action] TodoWrite(todos=[["Part 0", completed], ["Part 1", in_progress]]) → ok'
    assert {planned.memory(room) for room in range(5, 90, 4)} == {"", whole}


def test_one_command_on_two_hosts_is_two_steps(run):
    memory = run(*[("ssh", {"host": h, "command": "uptime"}, f"{h} is up") for h in ("web1", "web2")]).memory()
    assert memory == "[Action] ssh(uptime host=web1) → web1 is up\nssh(uptime host=web2) → web2 is up"


def test_a_long_query_is_shown_with_its_rows(run):
    query = "SELECT region, sum(total) FROM invoices\n" + "JOIN a USING (b)\n" * 12
    asked = run(("sql", {"query": query}, "region|sum\nEMEA|4713"))
    assert all("SELECT region" in memory for room in range(5, 60) if "4713" in (memory := asked.memory(room)))


def test_a_footer_on_every_page_gives_way_to_what_is_new(run):
    filler = "".join(f"Menu entry {word}\n" for word in "abcdefghijklmnopqrstuvwxyz")
    pages = [("open", {"page": n}, f"{filler}Room {n} is free.\n{filler}© 2025 Inns Ltd.") for n in range(4)]
    memory = run(*pages).memory(56)
    assert all(f"Room {n} is free" in memory for n in range(4))
    assert "Inns Ltd" not in memory


@pytest.mark.parametrize(
    ("name", "verb"),
    [
        ("mcp__search__delete_index", "removed"),
        ("refund_order", "acted"),
        ("refund_status", "looked"),
        ("issue_read", "read"),
        ("退款进度", "looked"),
        ("取消查询任务", "acted"),
    ],
)
def test_what_a_name_says_that_a_tool_does(name, verb):
    assert verb_of(name) == verb
