"""The `turnfold` command: its sub-commands, and how errors are shown."""

import sys

import typer

from turnfold.cli import intents
from turnfold.errors import TurnfoldError

app = typer.Typer(
    help="Keep an LLM agent's conversation inside a token budget.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(intents.app, name="intents")


def main() -> None:
    try:
        app()
    except TurnfoldError as error:
        typer.echo(f"turnfold: {' '.join(str(error).split())}", err=True)
        sys.exit(1)
