"""The `turnfold` command: its sub-commands, and how errors are shown."""

import gc
import os
import sys

import typer

from turnfold.cli import compress, intents, serve, sessions, worker
from turnfold.cli.eval import evaluate
from turnfold.cli.terminal import say
from turnfold.errors import TurnfoldError

app = typer.Typer(
    help="Keep an LLM agent's conversation inside a token budget.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(compress.compress)
app.command()(compress.explain)
app.command("eval")(evaluate)
app.command()(serve.serve)
app.command()(serve.mcp)
app.command()(worker.worker)
app.add_typer(intents.app, name="intents")
app.add_typer(sessions.app, name="sessions")


def main() -> None:
    """The program. It may end the process outright; `run` never does."""
    # Start-up makes many lasting objects and no garbage: collecting at the usual rate costs a tenth of a second.
    gc.set_threshold(50_000)
    try:
        run()
    except SystemExit as end:
        if not end.code and sys.argv[1:2] in (["compress"], ["explain"]):
            # These have nothing to save, and freeing the vocabularies would take another tenth.
            sys.stdout.flush()
            os._exit(0)
        raise


def run() -> None:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # The locale may lack users' characters.
    try:
        app()
    except TurnfoldError as error:
        say(f"turnfold: {' '.join(str(error).split())}", err=True)
        sys.exit(1)
