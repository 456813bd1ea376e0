"""All that commands write: lines, JSON and progress. Other people's text never acts on the terminal."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import typer

# Control characters but for tab and line feed, overrides of the writing direction, and halves of surrogate pairs.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escaped(text: str) -> str:
    """Each such character as JSON spells it, so that JSON text keeps its meaning."""
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def say(line: str, *, err: bool = False) -> None:
    typer.echo(escaped(line), err=err)


def say_json(value: Any, indent: int | None = None) -> None:
    say(json.dumps(value, ensure_ascii=False, indent=indent))


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Takes a step's name, how much is done and how much there is. A bar on a terminal; in a log, a line a tenth."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("")

        def show(step: str, done: int, total: int) -> None:
            bar.update(task, description=escape(escaped(step)), completed=done, total=total)
            if not console.is_terminal and 10 * done // total != 10 * (done - 1) // total:
                say(f"{step}: {done} of {total}" if done else step, err=True)

        yield show
