"""Reads the labelled conversations in this folder, and buries each among unrelated talk. README.md has the format."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from turnfold.messages import Call, Message, Result

HERE = Path(__file__).parent
_MARK = re.compile(r"\{(\d+)\}")
_TAGGER_MARKS = re.compile(r"\[[a-z]+ |\|[^}]*|[\]{}<>]")


@dataclass
class Line:
    message: Message
    marks: dict[int, int] = field(default_factory=dict)
    """Where each piece of evidence starts in the message's text, arguments or result."""


@dataclass
class Story:
    title: str
    language: str
    sittings: list[list[Line]] = field(default_factory=list)
    questions: list[tuple[str, list[int]]] = field(default_factory=list)
    names: list[str] = field(default_factory=list)


def stories() -> list[Story]:
    found: list[Story] = []
    for path in sorted(HERE.glob("*.txt")):
        for row in filter(None, path.read_text(encoding="utf-8").splitlines()):
            if row.startswith("# "):
                found.append(story := Story(row[2:], path.name[:2]))
            elif row.startswith("@ "):
                story.sittings.append([])
                time = datetime.fromisoformat(row[2:])
            elif row.startswith("? "):
                question, marks = row[2:].split(" = ")
                story.questions.append((question, list(map(int, marks.split()))))
            else:
                story.sittings[-1] += _lines(*row.replace("\\n", "\n").split(": ", 1), time, story.names)
    return found


def _lines(speaker: str, said: str, time: datetime, names: list[str]) -> Iterator[Line]:
    if speaker == "T":
        name, traffic = said.split(" ", 1)
        (arguments, in_call), (output, in_result) = map(_unmarked, traffic.split(" => "))
        call = Call("1", name, arguments)
        yield Line(Message("assistant", {}, 0, calls=(call,), time=time), in_call)
        yield Line(Message("tool", {}, 0, results=(Result("1", output, call=call),), time=time), in_result)
        return
    name = "" if speaker in ("U", "A") else speaker
    if name and name not in names:
        names.append(name)
    text, marks = _unmarked(said)
    role = "user" if speaker == "U" or names[:1] == [name] else "assistant"
    yield Line(Message(role, {}, 0, text, name, time=time), marks)


def _unmarked(text: str) -> tuple[str, dict[int, int]]:
    marks = {int(found[1]): len(_MARK.sub("", text[: found.start()])) for found in _MARK.finditer(text)}
    return _MARK.sub("", text), marks


def unrelated_talk(language: str) -> list[list[str]]:
    """The tagger's conversations without their marks, each as its messages, the user's first."""
    talks: list[list[str]] = []
    for path in sorted((HERE.parent / "conversations").glob(f"{language}-assistant-[0-9]*.txt")):
        for row in path.read_text(encoding="utf-8").splitlines():
            if row.startswith("# "):
                talks.append([])
            elif row:
                talks[-1].append(_TAGGER_MARKS.sub("", row[3:]).replace("\\n", "\n"))
    return talks


def buried(story: Story, others: list[Story], talks: list[list[str]], rng: random.Random) -> list[Line]:
    """The story's sittings in order of time, among sittings that answer none of its questions."""
    first, last = (story.sittings[at][0].message.time for at in (0, -1))
    filler = rng.sample(talks, 4 if story.names else 15)
    for other in others:
        if other.language != story.language or other is story:
            continue
        if not other.questions and not story.names:
            filler += [[line.message.text for line in sitting] for sitting in other.sittings]
        elif other.names and story.names:
            # Other friends' chats, under this pair's names, are the hardest distractors.
            names = dict(zip(other.names, story.names, strict=True))
            for sitting in other.sittings:
                texts = [re.sub("|".join(names), lambda at, to=names: to[at[0]], line.message.text) for line in sitting]
                filler.append(texts[sitting[0].message.role != "user" :])
    sittings = list(story.sittings)
    for texts in filler:
        time = first + timedelta(days=rng.randrange((last - first).days), hours=rng.randrange(3, 22))
        speakers = list(zip(("user", "assistant"), story.names or ("", ""), strict=True))
        turns = ((*speakers[at % 2], text) for at, text in enumerate(texts))
        sittings.append([Line(Message(role, {}, 0, text, name, time=time)) for role, name, text in turns])
    return [line for sitting in sorted(sittings, key=lambda lines: lines[0].message.time) for line in sitting]
