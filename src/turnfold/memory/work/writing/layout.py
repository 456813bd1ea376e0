"""Lays the chosen pieces out as lines: the files, then the steps in order, each as action → result."""

from collections.abc import Container, Iterator

from turnfold.memory.focus import Focus
from turnfold.memory.work.carried import FILE_SEPARATOR, is_step
from turnfold.memory.work.choosing.scene import Scene
from turnfold.memory.work.files import Visit
from turnfold.memory.work.pieces import Piece
from turnfold.memory.work.reading.vocabulary import WORDING
from turnfold.memory.work.state import values
from turnfold.memory.work.steps import Step
from turnfold.memory.work.writing.notation import Cells, Notation, pairs
from turnfold.messages import Message
from turnfold.text.blocks import audit_line, heading, quote

_WORTH_COUNTING = 10
_VERB_ORDER = ("read", "written", "changed", "restored", "removed")


class Layout:
    def __init__(self, scene: Scene, chosen: Container[Piece], focus: Focus) -> None:
        self._scene, self._chosen, self._focus = scene, chosen, focus
        self._labels, self._words = focus.labels, WORDING[focus.language]
        self._notation = Notation(chosen, self._words)

    def text(self) -> str:
        return "\n".join(self._audit() if self._focus.policy.style == "audit" else self._compact())

    def _compact(self) -> Iterator[str]:
        steps_heading = "actions" if self._scene.shows_actions else "state"
        for key, lines in (("files", self._file_lines()), (steps_heading, self._step_lines())):
            for at, line in enumerate(lines):
                yield (heading(key, self._focus.language) if not at else "") + quote(line)

    def _file_lines(self) -> list[str]:
        """One line for each thing that was done, such as "read by bash", with all the files that it was done to."""
        groups: dict[str, dict[str, str]] = {}
        for head, found in self._scene.carried.files:
            if head in self._chosen:
                groups.setdefault(head.key, {})[head.text] = found.text if found and found in self._chosen else ""
        for path, done, details in sorted(self._visits(), key=lambda visit: _VERB_ORDER.index(visit[1].verb)):
            groups.setdefault(self._done(done), {})[path] = details
        return [
            done + self._labels["colon"] + FILE_SEPARATOR.join(path + details for path, details in files.items())
            for done, files in groups.items()
        ]

    def _step_lines(self) -> list[str]:
        scene, carried = self._scene, self._scene.carried
        lines = [line.text for line in carried.lines if line in self._chosen]
        left_out = scene.folded + carried.left_out + sum(is_step(p) for p in carried.lines if p not in self._chosen)
        left_out -= sum(step.is_told_by_its_file for step in scene.steps)
        date, last = "", ("", list[str]())
        for step, is_shown, remark in self._timeline():
            own = [remark] if remark else []
            if remark or step.call.name != last[0]:
                self._notation.forget_columns()
            cells = self._notation.cells(step.reading.arguments) if is_shown else {}
            # A run of calls to one tool names it, and its parameters, once.
            is_ditto = bool(cells) and not (remark or step.request.command) and last == (step.call.name, list(cells))
            last = (step.call.name, list(cells))
            if is_shown:
                result = self._result(step, cells)
                outcome = self._outcome(step, result) if scene.shows_actions else result
                own.append(self._call(step, cells, is_ditto) + self._labels["arrow"] + outcome)
                left_out -= 1 + scene.currency.repeats[step]
            if step.message.date not in ("", date):
                date = step.message.date
                own[0] = f"{date} {own[0]}"
            lines += own
        is_counted = left_out >= _WORTH_COUNTING and lines and scene.shows_actions
        return [self._words["left_out"].format(left_out), *lines] if is_counted else lines

    def _audit(self) -> Iterator[str]:
        scene, labels, language = self._scene, self._labels, self._focus.language
        yield from (heading(p.key, language) + quote(p.text) for p in scene.carried.lines if p in self._chosen)
        for path, visit, details in self._visits():
            text = path + labels["colon"] + self._done(visit) + details
            yield audit_line("files", quote(text), language, self._when(visit.step.message))
        for step, is_shown, remark in self._timeline():
            when, is_state = self._when(step.message), step.reading.is_state
            if remark:
                yield audit_line("state", quote(remark), language, when, labels["assistant"])
            if is_shown and scene.shows_actions:
                self._notation.forget_columns()
                cells = self._notation.cells(step.reading.arguments)
                outcome = (
                    self._words["ok"]
                    if is_state and not step.reading.verdict
                    else self._outcome(step, self._result(step, cells))
                )
                yield audit_line("actions", quote(self._call(step, cells) + " → " + outcome), language, when)
            for value in values(step, self._chosen) if is_shown and is_state else ():
                if value.piece.text != value.subject:
                    text = f"{value.subject} {value.key}".strip() + labels["colon"] + value.piece.text
                    source = quote(step.call.name[:80]).replace("|", "/")
                    yield audit_line("state", quote(text), language, when, source)

    def _timeline(self) -> Iterator[tuple[Step, bool, str]]:
        scene = self._scene
        current = set(scene.steps)
        for step in sorted(current.union(scene.remarks), key=lambda step: step.number):
            said = " ".join(piece.text for piece in scene.remarks.get(step, ()) if piece in self._chosen)
            is_shown = step in current and step.reading.head in self._chosen
            is_shown = is_shown and (scene.shows_actions or step.reading.result in self._chosen)
            if said or is_shown:
                yield step, is_shown, said and self._labels["assistant"] + self._labels["colon"] + said

    def _call(self, step: Step, cells: Cells, is_ditto: bool = False) -> str:
        reading, repeats = step.reading, self._scene.currency.repeats[step]
        named = " ".join(cells.values()) if is_ditto else pairs(cells)
        arguments = filter(None, [reading.head.text, named, "…" * (len(cells) < len(reading.arguments.children))])
        call = f"{'' if is_ditto else step.call.name[:80]}({' '.join(arguments)})".replace("→", "->")
        return f"{call} ×{repeats + 1}" if repeats else call

    def _result(self, step: Step, arguments: Cells) -> str:
        return self._notation.written(step.reading.result, arguments.items()) if step.reading.result else ""

    def _outcome(self, step: Step, result: str) -> str:
        reading, labels, words = step.reading, self._labels, self._words
        if reading.status == "promised":
            return words["unanswered"]
        if reading.status == "failed":
            has_code = reading.exit_code not in ("", "0")
            failed = labels["failed"] + has_code * labels["bracket"].format(words["exit"].format(reading.exit_code))
            told = " ¦ ".join(filter(None, [reading.reason, result]))
            return failed + labels["colon"] + told if told else failed
        if step.request.changes and result and not reading.verdict and (reading.exit_code or not step.request.command):
            return words["ok"] + labels["comma"] + result
        if result or step.request.changes:
            return result or words["ok"]
        return words["empty"] if reading.is_empty else words["ok"] + " …"

    def _visits(self) -> Iterator[tuple[str, Visit, str]]:
        for file in self._scene.files:
            for visit in file.visits if file.head in self._chosen else ():
                # That a changed file was also read goes without saying.
                if (details := self._details(visit)) or visit.verb != "read" or not file.is_changed:
                    yield file.head.text, visit, details

    def _done(self, visit: Visit) -> str:
        return self._words["by"].format(verb=self._words[visit.verb], tool=visit.step.call.name[:80])

    def _details(self, visit: Visit) -> str:
        kept = [piece for piece in visit.pieces if piece in self._chosen]
        defined, lines, names = ([p.text for p in kept if p.kind == kind] for kind in ("definition", "line", "name"))
        found = [", ".join(defined), " ¦ ".join(lines), self._words["mentions"] + ", ".join(names) if names else ""]
        text = "; ".join(filter(None, found)).replace(FILE_SEPARATOR, "|")
        return self._labels["bracket"].format(text) if text else ""

    def _when(self, message: Message) -> str:
        return message.date or self._labels["turn"].format(message.turn)
