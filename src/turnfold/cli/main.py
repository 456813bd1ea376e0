"""The `turnfold` command: its sub-commands, and how errors are shown."""

import gc
import sys

import typer

from turnfold.cli import compress, intents, serve, sessions, worker
from turnfold.cli.eval import evaluate
from turnfold.cli.terminal import escaped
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
    # Start-up makes many lasting objects and no garbage: collecting at the usual rate costs a tenth of a second.
    gc.set_threshold(50_000)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # The locale may lack users' characters.
    try:
        app()
    except TurnfoldError as error:
        typer.echo(f"turnfold: {escaped(' '.join(str(error).split()))}", err=True)
        sys.exit(1)
