"""Reads a call's arguments: its command, the files that it reads or changes, and the text that it writes."""

import re
from dataclasses import dataclass
from typing import Any

from turnfold.memory.work.reading import shell
from turnfold.memory.work.reading.parsing import parse, spelled
from turnfold.memory.work.reading.shell import Touch
from turnfold.memory.work.reading.vocabulary import names_a_plan, role_of, verb_of
from turnfold.messages import Call

_COMMAND_KEYS = ("command", "cmd", "commands")
_OPERATION_KEYS = ("action", "operation", "method")
_FILE_OPERATION_KEYS = ("command", "type", "mode", *_OPERATION_KEYS)
_PLACE_KEY = re.compile(r"host|server|machine|container|pod|namespace|cluster|cwd|workdir|directory", re.I)
_SQL = re.compile(
    r"\s*(?:(select\s|with \w+ as\b)|insert into\s|update \S+\s+set\s|delete from\s"
    r"|(?:create|drop|alter|truncate)(?: or replace| unique| temp\w*)? (?:table|view|index)\s)",
    re.I,
)
_PATH_KEY = re.compile(
    r"(?:target_?|relative_?|absolute_?|notebook_?)?(?:file|file_?name|(?:file_?)?path)|文件名?|路径", re.I
)
_OLD_KEY = re.compile(r"old|search|find|original", re.I)
_CONTENT_KEY = re.compile(r"new|content|text|diff|patch|edit|replace|code|source|内容", re.I)
_FILE_VERBS = ("read", "written", "changed", "removed")
_MOST_FILES = 20
_MOST_ITEMS = 30


@dataclass(frozen=True, slots=True)
class Request:
    arguments: dict[str, Any]
    """Without the command and the written text."""
    command: str = ""
    touches: tuple[Touch, ...] = ()
    verb: str = ""
    is_attempt: bool = False
    """It runs the agent's own command, query or code, where a failure is trial and error."""
    is_plan: bool = False
    """It writes the agent's to-do list, all of it anew."""

    @property
    def looks(self) -> bool:
        return self.verb in ("looked", "read")

    @property
    def changes(self) -> bool:
        """Whether it is meant to alter something, not just to look."""
        return (bool(self.verb) and not self.looks) or any(touch.verb != "read" for touch in self.touches)

    @property
    def only_reads_files(self) -> bool:
        return self.verb == "read" and bool(self.touches)


def read_call(call: Call) -> Request:
    parsed, verb = parse(call.arguments), verb_of(call.name)
    arguments = parsed if isinstance(parsed, dict) else {"": call.arguments} if call.arguments.strip() else {}
    texts = {key: spelled(value) for key, value in arguments.items() if isinstance(value, str)}
    path = next((text for key, text in texts.items() if _PATH_KEY.fullmatch(key) and _is_path(text)), "")
    if not path:
        for key in _COMMAND_KEYS:
            if command := _command(arguments.get(key)):
                shown, touches, only_reads = shell.read_command(command)
                where = {key: text for key, text in texts.items() if _PLACE_KEY.search(key)}
                return Request(where, shown, touches[:_MOST_FILES], "read" if only_reads else "", is_attempt=True)
        for text in texts.values():
            if touches := shell.patched(text):
                return Request({}, " ".join(touch.path for touch in touches[:3]), touches[:_MOST_FILES], "changed")
        if names_a_plan(call.name) and (plan := _plan(arguments)):
            return Request(plan, verb="written", is_plan=True)
        if statement := _SQL.match(texts.get("sql") or texts.get("query", "")):
            return Request(arguments, verb="looked" if statement[1] else "acted", is_attempt=True)
        return Request(
            arguments, verb=_operation(texts, _OPERATION_KEYS) or verb, is_attempt="(" in texts.get("code", "")
        )
    verb = _operation(texts, _FILE_OPERATION_KEYS) or verb
    verb = "read" if verb == "looked" and re.search("get_?file", call.name, re.I) else verb
    if verb not in _FILE_VERBS:
        return Request(arguments, verb=verb)
    rest = {key: value for key, value in arguments.items() if not (_OLD_KEY.match(key) or _CONTENT_KEY.search(key))}
    new, old = _edit(arguments) if verb != "read" else ("", "")
    return Request(rest, touches=(Touch(path, verb, new, old or None),), verb=verb)


def _operation(texts: dict[str, str], keys: tuple[str, ...]) -> str:
    """The verb of a tool that takes its operation as an argument."""
    return next(filter(None, (verb_of(texts[key][:40]) for key in keys if key in texts)), "")


def _plan(arguments: dict[str, Any]) -> dict[str, Any]:
    """Each item of a to-do list as its words and its status. A list that is merged into the last one is not whole."""
    lists = [(key, value) for key, value in arguments.items() if isinstance(value, list)]
    if len(lists) != 1 or arguments.get("merge") is True:
        return {}
    name, rows = lists[0][0], []
    for item in lists[0][1][:_MOST_ITEMS]:
        fields = {role_of(key): text for key, text in reversed(item.items())} if isinstance(item, dict) else {}
        row = [fields.get("name") or fields.get(""), fields.get("status")]
        if not all(isinstance(text, str) for text in row):
            return {}
        rows.append(row)
    return {name: rows}


def _is_path(text: str) -> bool:
    return 0 < len(text) < 300 and "\n" not in text and "://" not in text


def _command(value: Any) -> str:
    """Shell tools take a line, a list of lines, or an argument vector."""
    if isinstance(value, list) and value and all(isinstance(word, str) for word in value):
        if len(value) == 3 and value[1] in ("-c", "-lc"):
            return spelled(value[2])
        return spelled(("\n" if " " in value[0] else " ").join(value))
    return spelled(value) if isinstance(value, str) else ""


def _edit(arguments: dict[str, Any]) -> tuple[str, str]:
    """What an edit puts in a file, less the lines that it only repeats, and what it takes out."""
    parts: list[tuple[str, str]] = []
    for key, value in arguments.items():
        if isinstance(value, list):
            parts += [_edit(edit) for edit in value[:20] if isinstance(edit, dict)]
        elif isinstance(value, str) and _OLD_KEY.match(key):
            parts.append(("", spelled(value)))
        elif isinstance(value, str) and _CONTENT_KEY.search(key):
            parts.append(shell.sides(spelled(value)) if key in ("diff", "patch") else (spelled(value), ""))
    old = "\n".join(filter(None, (removed for _, removed in parts)))
    repeated = set(old.splitlines())
    return "\n".join(line for added, _ in parts for line in added.splitlines() if line not in repeated), old
