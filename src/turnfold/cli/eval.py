"""`turnfold eval`: reads files of conversations, shows progress, and writes a table, JSON or a page."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from turnfold.cli.compress import Format, PolicyFile
from turnfold.cli.history import History, name_of, read_values
from turnfold.cli.terminal import escaped, progress, say_json
from turnfold.errors import InputError
from turnfold.policy import Policy

if TYPE_CHECKING:
    from turnfold.evaluation.cases import Case
    from turnfold.evaluation.results import Evaluation

_LOSSES_SHOWN = 8


def evaluate(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="One conversation each, or one a line.")],
    budget: Annotated[
        list[int] | None, typer.Option(metavar="N", min=1, help="Repeat it for several. By default, three are chosen.")
    ] = None,
    keep: Annotated[float | None, typer.Option(metavar="SHARE", help="Find the budget that keeps this share.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write JSON in place of the table.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a report with plots.")] = None,
    fidelity: Annotated[bool, typer.Option("--fidelity", help="Measure BERTScore. Needs the models extra.")] = False,
    fidelity_model: Annotated[str | None, typer.Option(metavar="NAME", help="In place of multilingual BERT.")] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", min=1, help="Each file's first N conversations.")] = None,
    format: Format = None,
    policy_file: PolicyFile = None,
) -> None:
    """Replay your own conversations at several budgets, beside a plain window."""
    from turnfold.evaluation import run
    from turnfold.evaluation.fidelity import DEFAULT_MODEL
    from turnfold.evaluation.page import page

    if keep is not None and not 0 < keep <= 1:
        raise InputError(f"--keep is {keep:g}; give a share above 0 and up to 1, such as 0.6")
    if html and (html.is_dir() or not html.parent.is_dir() or html.resolve() in map(Path.resolve, files)):
        raise InputError(f"--html {html}: give a file that is none of the inputs, in a folder that exists")
    sets = _sets(files, Policy.load(policy_file), format, limit)
    model = fidelity_model or (DEFAULT_MODEL if fidelity else None)
    with progress() as show:

        def track(items: Sequence[Any], title: str) -> Iterator[Any]:
            for done, item in enumerate(items):
                show(title, done, len(items))
                yield item

        evaluation = run.evaluate(sets, budget or (), keep=keep, fidelity_model=model, track=track)
    if as_json:
        say_json(asdict(evaluation), indent=2)
    else:
        _show(evaluation)
    if html:
        try:
            html.write_text(page(evaluation), encoding="utf-8", errors="replace")
        except OSError as error:
            raise InputError(f"{html}: {error.strerror}") from None


def _sets(files: Sequence[Path], policy: Policy, format: str | None, limit: int | None) -> dict[str, list["Case"]]:
    """Each labelled file is a set of its own. All other conversations form one."""
    sets: dict[str, list[Case]] = {}
    unlabelled: dict[str, list[Case]] = {}
    for file in dict.fromkeys(files):
        for case in islice(_cases(file, policy, format), limit):
            (sets if case.is_labelled else unlabelled).setdefault(name_of(file), []).append(case)
    if unlabelled:
        name = next(iter(unlabelled)) if len(unlabelled) == 1 else f"{len(unlabelled)} files"
        sets[f"{name}, unlabelled" if sets else name] = [case for cases in unlabelled.values() for case in cases]
    return sets


def _cases(file: Path, policy: Policy, format: str | None) -> Iterator["Case"]:
    from turnfold.evaluation.cases import Case

    for place, value in _conversations(file):
        labels = value if isinstance(value, dict) else {}
        try:
            history = History.of(value)
            options = {"system": history.system, "tools": history.tools, "format": format or history.format}
            case = Case(
                str(labels.get("id") or place), history.messages, policy, probes=labels.get("probes"), **options
            )
            if not case.cuts:
                raise InputError("it holds no messages to replay")
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        yield case


def _conversations(file: Path) -> list[tuple[str, Any]]:
    """A file's values are its messages, or its conversations, or one list of conversations."""
    name, values = name_of(file), list(read_values(file))
    if len(values) == 1:
        only = values[0][1]
        if isinstance(only, list) and only and _is_conversation(only[0]):
            return [(f"{name}, conversation {at}", each) for at, each in enumerate(only, 1)]
        return [(name, only)]
    if _is_conversation(values[0][1]):
        return [(f"{name}, line {line}", value) for line, value in values]
    return [(name, [value for _, value in values])]


def _is_conversation(value: Any) -> bool:
    return isinstance(value, list) or (isinstance(value, dict) and not value.keys() & {"role", "type"})


def _show(evaluation: "Evaluation") -> None:
    from rich.table import Table
    from rich.text import Text

    from turnfold.cli.explanation import print_sections
    from turnfold.evaluation.results import COLUMNS

    sections: list[Table | Text] = []
    for result in evaluation.sets:
        table = Table(*COLUMNS, box=None, pad_edge=False, header_style="dim")
        for column in table.columns[2:]:
            column.justify = "right"
        for row in result.rows:
            table.add_row(*row.cells(), style="bold" if row.method == "turnfold" else None)
        sections += [Text.assemble((escaped(result.name), "bold"), (f"  {result.about}", "dim")), table]
        if result.keep:
            sections.append(Text(str(result.keep), "bold"))
        if row_with_losses := next((row for row in result.rows[::-1] if row.lost and row.method == "turnfold"), None):
            lost = list(dict.fromkeys(need[:80] for loss in row_with_losses.lost for need in loss.needs))
            more = f"; and {len(lost) - _LOSSES_SHOWN:,} more (see --html or --json)" * (len(lost) > _LOSSES_SHOWN)
            sections.append(Text(escaped(f"Lost at {row_with_losses.budget}: {'; '.join(lost[:_LOSSES_SHOWN])}{more}")))
    print_sections([*sections, Text(escaped("\n".join(evaluation.notes)), "dim")])
