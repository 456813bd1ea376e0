import json
import random
import re

import pytest
from helpers.histories import output, user
from helpers.providers import FORMATS, assert_valid, recount, text_of

from turnfold import compress
from turnfold.text.tokens import count_o200k as count
from turnfold.view.excerpt import excerpt, excerpt_arguments, sought_in

HANDLE = "138****5678#k3f9x2ab"
ITEMS = [{"id": n, "name": f"item {n}", "status": "failed" if n == 7001 else "ok"} for n in range(40_000)]
BIG_JSON = json.dumps({"total": len(ITEMS), "items": ITEMS, "next": "page-2"})


def test_json_keeps_its_shape_its_failures_and_what_was_asked_for():
    cut = json.loads(excerpt(BIG_JSON, 250, count, sought=sought_in('{"id": 31337}')))
    assert (cut["total"], cut["next"]) == (40_000, "page-2")
    kept = [item for item in cut["items"] if isinstance(item, dict)]
    assert all(item == ITEMS[item["id"]] for item in kept)
    assert {0, 7001, 31337, 39_999} <= {item["id"] for item in kept}
    skipped = sum(int(re.sub(r"\D", "", item)) for item in cut["items"] if isinstance(item, str))
    assert skipped + len(kept) == len(ITEMS)
    assert "excerpt" in cut["…"]


def test_numbers_keep_their_spelling():
    assert excerpt('{"a": 1.10, "b": 1e999, "c": "' + "word " * 900 + '"}', 60, count).startswith(
        '{"a":1.10,"b":1e999,'
    )


def test_json_that_fits_without_its_spaces_loses_nothing():
    text = json.dumps(ITEMS[:20], indent=4)
    assert json.loads(excerpt(text, count(text) - 100, count)) == ITEMS[:20]


def test_a_log_keeps_its_errors_and_its_end():
    lines = [f"10:00:00 INFO served request {n}" for n in range(90_000)]
    lines[20_000:20_400] = [f"10:00:00 ERROR retry {n} failed" for n in range(400)]
    lines[50_000] = "10:00:00 数据库连接失败"
    cut = excerpt("\n".join([*lines, "shut down cleanly"]), 300, count)
    assert "ERROR retry 0 failed" in cut
    assert "数据库连接失败" in cut
    assert cut.endswith("shut down cleanly")


@pytest.mark.parametrize(
    "shape", ["def task_{}(job):", "export function task_{}(job) {{", "func (w *Worker) task_{}(job Job) {{"]
)
def test_code_keeps_its_outline(shape):
    body = "".join(f"    total = total + weigh(job, {n})\n" for n in range(30))
    cut = excerpt("".join(f"{shape.format(n)}\n{body}" for n in range(20)), 550, count)
    assert all(shape.format(n) in cut for n in range(20))


@pytest.mark.parametrize(
    ("filler", "fact", "focus"),
    [
        ("The valley had a quiet year {}. ", "The bridge opened in 1937. ", "bridge"),
        ("第{}年风调雨顺。", "大桥在1937年通车。", "大桥"),
    ],
)
def test_prose_keeps_its_start_its_end_and_the_focus(filler, fact, focus):
    sentences = [filler.format(n) for n in range(30_000)]
    cut = excerpt("".join([*sentences[:15_000], fact, *sentences[15_000:]]), 200, count, sought=sought_in(focus))
    assert all(sentence.strip() in cut for sentence in (sentences[0], fact, sentences[-1]))


def test_the_recall_tool_is_named_only_with_a_ref():
    assert 'recall_history(ref="m0123456789")' in excerpt("word " * 900, 80, count, ref="m0123456789")
    assert "recall_history" not in excerpt("word " * 900, 80, count)


@pytest.mark.parametrize("glue", [" ", "", "请回拨", ","])
def test_a_mask_is_never_cut(glue):
    text = (HANDLE + glue) * 300
    for limit in range(12, 130, 3):
        for cut in (excerpt(text, limit, count), excerpt_arguments(json.dumps({"to": text}), limit, count)):
            assert cut.count("*") == 4 * cut.count("5678#k3f9x2ab") == 4 * cut.count("#")


def _json(rng, depth=0):
    kind = rng.random() * (1 if depth < 4 else 0.5)
    if kind < 0.5:
        return rng.choice([None, True, 2.5, -7, "", "\ud800", 'say "hi"\n' * rng.choice((1, 200)), "字" * 500])
    members = [_json(rng, depth + 1) for _ in range(rng.choice((0, 1, 3, 12 if depth < 2 else 2)))]
    return members if kind < 0.75 else {f"key {at}": member for at, member in enumerate(members)}


@pytest.mark.parametrize("seed", range(25))
def test_any_json_stays_valid_and_within_the_limit(seed):
    rng = random.Random(seed)
    text = json.dumps({"body": [_json(rng) for _ in range(6)], "pad": "pad " * 900})
    for limit in (1, 12, rng.randint(13, 60), rng.randint(60, 800)):
        for cut in (excerpt(text, limit, count, ref="m0123456789"), excerpt_arguments(text, limit, count)):
            assert count(cut) <= limit
            assert isinstance(json.loads(cut.encode()), dict)
            assert "…" in cut or limit == 1


AWKWARD = [
    "x" * 3_000_000,
    " " * 500_000 + "end",
    "\n" * 300_000,
    "字" * 400_000,
    "İ" * 200_000 + " error",
    "*" * 200_000,
]


@pytest.mark.parametrize("text", AWKWARD, ids=range(len(AWKWARD)))
def test_awkward_text_fits_and_is_marked(text):
    for limit in (12, 300):
        cut = excerpt(text, limit, count)
        assert count(cut) <= limit
        assert "excerpt" in cut


@pytest.mark.parametrize("depth", [41, 900, 100_000])
def test_deep_nesting_stays_valid_json(depth):
    text = '{"a":' * depth + json.dumps("word " * 900) + "}" * depth
    assert isinstance(json.loads(excerpt(text, 100, count)), dict)
    assert isinstance(json.loads(excerpt_arguments(text, 100, count)), dict)


def test_arguments_keep_their_fields_and_gain_none():
    cut = json.loads(excerpt_arguments(json.dumps({"content": "a line\n" * 3000, "path": "src/app.py"}), 150, count))
    assert list(cut) == ["content", "path"]
    assert cut["path"] == "src/app.py"


@pytest.mark.parametrize("format", FORMATS)
def test_a_huge_newest_result_fits(format):
    view = compress([user(format, "List them."), *output(format, 0, "", [("list", {}, BIG_JSON)])], 2000, format=format)
    assert_valid(view, format)
    assert recount(view, format) <= 2000
    assert '"next":"page-2"' in text_of(view)
    assert view.report.excerpted
