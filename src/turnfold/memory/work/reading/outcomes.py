"""Decides whether a call failed and why, and whether its result is data or text."""

import re
from dataclasses import dataclass

from turnfold.memory.work.reading import vocabulary as known
from turnfold.memory.work.reading.calls import Request
from turnfold.memory.work.reading.envelopes import refusal
from turnfold.memory.work.reading.lines import is_error, is_raised
from turnfold.memory.work.reading.notations import document
from turnfold.memory.work.reading.parsing import Data
from turnfold.memory.work.reading.wrappers import introduced, unwrapped
from turnfold.messages import Result
from turnfold.text.sentences import one_line

_EDGE = 3000
_LONGEST_REASON = 160
_ERROR_TAG = re.compile(r"</?(?:\w+_)?error>")
_HEADINGS = re.compile(r"(?:\s*#{1,6} (?!Error).{1,30}\n)*\s*(?:#{1,6} |[❌✗✘] ?)?")
_EXCEPTION = re.compile(
    r"\(?[\w.]{1,80}(?:Error|Exception|\.errors\.\w+)\b[:()]|(?:HTTP(?:/[\d.]+)? )[45]\d\d\b|[45]\d\d [A-Z][a-z]+ "
)
_TRACEBACK = re.compile(r"^Traceback \(most recent call last\)|^panic: |^Exception in thread ", re.M)
_SEARCHES = ("grep", "rg", "git grep")


@dataclass(frozen=True, slots=True)
class Outcome:
    failed: bool
    exit_code: str
    reason: str
    text: str
    data: Data | None


def read_result(result: Result, request: Request) -> Outcome:
    text, data, code, is_flagged = unwrapped(result.text, request)
    if code == "1" and not text and request.command.rpartition("| ")[2].startswith(_SEARCHES):
        return Outcome(False, "", "", "", None)
    failed = result.failed or is_flagged or code not in ("", "0")
    if data is None:
        if failed or _reads_as_failure(text, request, exited_well=bool(code)):
            text = _ERROR_TAG.sub("", text)
            return Outcome(True, code, _reason(text), text, None)
        # What a shell or a file gives is remembered as its lines, which is how the agent would search or edit it.
        data = None if request.command or request.touches else introduced(text) or document(text)
    reason = refusal(data, request) if isinstance(data, dict) and not request.only_reads_files else None
    return Outcome(failed or reason is not None, code, one_line(reason or "", _LONGEST_REASON), text, data)


def _reads_as_failure(text: str, request: Request, exited_well: bool) -> bool:
    opening, ending = _HEADINGS.sub("", text[:300], 1).partition("\n")[0].rstrip(), text[-_EDGE:]
    if request.only_reads_files and (exited_well or text.count("\n") > 2):
        return False
    # A pipe into `tail` hides the exit code of the tests before it.
    if not request.looks and known.FAILED_TALLY.search(ending[-300:]):
        return True
    if exited_well:
        return False
    if any(pattern.match(opening) for pattern in (_ERROR_TAG, known.FAILURE_OPENING, _EXCEPTION, _TRACEBACK)):
        return True
    if "\n" not in text and request.command:
        return bool(re.match(r"[\w/.-]+: ", opening)) and is_error(opening)
    if request.changes and not request.command and known.REFUSAL.match(opening):
        return not known.SUCCESS.search(opening)
    return not request.looks and bool(_TRACEBACK.search(ending))


def _reason(text: str) -> str:
    """The last exception, or else the first line that reports an error, or else the last line."""
    sample = (
        text if len(text) <= 2 * _EDGE else text[:_EDGE].rpartition("\n")[0] + "\n" + text[-_EDGE:].partition("\n")[2]
    )
    lines = [line.strip() for line in sample.splitlines() if line.strip(" \t") not in ("", "### Error")] or [text]
    errors = [line for line in lines if is_error(line[:400]) or _EXCEPTION.match(line)]
    raised = [line for line in errors if is_raised(line[:400])]
    return one_line((raised[-1:] or errors[:1] or lines[-1:])[0], _LONGEST_REASON)
