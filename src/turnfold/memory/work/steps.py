"""One call with its result. The result is read when it is first needed, since most of a long run never is."""

from collections.abc import Container
from dataclasses import dataclass, field

from turnfold.memory.work.pieces import Piece, mentions_in
from turnfold.memory.work.reading import findings
from turnfold.memory.work.reading.calls import Request
from turnfold.memory.work.reading.data import identifier, tree
from turnfold.memory.work.reading.envelopes import is_verdict, payload
from turnfold.memory.work.reading.lines import is_error
from turnfold.memory.work.reading.outcomes import read_result
from turnfold.memory.work.reading.parsing import spelled
from turnfold.memory.work.reading.vocabulary import SUCCESS
from turnfold.messages import Call, Message, Result
from turnfold.text.sentences import one_line

_LONGEST_COMMAND = 160


@dataclass(frozen=True, slots=True)
class Reading:
    head: Piece
    """The step itself. Its text is the command, for a tool that takes one."""
    arguments: Piece
    result: Piece | None
    """None where there is nothing to show, or where it is a file's content."""
    contents: tuple[tuple[Piece, ...], ...]
    """What was found or put in each file that the step touched."""
    status: str
    """done, failed, or promised while there is no result."""
    exit_code: str = ""
    reason: str = ""
    is_empty: bool = False
    verdict: tuple[Piece, ...] = ()
    """The tool's own words on how the call went, where they do not plainly say that it went well."""

    @property
    def is_state(self) -> bool:
        """Whether the result is data about the world, as against a report on the call."""
        return self.status == "done" and self.result is not None and self.result.kind != "text"


@dataclass(eq=False, slots=True)
class Step:
    number: int
    message: Message
    call: Call
    request: Request
    result: Result | None = None
    answer: Message | None = None
    """The message that holds the result."""
    _reading: Reading | None = field(default=None, repr=False)

    def answered(self, result: Result | None, answer: Message | None) -> None:
        self.result, self.answer, self._reading = result, answer, None

    @property
    def reading(self) -> Reading:
        if self._reading is None:
            self._reading = self._read()
        return self._reading

    @property
    def signature(self) -> str:
        """The same for two runs of one call. A command's other arguments, such as a timeout, do not count."""
        request = self.request
        if request.is_plan:
            return self.call.name
        is_plain_command = request.command and not request.changes
        return f"{self.call.name} {(request.command, request.arguments) if is_plain_command else self.call.arguments}"

    @property
    def is_told_by_its_file(self) -> bool:
        """A plain read needs no line of its own."""
        return self.request.only_reads_files and self.reading.status == "done" and not self.reading.result

    def _read(self) -> Reading:
        request = self.request
        command, arguments = one_line(request.command, _LONGEST_COMMAND), tree(request.arguments)
        head = Piece("head", command, self.call.name, words=mentions_in(command) or arguments.words[:12])
        if self.result is None:
            return Reading(head, arguments, None, (), "promised")
        outcome = read_result(self.result, request)
        text = outcome.text if outcome.data is None else ""
        result: Piece | None = None
        contents = tuple(findings.source(touch.text) for touch in request.touches)
        if outcome.data and outcome.failed:
            result = _without(tree(payload(outcome.data)), outcome.reason)
        elif outcome.data and not (request.only_reads_files and _file_text(outcome.data)):
            result = tree(data) if (data := payload(outcome.data)) else None
        elif request.only_reads_files and not outcome.failed:
            contents = (findings.source(text or _file_text(outcome.data)),)
        elif request.touches and request.verb and not outcome.failed:
            # An editor echoes the file. Only its complaints are news.
            complaints = "\n".join(filter(is_error, text[:2000].splitlines()))
            result = findings.output(complaints) if complaints else None
        elif text and not (request.is_plan and not outcome.failed):
            result = findings.output(text, without=outcome.reason)
        status, is_empty = "failed" if outcome.failed else "done", not text and not outcome.data
        verdict = _verdict(result, request, outcome.data or ()) if result and not outcome.failed else ()
        return Reading(head, arguments, result, contents, status, outcome.exit_code, outcome.reason, is_empty, verdict)


def _verdict(result: Piece, request: Request, outermost: Container[str]) -> tuple[Piece, ...]:
    """No list of words knows every way to refuse, so such words are shown in place of an "ok" that might be false."""
    if request.looks or request.command:
        return ()
    if result.kind == "text":
        said = result.children[:1] if request.changes or result.members == 1 else ()
    else:
        fields = () if identifier(result) else (field for field in result.children if field.key in outermost)
        said = tuple(field for field in fields if field.kind == "value" and is_verdict(field.key))[:2]
    return () if not said or any(SUCCESS.search(piece.text) for piece in said) else (result, *said)


def _file_text(data: object) -> str:
    """Some file readers wrap the text in JSON."""
    content = data.get("content") if isinstance(data, dict) else None
    return spelled(content) if isinstance(content, str) else ""


def _without(record: Piece, reason: str) -> Piece:
    """An error's data, less what the word "failed" and the reason have said."""
    record.anchors = ()
    record.children = tuple(
        _without(child, reason) if child.children else child
        for child in record.children
        if child.children or (child.text not in reason and child.text not in ("false", "error"))
    )
    return record
