"""Takes a tool's output out of what a shell, MCP, HTTP or the agent's framework put around it."""

import html
import re
from typing import Any, NamedTuple

from turnfold.memory.work.reading.calls import Request
from turnfold.memory.work.reading.notations import printed_object
from turnfold.memory.work.reading.parsing import Data, parse, spelled

_EXIT = re.compile(
    r"^[\[<(]?(?:(?:the )?(?:command|process) (?:\w+ ){1,2}with )?(?:exit|return)(?:ed with)?[ _]?(?:code|status)"
    r"[>:= ]{1,3}(-?\d{1,3})\b.{0,20}$|^退出码[：: ]{0,2}(-?\d{1,3})",
    re.I | re.M,
)
_EXIT_KEYS = ("exit_code", "exitCode", "returncode", "return_code", "exit_status")
_STREAMS = ("stdout", "output", "stderr")
_SHELL_FRAME = re.compile(
    r"^(?:</?[a-z_]{1,20}>|(?:Command o|O)utput:|Wall time:.{0,30}|\[?Command (?:completed|finished).{0,30})\r?$\n?"
    r"|\x1b\[[0-9;]{0,20}[A-Za-z]",
    re.M,
)
_REMINDER = re.compile(r"^<system[-_]reminder>.*?(?:</system[-_]reminder>|\Z)", re.S | re.M)
_MCP_KEYS = frozenset({"content", "isError", "is_error", "structuredContent", "structured_content", "meta", "_meta"})
_MCP_BLOCKS = ("text", "image", "audio", "resource", "resource_link")
_HTTP_HEAD = re.compile(r"HTTP/[\d.]+ [23]\d\d\b.*\n(?:[\w-]+: .*\n)++\r?\n(?=\S)")
_INTRODUCTION = re.compile(r"(?:[^\n{\[]{1,80}[:：]\s*)?(?:```\w*\s*)?(?=[{\[])")
_PAGE = re.compile(r"\s*<(?:!doctype html|html)\b", re.I)
_UNSEEN = re.compile(r"<(script|style|svg|nav)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)", re.I | re.S)
_TAG = re.compile(r"</?(?:(p|div|br|li|tr|h\d|title|section|table)\b|[a-z!])[^<>]*>", re.I)
_LONGEST_PAGE = 500_000


class Output(NamedTuple):
    text: str
    data: Data | None
    """The same text as data, where it is JSON or a printed object."""
    exit_code: str
    is_flagged: bool
    """The wrapper says that the call failed."""


def unwrapped(text: str, request: Request) -> Output:
    data, code, is_flagged = _data(text), "", False
    if (streams := _streams(data)) is not None:
        (text, code), data = streams, None
    elif blocks := _mcp_texts(data):
        is_flagged = isinstance(data, dict) and True in (data.get("isError"), data.get("is_error"))
        text, records = "\n".join(blocks), [_data(block) for block in blocks if len(blocks) > 1]
        data = records if records and all(records) else None
    if data is not None:
        return Output(text, data, code, is_flagged)
    found = _EXIT.search(text, 0, 300) or _EXIT.search(text, max(len(text) - 200, 0))
    if found and not code:
        code, text = found[1] or found[2], text[: found.start()] + text[found.end() :]
    if code or request.command:
        text = _SHELL_FRAME.sub("", text)
    text = (_REMINDER.sub("", text) if "reminder>" in text else text).strip("\r\n").rstrip()
    if request.only_reads_files:
        # A viewer announces the file that it is about to show.
        announcement, _, content = text.partition("\n")
        text = content if announcement.endswith(":") and request.touches[0].path in announcement and content else text
    else:
        text = text[head.end() :] if (head := _HTTP_HEAD.match(text)) else text
        text = _visible(text[:_LONGEST_PAGE]) if _PAGE.match(text) else text
    return Output(text, _data(text), code, is_flagged)


def introduced(text: str) -> Data | None:
    """The data after a few words such as "Search results:", or in a code fence."""
    opening = _INTRODUCTION.match(text)
    return _data(text[opening.end() :].removesuffix("```")) if opening and opening.end() else None


def _data(text: str) -> Data | None:
    value = parse(text)
    return value if isinstance(value, dict | list) else printed_object(text)


def _streams(data: Data | None) -> tuple[str, str] | None:
    """A command's output and exit code, where they came as JSON."""
    if not isinstance(data, dict) or not any(isinstance(data.get(stream), str) for stream in _STREAMS):
        return None
    holders = [data, *(value for value in data.values() if isinstance(value, dict))]
    code = next((spelled(h[key]) for h in holders for key in _EXIT_KEYS if isinstance(h.get(key), str)), "")
    text = "\n".join(spelled(data[stream]) for stream in _STREAMS if data.get(stream))
    return (text, code) if code or "stdout" in data else None


def _mcp_texts(data: Data | None) -> list[str]:
    blocks: Any = data.get("content") if isinstance(data, dict) and data.keys() <= _MCP_KEYS else data
    if not isinstance(blocks, list) or not all(isinstance(b, dict) and b.get("type") in _MCP_BLOCKS for b in blocks):
        return []
    holders = (block["resource"] if isinstance(block.get("resource"), dict) else block for block in blocks)
    return [spelled(holder["text"]) for holder in holders if "text" in holder]


def _visible(page: str) -> str:
    return html.unescape(_TAG.sub(lambda tag: "\n" if tag[1] else " ", _UNSEEN.sub("", page))).strip()
