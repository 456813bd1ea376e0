"""Turns public data sets into marked messages."""

import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from fillers import filler
from marks import Dialogue, Marked

_SGD_VALUE_KINDS = {"INFORM": "fact", "SELECT": "fact", "OFFER": "offer", "CONFIRM": "offer", "REQUEST": "ask"}
_SGD_OPENING_KINDS = {"AFFIRM": "yes", "AFFIRM_INTENT": "yes", "SELECT": "yes", "NEGATE": "no", "REQUEST_ALTS": "no"}
_SGD_LOOSE_KINDS = {
    "INFORM_INTENT": "want",
    "NOTIFY_SUCCESS": "done",
    "NOTIFY_FAILURE": "fail",
    "REQUEST": "ask",
    "OFFER_INTENT": "offer",
    "NEGATE_INTENT": "no",
    "INFORM": "fact",
}
_NUMBER_WORDS = dict(
    zip("123456789", ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"], strict=True)
)
_PLACEHOLDER = re.compile(r"\[(\w+)\+(\w+)\+([^\]\d+]+)\d*(\+[^\]]*)?\]")
_CROSSWOZ_KINDS = {"Inform": "fact", "Recommend": "offer", "Request": "ask", "NoOffer": "fail", "Select": "want"}


def _rows(path: Path) -> list[dict]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def sgd(folder: Path) -> Iterator[Dialogue]:
    for row in _rows(folder / "sgd-train.jsonl.gz"):
        state: dict[tuple[str, str], str] = {}
        final = {service: slots for turn in row["turns"] for service, slots in turn["state"].items()}
        needs = [value for slots in final.values() for values in slots.values() for value in values]
        yield Dialogue("sgd", row["id"], [_sgd_turn(turn, state) for turn in row["turns"]], needs)


def _sgd_turn(turn: dict, state: dict[tuple[str, str], str]) -> Marked:
    message = Marked(turn["role"] == "user", turn["text"], partial=True)
    state["service", ""] = service = next(reversed(turn["state"]), state.get(("service", ""), ""))
    for act in turn["acts"]:
        name, slot = act["act"], act["slot"]
        spans = _sgd_spans(turn, act) if name in _SGD_VALUE_KINDS else []
        for start, end in spans:
            kind, value, old = _SGD_VALUE_KINDS[name], message.text[start:end], state.get((service, slot), "")
            if message.by_user and name == "INFORM" and old and old.lower() != value.lower():
                kind = "fix"
                message.replaces.append((value, old))
            if name == "CONFIRM":
                read_back = state.get((f"{service} read back", slot), value)
                if read_back != value:
                    message.replaces.append((value, read_back))
                state[f"{service} read back", slot] = value
            if message.by_user or name == "CONFIRM":
                state[service, slot] = value
            message.values.append((start, end))
            message.marks.append((start, end, kind))
        if not spans and (kind := _SGD_OPENING_KINDS.get(name) or _SGD_LOOSE_KINDS.get(name)):
            message.unplaced.add(kind)
    return message


def _sgd_spans(turn: dict, act: dict) -> list[tuple[int, int]]:
    """Categorical values have no spans, but are often spelled out."""
    if spans := [(span["start"], span["end"]) for span in turn["spans"] if span["slot"] == act["slot"]]:
        return spans
    taken = [(span["start"], span["end"]) for span in turn["spans"]]
    for value in act["values"]:
        spellings = "|".join(map(re.escape, {value, _NUMBER_WORDS.get(value, value)}))
        for found in re.finditer(rf"(?<![\w:])({spellings})(?![\w:])", turn["text"], re.IGNORECASE):
            if not any(start <= found.start() < end for start, end in taken):
                return [found.span()]
    return []


def requests(folder: Path) -> Iterator[Dialogue]:
    """One-off commands and remarks. They have no marks, but show what a rule or a correction is not."""
    for name in ("clinc150-train", "massive-en-train", "goemotions-train"):
        for number, row in enumerate(_rows(folder / f"{name}.jsonl.gz")[:12_000]):
            text = row["text"][:1].upper() + row["text"][1:] + "." if number % 2 else row["text"]
            yield Dialogue("requests", f"{name}{number}", [Marked(True, text, only_not={"rule", "fix", "drop"})])


def crosswoz(folder: Path, random: Random) -> Iterator[Dialogue]:
    for number, row in enumerate(_rows(folder / "crosswoz-train-sentences.jsonl.gz")):
        message, at = Marked(row["role"] == "user", partial=True), 0
        for found in _PLACEHOLDER.finditer(row["text"]):
            message.write(row["text"][at : found.start()])
            span, at = message.write(filler(found[2], found[3], found[4], message.by_user, random)), found.end()
            message.values.append(span)
            message.marks.append((*span, _CROSSWOZ_KINDS[found[1]]))
        message.write(row["text"][at:])
        for name, _, slot in (act.split("+")[:3] for act in row["acts"]):
            start = message.text.find(slot)
            if name == "Request" and slot == "名称":
                message.unplaced.add("want")
            elif name in ("Request", "Inform") and start >= 0 and not any(a <= start < b for a, b in message.values):
                message.attributes.append((start, start + len(slot)))
                message.marks.append((start, start + len(slot), _CROSSWOZ_KINDS[name]))
            elif name in ("Request", "NoOffer") or (name == "Inform" and not message.values):
                message.unplaced.add(_CROSSWOZ_KINDS[name])
        yield Dialogue("crosswoz", str(number), [message])
