"""Draws docs/rivals.svg and its Chinese twin from the tables in docs: `python -m benchmarks.chart`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from string import Template

from benchmarks import ROOT

DOCS = ROOT / "docs"
FILES = ("rivals.svg", "rivals.zh.svg")
Words = tuple[str, str]
"""In English and in Chinese."""

_WIDTH, _MARGIN, _LABELS, _ROW, _FIGURE = 840, 20, 205, 22, 60
_PAGE = Template("""\
<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 $width $height" width="$width" role="img">
<title>$title</title>
<style>
svg { --paper: #ffffff; --ink: #1f2328; --faint: #59636e; --rule: #d1d9e0; --bar: #afb8c1; --best: #1a7f37; }
@media (prefers-color-scheme: dark) {
  svg { --paper: #0d1117; --ink: #f0f6fc; --faint: #9198a1; --rule: #3d444d; --bar: #59636e; --best: #3fb950; }
}
text { font: 13px system-ui, "PingFang SC", "Noto Sans CJK SC", sans-serif; fill: var(--ink); }
.paper { fill: var(--paper); stroke: var(--rule); }
.title { font-size: 16px; font-weight: 700; }
.note { font-size: 12px; fill: var(--faint); }
.tool { font-size: 12px; font-weight: 600; }
.rule { fill: var(--rule); }
.bar { fill: var(--bar); }
.best { fill: var(--best); font-weight: 700; }
</style>
<rect class="paper" x="0.5" y="0.5" width="${inner_width}" height="${inner_height}" rx="8"/>
$body
</svg>
""")


@dataclass(frozen=True)
class Panel:
    title: Words
    note: Words
    tools: list[Words]
    rows: dict[Words, list[str]]
    """Each tool's figure as the docs write it, or nothing where it was not measured."""
    higher_is_better: bool = False


def panels() -> list[Panel]:
    return [_kept(), _bill(), _time()]


def _kept() -> Panel:
    sets = {
        "Airline agent": ("Tool-using agent", "调用工具的智能体"),
        "Coding agent": ("Coding agent", "编程智能体"),
        "Service chats": ("Service chats", "客服对话"),
        "State, English": ("Task state, English", "任务状态，英文"),
        "State, Chinese": ("Task state, Chinese", "任务状态，中文"),
        "Recall, English": ("Recall, English", "召回，英文"),
        "Recall, Chinese": ("Recall, Chinese", "召回，中文"),
    }
    tools = {
        "Kept": ("turnfold", "turnfold"),
        "Window": ("Sliding window", "滑动窗口"),
        "Best rival without an LLM": ("Best rival\nwithout an LLM", "不用 LLM 的最佳对手"),
        "LLM summary (kept / quiz)": ("Frontier LLM's\nsummary", "前沿 LLM 的摘要"),
    }
    return Panel(
        ("What is kept", "保留了多少"),
        (
            "Percent of what is needed later, at equal budgets. Higher is better.",
            "相同预算下，后文所需内容的百分比。越高越好。",
        ),
        list(tools.values()),
        {label: [_cell("measurements", tool, Set=name) for tool in tools] for name, label in sets.items()},
        higher_is_better=True,
    )


def _bill() -> Panel:
    runs = {"Coding agent": ("Coding agent", "编程智能体"), "Long chats, 200 messages each": ("Long chats", "长对话")}
    tools = {
        "turnfold": ("turnfold", "turnfold"),
        "A window that halves itself and remembers nothing": ("Halving window", "减半窗口"),
        "Window": ("Sliding window", "滑动窗口"),
        "Headroom": ("Headroom", "Headroom"),
        "BM25": ("BM25 retrieval", "BM25 检索"),
    }
    return Panel(
        ("The bill", "账单"),
        (
            "Percent of the cost of sending the whole history, under prompt caching. Lower is better.",
            "启用提示缓存时，相对于发送完整历史的费用百分比。越低越好。",
        ),
        list(tools.values()),
        {label: [_cell("measurements", tool, Runs=name) for tool in tools] for name, label in runs.items()},
    )


def _time() -> Panel:
    figures = {
        ("Median", "Chinese", "1,000"): ("Median, 1,000 in Chinese", "中位数，中文 1,000 条"),
        ("Median", "English", "1,000"): ("Median, 1,000 in English", "中位数，英文 1,000 条"),
        ("Median", "coding", "1,000"): ("Median, 1,000 of coding", "中位数，编程 1,000 条"),
        ("Median", "chat", "10,000"): ("Median, 10,000 of chat", "中位数，对话 10,000 条"),
        ("Mean", "English", "1,000"): ("Mean, 1,000 in English", "平均，英文 1,000 条"),
        ("p99", "chat", "10,000"): ("p99, 10,000 of chat", "p99，对话 10,000 条"),
        ("First call", "chat", "10,000"): ("First call, 10,000 of chat", "首次调用，对话 10,000 条"),
    }
    tools = {
        "turnfold": ("turnfold", "turnfold"),
        "`trim_messages`, objects": ("trim_messages\non objects", "trim_messages\n传入对象"),
        "`trim_messages`, dicts": ("trim_messages\non dicts", "trim_messages\n传入字典"),
        "`ContextEditingMiddleware`": ("ContextEditing\nMiddleware",) * 2,
        "Headroom": ("Headroom", "Headroom"),
    }
    return Panel(
        ("Time a turn", "每轮耗时"),
        ("By the number of messages in the history. Lower is better.", "按历史中的消息条数。越低越好。"),
        list(tools.values()),
        {
            label: [_cell("speed", figure, History=kind, Messages=length, Tool=tool) for tool in tools]
            for (figure, kind, length), label in figures.items()
        },
    )


def _cell(page: str, column: str, **keys: str) -> str:
    """From the page's first row that has the keys. Of two figures in a cell, the first."""
    for table in re.findall(r"^(?:\|.*\n)+", (DOCS / f"{page}.md").read_text(encoding="utf-8"), re.M):
        header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
        for row in (dict(zip(header, cells, strict=False)) for cells in rows):
            if column in row and keys.items() <= row.items():
                return row[column].partition("/")[0].strip()
    raise SystemExit(f"docs/{page}.md has no column {column!r} in a row with {keys}")


def _amount(figure: str) -> float:
    number, _, unit = figure.partition(" ")
    return float(number.replace(",", "")) * (1000 if unit == "s" else 1)


def drawn(language: int) -> str:
    """A grid of bars, with each row on a scale of its own and its best in green."""
    body, top = [], 0
    for panel in panels():
        body += _heading(panel, language, top)
        top += 60 + 14 * _heading_lines(panel, language)
        for label, figures in panel.rows.items():
            body += _bars(label[language], figures, panel.higher_is_better, top)
            top += _ROW
    key = ("Green is the best of its row. A dash was not measured.", "绿色为该行最佳，短横线表示未测。")
    body.append(_text("note", _MARGIN, top + 24, key[language]))
    title, height = ("turnfold and its rivals", "turnfold 与同类工具")[language], top + 40
    sizes = {"width": _WIDTH, "height": height, "inner_width": _WIDTH - 1, "inner_height": height - 1}
    return _PAGE.substitute(sizes, title=title, body="\n".join(body))


def _heading_lines(panel: Panel, language: int) -> int:
    return max(len(tool[language].splitlines()) for tool in panel.tools)


def _heading(panel: Panel, language: int, top: int) -> Iterator[str]:
    note = f'<tspan class="note" dx="10" font-weight="400">{escape(panel.note[language])}</tspan>'
    yield f'<text class="title" x="{_MARGIN}" y="{top + 34}">{escape(panel.title[language])}{note}</text>'
    bottom = top + 46 + 14 * _heading_lines(panel, language)
    for tool, left in zip(panel.tools, _columns(len(panel.tools)), strict=True):
        for up, line in enumerate(reversed(tool[language].splitlines())):
            yield _text("tool", left, bottom - 14 * up, line)
    yield f'<rect class="rule" x="{_MARGIN}" y="{bottom + 7}" width="{_WIDTH - 2 * _MARGIN}" height="1"/>'


def _bars(label: str, figures: list[str], higher_is_better: bool, top: int) -> Iterator[str]:
    amounts, columns = [_amount(figure) for figure in figures if figure], _columns(len(figures))
    best, full = (max(amounts), 100) if higher_is_better else (min(amounts), max(amounts))
    yield _text("label", _MARGIN, top + 13, label)
    for figure, left in zip(figures, columns, strict=True):
        if not figure:
            yield _text("note", left, top + 13, "–")
            continue
        is_best, length = _amount(figure) == best, max((columns.step - _FIGURE) * _amount(figure) / full, 1.5)
        style = "best" if is_best else "bar"
        yield f'<rect class="{style}" x="{left}" y="{top + 2}" width="{length:.1f}" height="13"/>'
        yield _text("best" if is_best else "label", round(left + length + 5), top + 13, figure)


def _columns(count: int) -> range:
    step = (_WIDTH - _LABELS - _MARGIN) // count
    return range(_LABELS, _LABELS + count * step, step)


def _text(style: str, x: int, y: int, text: str) -> str:
    return f'<text class="{style}" x="{x}" y="{y}">{escape(text)}</text>'


if __name__ == "__main__":
    for language, name in enumerate(FILES):
        (DOCS / name).write_text(drawn(language), encoding="utf-8")
