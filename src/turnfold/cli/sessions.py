"""`turnfold sessions`: look into a store, move it, and erase from it."""

import io
import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from turnfold.cli.terminal import escaped, say_json
from turnfold.errors import InputError
from turnfold.policy import Policy

if TYPE_CHECKING:
    from turnfold.sessions import Memory, Session

app = typer.Typer(help="List, search, export, import and erase stored sessions.", no_args_is_help=True)

Store = Annotated[str, typer.Argument(metavar="STORE", help="A SQLite file, or a store's URL.")]
Archive = Annotated[str | None, typer.Option(metavar="URL", help="The search archive that goes with a Redis store.")]
Id = Annotated[str, typer.Argument(metavar="SESSION", help="The session's id.")]
OneSession = Annotated[str | None, typer.Option(metavar="ID", help="Only this session.")]
User = Annotated[str | None, typer.Option(metavar="ID", help="The user that it belongs to.")]
Reveal = Annotated[bool, typer.Option("--reveal", help="Show real values in place of masks.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


@app.command("list")
def list_sessions(store: Store, user: User = None, as_json: Json = False, archive: Archive = None) -> None:
    """List sessions, last updated first."""
    with _open(store, archive) as memory:
        rows = [
            each._asdict() | {"updated": each.updated.isoformat(timespec="seconds")} for each in memory.sessions(user)
        ]
    _show(rows, ("id", "user", "records", "updated"), as_json, "No sessions.")


@app.command()
def facts(
    store: Store,
    session: Id,
    user: User = None,
    history: Annotated[bool, typer.Option("--history", help="Also show the values that were replaced.")] = False,
    as_of: Annotated[int | None, typer.Option(metavar="TURN", min=0, help="The state at the end of a turn.")] = None,
    reveal: Reveal = False,
    as_json: Json = False,
    archive: Archive = None,
) -> None:
    """Show what a session holds to be true, and where each fact came from."""
    with _open(store, archive) as memory:
        found = _session(memory, session, user)
        rows = _rows(found.facts(as_of=as_of, replaced=history), found, reveal)
    columns = ("session", "turn", "source", "kind", "key", "value", "status", *(["replaced_at"] if history else []))
    _show(rows, columns, as_json, "No facts.")


@app.command()
def search(
    store: Store,
    query: Annotated[str, typer.Argument(help="Words to search for.")],
    user: User = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="This session and its user's others.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most passages to show.")] = 10,
    reveal: Reveal = False,
    as_json: Json = False,
    archive: Archive = None,
) -> None:
    """Search a user's sessions."""
    if user is None and session is None:
        raise InputError("say where to search: give --user, --session or both")
    with _open(store, archive) as memory:
        found = _session(memory, session, user)
        rows = _rows(found.recall(query, limit), found, reveal)
    rows = [row | {"session": row["session"] or found.id} for row in rows]
    _show(rows, ("session", "turn", "date", "source", "text"), as_json, "Nothing matches.")


@app.command()
def export(
    store: Store,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="A new file that only you can read.")] = None,
    user: User = None,
    session: OneSession = None,
    archive: Archive = None,
) -> None:
    """Write whole logs, with real values, as JSON Lines."""
    with _open(store, archive) as memory:
        if user is not None or session is not None:
            user = _session(memory, session, user).user
        lines = (line.encode() for line in memory.dump(user=user, session=session))
        if not out:
            sys.stdout.buffer.writelines(lines)
            return
        try:
            out.touch(0o600, exist_ok=False)
            with out.open("wb") as file:
                file.writelines(lines)
        except OSError as error:
            raise InputError(f"{out}: {error.strerror}") from error


@app.command("import")
def import_sessions(
    store: Store,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What `sessions export` wrote.")],
    archive: Archive = None,
) -> None:
    """Add exported sessions to a store, which is created if need be."""
    try:
        with file.open("rb") as data, _open(store, archive, creates=True) as memory:
            count = memory.load(io.TextIOWrapper(data, json.detect_encoding(data.peek(4))))
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from error
    except UnicodeDecodeError:
        raise InputError(f"{file}: it is not UTF-8 text, as an export is") from None
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    typer.echo(f"Sessions imported: {count}.")


@app.command()
def erase(
    store: Store,
    user: User = None,
    session: OneSession = None,
    fact: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Only this: a fact's key, or the very words.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    archive: Archive = None,
) -> None:
    """Erase a user, a session or a fact for good."""
    if user is None and session is None:
        raise InputError("say what to erase: give --user, --session or both")
    with _open(store, archive) as memory:
        named = {"fact": fact, "session": session, "user": user}
        what = " of ".join(f"{name} {value!r}" for name, value in named.items() if value is not None)
        if not yes:
            typer.confirm(f"Erase {what}? This cannot be undone.", abort=True)
        if not (count := memory.forget(user=user, session=session, fact=fact)):
            raise InputError(f"{store} holds no {what}")
    typer.echo(f"Erased {what}. Messages erased or changed: {count}.")


def _open(store: str, archive: str | None, *, creates: bool = False) -> "Memory":
    from turnfold.sessions import Memory

    if not creates and "://" not in store and not Path(store).expanduser().exists():
        raise InputError(f"{store}: there is no such store")
    return Memory(store, archive=archive, policy=Policy.load())


def _session(memory: "Memory", session: str | None, user: str | None) -> "Session":
    """The one that is named, or else the user's latest."""
    found = [each for each in memory.sessions(user) if session in (None, each.id)]
    if user is None and len(found) > 1 and not (found := [each for each in found if each.user is None]):
        raise InputError(f"several users have a session {session!r}; give --user")
    if not found:
        name, owner = f" {session!r}" if session else "", f" of user {user!r}" if user else ""
        raise InputError(f"there is no session{name}{owner}; `turnfold sessions list` shows those that exist")
    return memory.session(found[0].id, found[0].user)


def _rows(records: Iterable[Any], session: "Session", reveal: bool) -> list[dict[str, Any]]:
    def shown(value: Any) -> Any:
        return session.reveal(value) if reveal and isinstance(value, str) else value

    return [{name: shown(value) for name, value in asdict(record).items()} for record in records]


def _show(rows: list[dict[str, Any]], columns: Sequence[str], as_json: bool, when_empty: str) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    if as_json:
        for row in rows:
            say_json(row)
        return
    table = Table(*(Column(name.replace("_", " "), overflow="fold") for name in columns), box=None, pad_edge=False)
    for row in rows:
        cells = ("" if row[name] is None else str(row[name]) for name in columns)
        table.add_row(*(Text(escaped(" ".join(cell.split()))) for cell in cells))
    Console().print(table if rows else when_empty)
