"""Reads a result: takes it out of its wrapper, and decides whether the call failed and why."""

import ast
import json
import re
import warnings
from dataclasses import dataclass
from typing import Any

from turnfold.memory.work.reading import vocabulary as known
from turnfold.memory.work.reading.calls import Request
from turnfold.memory.work.reading.lines import clip, is_error, is_raised
from turnfold.memory.work.reading.parsing import parse, spelled
from turnfold.messages import Result

_EDGE = 3000
_LONGEST_REASON = 160
_LONGEST_LITERAL = 50_000
_EXIT = re.compile(
    r"^[\[<(]?(?:(?:the )?(?:command|process) (?:\w+ ){1,2}with )?(?:exit|return)(?:ed with)?[ _]?(?:code|status)"
    r"[>:= ]{1,3}(-?\d{1,3})\b.{0,20}$|^退出码[：: ]{0,2}(-?\d{1,3})",
    re.I | re.M,
)
_WRAPPER_LINE = re.compile(r"^(?:</?[a-z_]{1,20}>|Output:|Wall time:.{0,30})\r?$\n?", re.M)
_ERROR_TAG = re.compile(r"<(?:\w+_)?error>|</(?:\w+_)?error>")
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}[A-Za-z]")
_EXCEPTION = re.compile(
    r"\(?[\w.]{1,80}(?:Error|Exception)\b[:()]|(?:HTTP(?:/[\d.]+)? )[45]\d\d\b|[45]\d\d [A-Z][a-z]+ "
)
_TRACEBACK = re.compile(r"^Traceback \(most recent call last\)|^panic: |^Exception in thread ", re.M)
_EXIT_KEYS = ("exit_code", "exitCode", "returncode", "return_code", "exit_status")
_STREAMS = ("stdout", "output", "stderr")
_HTTP_KEYS = ("status", "status_code", "statusCode", "http_status")
_SEARCHES = ("grep", "rg", "git grep")


@dataclass(frozen=True, slots=True)
class Outcome:
    failed: bool
    exit_code: str
    reason: str
    text: str
    """The output, where it is not data."""
    data: dict[str, Any] | list[Any] | None


def read_result(result: Result, request: Request) -> Outcome:
    text, data, code = _unwrapped(result.text, request)
    if data is not None:
        reason = _reported_failure(data, request) if isinstance(data, dict) and not request.only_reads_files else None
        return Outcome(result.failed or reason is not None or code not in ("", "0"), code, reason or "", "", data)
    if code == "1" and not text and request.command.rpartition("| ")[2].startswith(_SEARCHES):
        return Outcome(False, "", "", "", None)
    failed = result.failed or code not in ("", "0") or _reads_as_failure(text, request, bool(code))
    text = _ERROR_TAG.sub("", text) if failed else text
    return Outcome(failed, code, _reason(text) if failed else "", text, None)


def _unwrapped(text: str, request: Request) -> tuple[str, dict[str, Any] | list[Any] | None, str]:
    """The output as text or as data, and the exit code if one is given."""
    data, code = _data(text), ""
    if isinstance(data, dict) and any(isinstance(data.get(stream), str) for stream in _STREAMS):
        holders = [data, *(value for value in data.values() if isinstance(value, dict))]
        code = next((spelled(h[key]) for h in holders for key in _EXIT_KEYS if isinstance(h.get(key), str)), "")
        if code or "stdout" in data:
            text, data = "\n".join(spelled(data[stream]) for stream in _STREAMS if data.get(stream)), None
    elif blocks := _text_blocks(data):
        text, data = blocks, None
    if data is not None:
        return "", data, code
    found = _EXIT.search(text, 0, 300) or _EXIT.search(text, max(len(text) - 200, 0))
    if found and not code:
        code, text = found[1] or found[2], text[: found.start()] + text[found.end() :]
    if code or request.command:
        text = _COLOUR.sub("", _WRAPPER_LINE.sub("", text))
    return text.strip("\r\n").rstrip(), _data(text), code


def _data(text: str) -> dict[str, Any] | list[Any] | None:
    """Frameworks pass on a tool's return value as JSON, or as Python prints it."""
    value = parse(text)
    if value is None and len(text) < _LONGEST_LITERAL and text.startswith(("{'", "[{'", "[(", "['")):
        try:
            with warnings.catch_warnings(action="ignore"):
                value = parse(json.dumps(ast.literal_eval(text)))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return None
    return value if isinstance(value, dict | list) else None


def _text_blocks(data: Any) -> str:
    """The text of an MCP result."""
    blocks = data.get("content") if isinstance(data, dict) and set(data) <= {"content", "isError"} else data
    if not isinstance(blocks, list) or (isinstance(data, dict) and data.get("isError")):
        return ""
    if all(isinstance(block, dict) and block.get("type") == "text" and "text" in block for block in blocks):
        return "\n".join(spelled(block["text"]) for block in blocks)
    return ""


def _reported_failure(data: dict[str, Any], request: Request) -> str | None:
    """Why the call failed, if the data says that it did. A look at a failed job is not a failed look."""
    fields = {key.lower(): value for key, value in data.items()}
    error = next(
        (fields[key] for key in known.ERROR_KEYS if fields.get(key) not in (None, False, "0", "", [], {})), None
    )
    message = next((fields[key] for key in known.MESSAGE_KEYS if fields.get(key)), None)
    statuses = [str(value).lower() for key, value in data.items() if known.role_of(key) == "status" and value]
    is_entity = not request.changes and any(known.role_of(key) == "id" and "request" not in key.lower() for key in data)
    code = next((str(fields[key]) for key in known.CODE_KEYS if fields.get(key)), "0")
    refused = (
        any(fields.get(key) is False for key in known.SUCCESS_KEYS)
        or fields.get("iserror") is True
        or fields.get("is_error") is True
        or any(re.fullmatch(r"[45]\d\d", str(data.get(key))) for key in _HTTP_KEYS)
    )
    hinted = (
        error is not None
        or any(status in known.BAD_STATUS for status in statuses)
        or (message is not None and _is_bad_code(code) and str(message).lower() not in known.GOOD_STATUS)
    )
    if not refused and (is_entity or not hinted or any(fields.get(key) is True for key in known.SUCCESS_KEYS)):
        return None
    told = [part for source in (error, message or fields.get("content")) for part in _scalars(source)]
    return clip(": ".join(dict.fromkeys(told[:4])), _LONGEST_REASON)


def _is_bad_code(code: str) -> bool:
    return code.lstrip("-").isdigit() and not re.fullmatch(r"0+|1|20\d0*|10000", code)


def _scalars(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = [member for key, member in value.items() if (key, member) != ("type", "text")]
    if isinstance(value, list):
        return [text for member in value[:4] for text in _scalars(member)]
    return [spelled(value)] if isinstance(value, str) and value else []


def _reads_as_failure(text: str, request: Request, exited_well: bool) -> bool:
    opening, ending = text[:300].lstrip().partition("\n")[0].rstrip(), text[-_EDGE:]
    if request.only_reads_files and (exited_well or text.count("\n") > 2):
        return False
    # A pipe into `tail` hides the exit code of the tests before it.
    if request.verb not in ("looked", "read") and known.FAILED_TALLY.search(ending[-300:]):
        return True
    if exited_well:
        return False
    if _ERROR_TAG.match(opening) or known.FAILURE_OPENING.match(opening) or _EXCEPTION.match(opening):
        return True
    if request.command and "\n" not in text and re.match(r"[\w/.-]+: ", opening) and is_error(opening):
        return True
    return bool(_TRACEBACK.match(opening) or (request.verb not in ("looked", "read") and _TRACEBACK.search(ending)))


def _reason(text: str) -> str:
    """The last exception, or else the first line that reports an error, or else the last line."""
    sample = (
        text if len(text) <= 2 * _EDGE else text[:_EDGE].rpartition("\n")[0] + "\n" + text[-_EDGE:].partition("\n")[2]
    )
    lines = [line.strip() for line in sample.splitlines() if line.strip()] or [text]
    errors = [line for line in lines if is_error(line[:400])]
    raised = [line for line in errors if is_raised(line[:400])]
    return clip(" ".join((raised[-1:] or errors[:1] or lines[-1:])[0].split()), _LONGEST_REASON)
