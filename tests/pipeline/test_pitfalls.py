"""Small inputs that break other history compressors, in every format."""

import json
import re
from itertools import pairwise

import pytest
from helpers.histories import PROMPT, output, requests, user
from helpers.providers import FORMATS, THINKING, assert_untouched_reasoning, assert_valid, recount, text_of

from turnfold import BudgetError, Policy, compress, recall_tool

every_format = pytest.mark.parametrize("format", FORMATS)
TASK = "Find out why the nightly export job drops rows, and fix it without changing the public API."


def chat(format, turns, first=0):
    return [
        message
        for n in range(first, first + turns)
        for message in (
            user(format, f"Tell me about stop {n} of the walking tour, and how long we stay there."),
            *output(format, f"t{n}", f"Stop {n} is a quiet square with a fountain. We stay for {n + 5} minutes."),
        )
    ]


def reading(format, files, lines=8, thought=""):
    """A step for each file that an agent reads."""
    steps = []
    for n in range(files):
        code = "".join(f"def export_{n}_{i}(rows):\n    return rows[{i}:]\n" for i in range(lines))
        steps += output(format, f"r{n}", calls=[("read_file", {"path": f"jobs/part_{n}.py"}, code)], thought=thought)
    return steps


def views_by_budget(messages, budgets, format):
    """The view at each budget that is possible at all. No budget above a possible one may be refused."""
    views = []
    for budget in budgets:
        try:
            views.append(compress(messages, budget, format=format))
        except BudgetError as error:
            assert not views and error.needed > budget
    assert views
    return views


@every_format
def test_a_call_and_its_result_stay_or_go_together(format):
    step = output(format, "w", calls=[("weather", {"city": "Oslo"}, "Sleet, 2 degrees, wind from the north.")])
    messages = [user(format, "Weather?"), *step, *output(format, "a", "Sleet."), *chat(format, 1), user(format, "ok")]
    views = views_by_budget(messages, range(1, 160), format)
    for view in views:
        assert_valid(view, format)
        assert recount(view, format) <= view.report.budget
    assert views[-1] == messages
    assert "call_w_0" not in text_of(views[0])


@every_format
def test_parallel_calls_each_keep_one_result_though_ids_repeat(format):
    calls = [
        ("fetch", {"page": "long"}, "A line of the long page.\n" * 200),
        ("fetch", {"page": "short"}, "brief " * 33),
    ]
    messages = [user(format, "Fetch both."), *(output(format, "same", calls=calls) * 3)]
    for view in views_by_budget(messages, range(50, 4000, 130), format):
        assert_valid(view, format)
        if view.report.budget > 600:
            assert "brief " * 33 in text_of(view)


def test_thinking_that_a_fold_invalidates_is_stripped_and_stays_stripped():
    messages = [user("anthropic", TASK), *reading("anthropic", 40, thought="Perhaps the slice is off by one.")]
    signed_with, folds = {}, 0
    for request in requests(messages):
        view = compress(request, 3000)
        assert_untouched_reasoning(view, request, "anthropic")
        folds += view.report.fresh_fold
        thinking = [
            (at, block["signature"])
            for at, message in enumerate(view)
            for block in message["content"]
            if isinstance(block, dict) and block["type"] in THINKING
        ]
        # A signature covers all that was sent before it.
        assert all(view[:at] == signed_with[signature] for at, signature in thinking)
        assert bool(thinking) != (view.report.fresh_fold or len(request) == 1)
        signed_with[f"EqQBr{len(request) // 2}"] = list(view)
    assert folds > 1


def test_a_policy_can_keep_thinking_through_a_fold():
    messages = [user("anthropic", TASK), *reading("anthropic", 20, thought="Perhaps the slice is off by one.")]
    views = (compress(request, 3000, policy=Policy(keep_thinking=True)) for request in requests(messages))
    view = next(view for view in views if view.report.fresh_fold)
    assert view[-2] == messages[view.report.folded.stop + len(view) - 3]
    assert view[-2]["content"][0]["type"] == "thinking"


def test_reasoning_content_is_kept_and_counted():
    messages = [user("chat", TASK), *reading("chat", 12, thought="The slice could be off by one. " * 20)]
    view = compress(messages, 2000)
    assert view.report.folded
    assert all(message["reasoning_content"] for message in view if message["role"] == "assistant")
    assert view.report.tokens_after == recount(view) <= 2000


@every_format
def test_a_fold_makes_up_no_assistant_turn(format):
    messages = [*chat(format, 30), user(format, "And then?")]
    for view in views_by_budget(messages, range(100, 1200, 100), format):
        assert view.report.folded
        assert all(message in messages for message in view if message["role"] == "assistant")


@pytest.mark.parametrize("format", ["chat", "responses"])
def test_the_system_prompt_stays_first_through_a_hundred_folds(format):
    prompts = [{"role": "system", "content": PROMPT}, {"role": "developer", "content": " 只用中文回答。\n"}]
    views = [
        compress(request, 300, format=format, policy=Policy(fold_every=1))
        for request in requests(prompts + chat(format, 102))
    ]
    assert sum(view.report.fresh_fold for view in views) >= 100
    assert all(view[:2] == prompts and text_of(view).count(PROMPT) == 1 for view in views)


@every_format
def test_tool_schemas_are_counted(format):
    tools = [{"name": f"tool_{n}", "description": "Looks something up in the catalogue. " * 5} for n in range(10)]
    messages = [*chat(format, 30), user(format, "And then?")]
    budget = compress(messages, 10**6, format=format).report.tokens_before
    view = compress(messages, budget, tools=tools, format=format)
    assert view.report.folded
    assert recount(view, format, tools=tools) <= budget
    tools[0]["description"] *= 500
    with pytest.raises(BudgetError, match="the tools"):
        compress(messages, budget, tools=tools, format=format)


def test_a_system_prompt_over_the_budget_is_one_error_with_both_numbers():
    prompt = {"role": "system", "content": "Be kind. " * 100}
    with pytest.raises(BudgetError, match=f"budget is 200 tokens, but at least {recount([prompt])} .* system prompt"):
        compress([prompt, user("chat", "Hello")], 200)
    with pytest.raises(BudgetError, match=f"budget is 200 tokens, but at least {recount([prompt])} .* system prompt"):
        compress([user("chat", "Hello")], 200, system=prompt["content"], format="responses")


@pytest.mark.parametrize(("format", "is_json"), [("chat", True), ("responses", False), ("anthropic", True)])
def test_a_two_megabyte_result_becomes_a_marked_excerpt(format, is_json):
    rows = [{"id": n, "note": f"Row {n} was exported without trouble. " * 12} for n in range(4300)]
    content = json.dumps({"rows": rows}) if is_json else "\n".join(row["note"] for row in rows)
    messages = [user(format, TASK), *output(format, "big", calls=[("read_file", {"path": "rows.dat"}, content)])]
    tool = recall_tool(format)
    view = compress(messages, 2000, tools=[tool.schema], format=format)
    assert_valid(view, format)
    assert recount(view, format, tools=[tool.schema]) <= 2000
    assert view.report.excerpted == (len(messages) - 1,)
    shown = view[-1].get("output") or view[-1]["content"]
    shown = shown if isinstance(shown, str) else shown[0]["content"]
    assert not is_json or json.loads(shown)["rows"][0]["id"] == 0
    ref = re.search(r"recall_history\(ref=\W+(\w+)", shown)[1]
    assert "exported without trouble" in tool.run({"ref": ref, "page": 50}, messages)
    assert "recall_history" not in text_of(compress(messages, 2000, format=format))


@pytest.mark.parametrize("budget", [60, 200, 555, 1200])
def test_chinese_fits_on_an_exact_recount(budget):
    messages = []
    for n in range(40):
        messages += [
            user("chat", f"第{n}件要𠮷野家联名款，寄到乌鲁木齐市天山区{n}号🙂"),
            *output("chat", n, "好嘞，已记下。"),
        ]
    for request in requests(messages):
        view = compress(request, budget)
        assert recount(view) == view.report.tokens_after <= budget


@every_format
def test_a_long_tool_loop_folds_inside_the_turn(format):
    messages = [user(format, TASK), *reading(format, 200, lines=2)]
    view = compress(messages, 3000, format=format)
    assert_valid(view, format)
    assert view[0]["content"].endswith(TASK)
    assert view.report.held == 0
    assert "[Rules]" not in view.report.memory
    assert view[-2:] == messages[-2:]
    last_folded = (view.report.folded.stop - 1) // 2 - 1
    assert f"part_{last_folded}.py" in view.report.memory


@every_format
@pytest.mark.parametrize("fed_back", [False, True])
def test_a_long_request_stays_first_and_untouched_where_roles_need_not_alternate(format, fed_back):
    task, steps = user(format, TASK + " The job runs at two every night." * 40), reading(format, 40)
    view = [task]
    for at in range(2, len(steps) + 1, 2):
        messages = [*view, *steps[at - 2 : at]] if fed_back else [task, *steps[:at]]
        view = compress(messages, 2500, format=format)
        assert_valid(view, format, alternates=False)
        assert view[0] == task
    assert text_of(view).count("Notes to turn") == text_of(view[1:2]).count("Notes to turn") == 1
    assert "part_20.py" in text_of(view[1:2])


def test_roles_alternate_for_a_server_that_may_demand_it():
    hosted = [user("chat", TASK + " The job runs at two every night." * 40), *reading("chat", 30)]
    local = json.loads(json.dumps(hosted).replace('"call_r', '"Xy7r'))
    for view in (compress(local, 2500), compress(hosted, 2500, policy=Policy(alternate_roles=True))):
        assert view.report.memory
        assert_valid(view)
    assert compress(local, 2500, policy=Policy(alternate_roles=False))[0] == local[0]


@every_format
def test_each_fold_frees_real_room_and_lists_what_was_read(format):
    calls = requests([user(format, TASK), *reading(format, 36, lines=30)])
    folds = [view.report for request in calls if (view := compress(request, 6000, format=format)).report.fresh_fold]
    assert 2 < len(folds) < 9
    assert all(report.tokens_after < 0.45 * 6000 for report in folds)
    assert all(f"part_{n}.py" in folds[-1].memory for n in range((folds[-1].folded.stop - 1) // 2))


@every_format
def test_what_was_sent_is_not_reworded_before_the_next_fold(format):
    views = [compress(request, 4000, format=format) for request in requests(chat(format, 240))]
    changed = [view for last, view in pairwise(views) if view[: len(last)] != last]
    assert all(view.report.fresh_fold for view in changed)
    assert 0 < len(changed) <= len(views) / 10


@every_format
def test_a_view_fed_back_many_times_nests_no_memory(format):
    rule = "Never book a hotel that has no lift."
    messages, folds = [user(format, f"{rule} My booking code is QX48213."), *output(format, "first", "Noted.")], 0
    for n in range(70):
        view = compress(
            [*messages, user(format, "HEARTBEAT: reply OK if nothing needs attention.")], 500, format=format
        )
        folds += view.report.fresh_fold
        assert_valid(view, format)
        assert text_of(view).count("Notes to turn") == text_of(view).count("Notes to turn", 0, 60) <= 1
        messages = [*view, *output(format, f"ok{n}", "OK"), *chat(format, 1, n)]
    memory = text_of(view[:1]).partition("[End of notes]")[0]
    assert folds > 8
    assert memory.count(rule.rstrip(".")) == 1
    assert "QX48213" in memory
    assert memory.count("HEARTBEAT") <= 1


@pytest.mark.parametrize(("format", "blocks"), [("chat", False), ("responses", True), ("anthropic", True)])
def test_a_tool_loop_fed_back_many_times_keeps_one_memory_and_its_task(format, blocks):
    messages, folds, steps = [user(format, TASK, blocks=blocks)], 0, reading(format, 60)
    for at in range(0, len(steps), 2):
        messages = compress([*messages, *steps[at : at + 2]], 1500, format=format)
        folds += messages.report.fresh_fold
        assert_valid(messages, format)
        assert text_of(messages).count("Notes to turn") <= 1
        assert text_of(messages[:1]).endswith(TASK)
    assert folds > 5
    assert text_of(messages).count(TASK) <= 2
    assert "part_40.py" in text_of(messages)
