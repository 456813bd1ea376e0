"""The HTML report: one file with no script, which loads nothing."""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from math import ceil

from turnfold.evaluation.methods import METHODS
from turnfold.evaluation.results import COLUMNS, Evaluation, Row, SetResult

_MOST_LOSSES = 500
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 440, 250, 64, 400, 16, 200
_STYLE = """
:root { color-scheme: light dark; --turnfold: #1a7f64; --window: #c2671b; --line: #8884; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 940px; margin: 32px auto; padding: 0 16px; }
h2 { margin: 40px 0 0; overflow-wrap: anywhere; }
p, small { margin: 4px 0; opacity: .75; }
.plots { display: flex; flex-wrap: wrap; gap: 16px; margin: 16px 0; }
figure { flex: 1 1 320px; margin: 0; }
svg text { fill: currentColor; font-size: 12px; text-anchor: middle; }
svg .level { text-anchor: end; }
svg line { stroke: var(--line); }
polyline { fill: none; stroke: currentColor; stroke-width: 2; }
circle { fill: currentColor; }
.turnfold { color: var(--turnfold); }
.window { color: var(--window); }
.scroll { overflow-x: auto; margin-bottom: 16px; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { border-bottom: 1px solid var(--line); padding: 5px 12px 5px 0; text-align: left; vertical-align: top; }
summary { cursor: pointer; padding: 4px 0; }
details td { overflow-wrap: anywhere; min-width: 90px; }
"""


def page(evaluation: Evaluation) -> str:
    notes = "".join(f"<p>{escape(note)}</p>" for note in evaluation.notes)
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>turnfold evaluation</title>'
        '<meta name="viewport" content="width=device-width">'
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        f"<style>{_STYLE}</style><h1>turnfold evaluation</h1>{notes}{''.join(map(_section, evaluation.sets))}</html>\n"
    )


def _section(result: SetResult) -> str:
    kept = _plot("Completeness (higher is better)", result.rows, lambda row: row.completeness)
    bill = _plot("Bill (lower is better)", result.rows, lambda row: row.bill)
    keep = f"<p><b>{escape(str(result.keep))}</b></p>" if result.keep else ""
    return (
        f"<section><h2>{escape(result.name)}</h2><p>{escape(result.about)}</p>{keep}"
        f'<div class="plots">{kept}{bill}</div>{_table(COLUMNS, (row.cells() for row in result.rows))}'
        f"{''.join(_losses(row) for row in result.rows if row.lost)}</section>"
    )


def _losses(row: Row) -> str:
    cells = (
        [
            loss.conversation,
            f"after {loss.messages:,} messages {loss.ask}",
            "; ".join([*loss.needs, loss.error]).rstrip("; "),
        ]
        for loss in row.lost[:_MOST_LOSSES]
    )
    more = f"<p>The first {_MOST_LOSSES} probes; --json lists all.</p>" if len(row.lost) > _MOST_LOSSES else ""
    title = f"What {row.method} lost at {row.budget} ({sum(len(loss.needs) for loss in row.lost):,})"
    return (
        f"<details><summary>{escape(title)}</summary>{_table(('Conversation', 'Where', 'Lost'), cells)}{more}</details>"
    )


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{escape(column)}</th>" for column in columns)
    body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows)
    return f'<div class="scroll"><table><tr>{head}</tr>{body}</table></div>'


def _plot(title: str, rows: Sequence[Row], measure: Callable[[Row], float | None]) -> str:
    points = [(row.method, row.tokens, value) for row in rows if (value := measure(row)) is not None]
    if not points:
        return ""
    budgets, top = sorted({tokens for _, tokens, _ in points}), 100 * max(ceil(max(v for *_, v in points) / 100), 1)

    def x(tokens: int) -> float:
        span = budgets[-1] - budgets[0]
        return round(_LEFT + (_RIGHT - _LEFT) * ((tokens - budgets[0]) / span if span else 0.5), 1)

    def y(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * value / top, 1)

    marks = [f'<text x="{x(tokens)}" y="{_BOTTOM + 20}">{tokens:,}</text>' for tokens in budgets]
    marks.append(f'<text x="{(_LEFT + _RIGHT) / 2}" y="{_HEIGHT - 8}">budget, in tokens</text>')
    for level in range(0, top + 1, top // 4):
        marks.append(f'<line x1="{_LEFT}" x2="{_RIGHT}" y1="{y(level)}" y2="{y(level)}"/>')
        marks.append(f'<text class="level" x="{_LEFT - 12}" y="{y(level) + 4}">{level}%</text>')
    for name in METHODS:
        own = [(x(tokens), y(value)) for method, tokens, value in points if method == name]
        dots = "".join(f'<circle cx="{left}" cy="{down}" r="4"/>' for left, down in own)
        line = " ".join(f"{left},{down}" for left, down in own)
        marks.append(f'<g class="{name}"><polyline points="{line}"/>{dots}</g>')
    legend = "".join(f' <span class="{name}">● {name}</span>' for name in METHODS)
    drawing = f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{title}">{"".join(marks)}</svg>'
    return f"<figure><figcaption><b>{title}</b>{legend}</figcaption>{drawing}</figure>"
