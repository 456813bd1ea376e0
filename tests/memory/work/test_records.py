import pytest

ROOMS = [{"room_id": f"RM-{n:03}", "name": f"Hall {n}", "seats": 100 + n, "free_on": "2025-06-02"} for n in range(80)]
ORDER = {"order_id": "A-7781", "status": "packing", "city": "Leeds"}
LOOK = ("get_order", {"order_id": "A-7781"}, ORDER)


def test_rows_share_their_keys(run):
    table = '[(room_id name seats free_on) RM-000 "Hall 0" 100 2025-06-02; RM-001 "Hall 1" 101 2025-06-02]'
    assert run(("list_rooms", {}, ROOMS[:2])).memory() == f"[Action] list_rooms() → {table}"


def test_the_row_that_was_picked_stays_and_the_rest_are_counted(run):
    memory = run(("list_rooms", {}, ROOMS), then="Book RM-061.").memory(70)
    assert "RM-061" in memory
    assert '"Hall 61"' in memory
    assert memory.endswith(" more]")


def test_no_value_comes_without_its_call_and_its_row(run):
    listed = run(("list_rooms", {}, ROOMS[:9]))
    for room in range(10, 200, 3):
        memory = listed.memory(room)
        assert not memory or memory.startswith("[Action] list_rooms() →")
        assert all(row["room_id"] in memory for row in ROOMS[:9] if row["name"] in memory)


@pytest.mark.parametrize(
    "later",
    [
        ("get_order", {"order_id": "A-7781"}, ORDER | {"city": "York"}),
        ("track", {"parcel": 4}, {"code": 0, "data": {"id": "A-7781", "city": "York"}}),
        ("update_order", {"order_id": "A-7781", "city": "York"}, "Saved."),
        ("list_orders", {}, {"orders": [{"order_id": "A-7781", "city": "York"}, {"order_id": "A-1", "city": "Hull"}]}),
    ],
)
def test_the_newest_state_replaces_the_older(run, later):
    moved = run(LOOK, later)
    assert all("Leeds" not in moved.memory(room) for room in range(10, 120, 5))
    assert "York" in moved.memory()
    assert "packing" in moved.memory()
    cities = [(f.value, f.replaced_at) for f in moved.work.facts() if (f.subject, f.key) == ("A-7781", "city")]
    assert cities == [("Leeds", 3), ("York", None)]


def test_a_value_stays_replaced_behind_many_other_changes(run):
    notes = [("update_order", {"order_id": "A-7781", "note": f"n{n}"}, "Saved.") for n in range(45)]
    assert "Leeds" not in run(LOOK, *notes, ("update_order", {"order_id": "A-7781", "city": "York"}, "Saved.")).memory()


def test_a_change_is_not_shown_without_its_wrapped_arguments(run):
    sent = run(("send_email", {"to": ["dana@example.com"], "subject": "Deck"}, "Sent."))
    assert {"dana@example.com" in memory for room in range(8, 40) if (memory := sent.memory(room))} == {True}


@pytest.mark.parametrize("echo", [{}, {"city": "Leeds"}])
def test_what_a_thing_was_created_with_is_replaced_too(run, echo):
    create = ("create_order", {"sku": "S-80", "city": "Leeds"}, {"order_id": "A-7781"} | echo)
    memory = run(create, ("update_order", {"order_id": "A-7781", "city": "York"}, "Saved.")).memory()
    assert "create_order(sku=S-80 …) → ok, order_id=A-7781" in memory
    assert "create_order(sku=S-80 city=Leeds)" in run(create).memory()


def test_a_failed_change_replaces_nothing(run):
    assert "city=Leeds" in run(LOOK, ("update_order", {"order_id": "A-7781", "city": "York"}, "Error: sent")).memory()


def test_a_record_is_not_shown_without_a_later_change_to_it(run):
    cancelled = run(LOOK, ("cancel_order", {"order_id": "A-7781"}, "Done."))
    assert all("cancel_order" in memory for room in range(8, 60) if "packing" in (memory := cancelled.memory(room)))


@pytest.mark.parametrize(
    "steps",
    [
        [("get_user", {"id": 7}, {"id": 7, "name": "first"}), ("get_team", {"id": 7}, {"id": 7, "name": "second"})],
        [
            ("balance", {"user_id": "u-1", "account": "cash"}, {"user_id": "u-1", "sum": "first"}),
            ("balance", {"user_id": "u-1", "account": "savings"}, {"user_id": "u-1", "sum": "second"}),
        ],
        [("new_token", {}, {"token": "first"}), ("new_token", {}, {"token": "second"})],
    ],
)
def test_two_things_that_look_alike_both_stay(run, steps):
    memory = run(*steps).memory()
    assert "first" in memory
    assert "second" in memory


def test_numbers_keep_their_spelling(run):
    assert "price=1.10" in run(("quote", {}, '{"price": 1.10}')).memory()


def test_an_old_record_returns_when_it_is_named(run):
    others = [("get_order", {"order_id": f"B-{n:04}"}, {"status": "sent"}) for n in range(900)]
    assert "A-7781" not in run(LOOK, *others).memory(300)
    assert "status=packing" in run(LOOK, *others, then="And what about A-7781?").memory(300)


def test_chinese_results(run):
    orders = [{"订单号": "JD20240801000001", "状态": "待发货"}]
    memory = run(
        ("查询订单", {"用户编号": "U88"}, {"code": 0, "msg": "成功", "data": orders}),
        ("refund", {"订单号": "JD20240801000001"}, {"success": True, "data": {"状态": "退款中"}}),
        language="zh",
    ).memory()
    assert memory.startswith("【动作】查询订单(用户编号=U88)→")
    assert memory.endswith("refund(订单号=JD20240801000001)→成功，状态=退款中")
    assert "待发货" not in memory


def test_a_row_of_a_text_table_comes_with_its_header(run):
    table = "| city | stock |\n|---|---|\n" + "".join(f"| town{n} | {n * 7} |\n" for n in range(90))
    memory = run(("sql", {"query": "select *"}, table), then="How much is in town55?").memory(40)
    assert "→ city|stock ¦" in memory
    assert "town55|385" in memory
