"""`turnfold compress` and `turnfold explain`: one view, as JSON or for people."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from turnfold.cli.history import History, name_of, read_history
from turnfold.cli.terminal import say_json
from turnfold.errors import InputError
from turnfold.policy import Policy
from turnfold.records import View

File = Annotated[
    Path | None,
    typer.Argument(metavar="FILE", help="A JSON list, JSON Lines or a request body. Standard input if left out, or -."),
]
Budget = Annotated[int, typer.Option(metavar="N", help="The most tokens that the whole request may take.")]
Format = Annotated[
    str | None, typer.Option(metavar="NAME", help="chat, responses or anthropic. By default the messages tell.")
]
PolicyFile = Annotated[Path | None, typer.Option("--policy", metavar="FILE", help="Settings, in TOML.")]
LlmUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="An OpenAI-compatible API for summaries, ending in /v1.")
]
LlmModel = Annotated[str | None, typer.Option(metavar="NAME", help="The model's name at --llm-url.")]


def compress(
    file: File = None,
    *,
    budget: Budget,
    format: Format = None,
    policy_file: PolicyFile = None,
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
) -> None:
    """Fit a history to a budget, and write the view as JSON."""
    view = _view(_history(file, format), budget, _policy(policy_file, llm_url, llm_model))
    say_json(view, indent=2)


def explain(
    file: File = None,
    *,
    budget: Budget,
    format: Format = None,
    policy_file: PolicyFile = None,
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
) -> None:
    """Show what a budget keeps, folds and recalls, and why."""
    from turnfold.cli.explanation import show

    history, policy = _history(file, format), _policy(policy_file, llm_url, llm_model)
    show(name_of(file), history, _view(history, budget, policy), policy)


def _policy(file: Path | None, llm_url: str | None, llm_model: str | None) -> Policy:
    policy = Policy.load(file)
    return replace(policy, llm_url=llm_url or policy.llm_url, llm_model=llm_model or policy.llm_model)


def _history(file: Path | None, format: str | None) -> History:
    if file is None and sys.stdin.isatty():
        raise InputError("give a FILE, or pipe a history to standard input")
    history = read_history(file)
    return replace(history, format=format or history.format)


def _view(history: History, budget: int, policy: Policy) -> View:
    from turnfold.pipeline.stateless import compress

    return compress(
        history.messages, budget, system=history.system, tools=history.tools, format=history.format, policy=policy
    )
