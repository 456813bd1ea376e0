"""Lays the chosen pieces out as lines: the files, then the steps in order, each as action → result."""

from collections.abc import Container, Iterator

from turnfold.memory.focus import Focus
from turnfold.memory.work.files import File
from turnfold.memory.work.notation import Notation
from turnfold.memory.work.pieces import Piece
from turnfold.memory.work.scene import Scene
from turnfold.memory.work.state import values
from turnfold.memory.work.steps import Step
from turnfold.memory.work.vocabulary import WORDING
from turnfold.messages import Message
from turnfold.text.blocks import audit_line, heading, quote


class Layout:
    def __init__(self, scene: Scene, chosen: Container[Piece], focus: Focus) -> None:
        self._scene, self._chosen, self._focus = scene, chosen, focus
        self._labels, self._words = focus.labels, WORDING[focus.language]
        self._notation = Notation(chosen, self._words["more"])

    def text(self) -> str:
        return "\n".join(self._audit() if self._focus.policy.style == "audit" else self._compact())

    def _compact(self) -> Iterator[str]:
        scene, language = self._scene, self._focus.language
        files = [self._file(file) for file in scene.files if file.head in self._chosen]
        steps, date = [], ""
        for step, is_shown, remark in self._timeline():
            lines = [remark] if remark else []
            if is_shown:
                outcome = self._outcome(step) if scene.shows_actions else self._result(step)
                lines.append(self._call(step) + self._labels["arrow"] + outcome)
            if step.message.date not in ("", date):
                date = step.message.date
                lines[0] = f"{date} {lines[0]}"
            steps += lines
        for key, lines in (("files", files), ("actions" if scene.shows_actions else "state", steps)):
            for at, line in enumerate(lines):
                yield (heading(key, language) if not at else "") + quote(line)

    def _audit(self) -> Iterator[str]:
        scene, labels, language = self._scene, self._labels, self._focus.language
        for file in scene.files:
            if file.head in self._chosen:
                yield audit_line("files", quote(self._file(file)), language, self._when(file.visits[-1].step.message))
        for step, is_shown, remark in self._timeline():
            when, result = self._when(step.message), step.reading.result
            if remark:
                yield audit_line("state", quote(remark), language, when, labels["assistant"])
            is_state = result is not None and result.kind != "text" and step.reading.status == "done"
            if is_shown and scene.shows_actions:
                outcome = self._words["ok"] if is_state else self._outcome(step)
                yield audit_line("actions", quote(self._call(step) + " → " + outcome), language, when)
            for value in values(step, self._chosen) if is_shown and is_state else ():
                text = f"{value.subject} {value.key}".strip() + labels["colon"] + value.piece.text
                yield audit_line("state", quote(text), language, when, quote(step.call.name).replace("|", "/"))

    def _timeline(self) -> Iterator[tuple[Step, bool, str]]:
        scene = self._scene
        current = set(scene.steps)
        for step in sorted(current.union(scene.remarks), key=lambda step: step.number):
            said = " ".join(piece.text for piece in scene.remarks.get(step, ()) if piece in self._chosen)
            is_shown = step in current and step.reading.head in self._chosen
            is_shown = is_shown and (scene.shows_actions or bool(self._result(step)))
            if said or is_shown:
                yield step, is_shown, said and self._labels["assistant"] + self._labels["colon"] + said

    def _call(self, step: Step) -> str:
        reading, repeats = step.reading, self._scene.currency.repeats[step]
        arguments = reading.head.text or self._notation.written(reading.arguments)
        is_partial = any(child not in self._chosen for child in reading.arguments.children)
        call = f"{step.call.name[:80]}({arguments}{' …' * is_partial})".replace("→", "->")
        return f"{call} ×{repeats + 1}" if repeats else call

    def _result(self, step: Step) -> str:
        return self._notation.written(step.reading.result) if step.reading.result else ""

    def _outcome(self, step: Step) -> str:
        reading, labels, words = step.reading, self._labels, self._words
        result = self._result(step)
        if reading.status == "promised":
            return words["unanswered"]
        if reading.status == "failed":
            has_code = reading.exit_code not in ("", "0")
            failed = labels["failed"] + has_code * labels["bracket"].format(words["exit"].format(reading.exit_code))
            told = " ¦ ".join(filter(None, [reading.reason, result]))
            return failed + labels["colon"] + told if told else failed
        if step.request.changes and result:
            return words["ok"] + labels["comma"] + result
        return result or words["empty" if reading.is_empty and not step.request.changes else "ok"]

    def _file(self, file: File) -> str:
        labels, words, parts = self._labels, self._words, []
        for visit in file.visits:
            kept = [piece for piece, _ in visit.pieces if piece in self._chosen]
            defined, lines, names = (
                [piece.text for piece in kept if piece.kind == kind] for kind in ("definition", "line", "name")
            )
            found = [", ".join(defined), " ¦ ".join(lines), words["mentions"] + ", ".join(names) if names else ""]
            done = words["by"].format(verb=words[visit.verb], tool=visit.step.call.name[:80])
            parts.append(done + (labels["bracket"].format("; ".join(filter(None, found))) if kept else ""))
        return file.head.text + labels["colon"] + labels["comma"].join(parts)

    def _when(self, message: Message) -> str:
        return message.date or self._labels["turn"].format(message.turn)
