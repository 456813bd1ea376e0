"""The `turnfold` command: its sub-commands, and how errors are shown."""

import sys

import typer

from turnfold.cli import intents, sessions, serve
from turnfold.errors import TurnfoldError

app = typer.Typer(
    help="Keep an LLM agent's conversation inside a token budget.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(serve.serve)
app.command()(serve.mcp)
app.add_typer(intents.app, name="intents")
app.add_typer(sessions.app, name="sessions")


def main() -> None:
    try:
        app()
    except TurnfoldError as error:
        typer.echo(f"turnfold: {' '.join(str(error).split())}", err=True)
        sys.exit(1)
