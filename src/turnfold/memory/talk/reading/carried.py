"""Reads back a memory block, for callers who feed each view in again as the history."""

import re
from dataclasses import replace

from turnfold.languages import LABELS
from turnfold.memory.talk.items import Ledger, Topic
from turnfold.messages import Message
from turnfold.policy import Policy
from turnfold.recognize.reading import read_whole
from turnfold.recognize.words import split
from turnfold.text.blocks import split_heading

_TALK = ("intents", "state", "known")
_WORK = ("files", "actions")
_STANDING = ("rules", "pinned")
_SEPARATOR = re.compile("|".join(labels["separator"] for labels in LABELS.values()))
_SPEAKER_CHANGE = re.compile(f"({_SEPARATOR.pattern}|→)")


def take_carried(ledger: Ledger, message: Message, policy: Policy) -> None:
    """Each line is a topic, and each stretch of one speaker an item whose values can still be corrected."""
    section = "state"
    for line in message.carried.splitlines():
        title, body = split_heading(line)
        section = title or section
        if section in _WORK:
            continue
        ledger.journal.append(ledger.topics, Topic(None, section=section))
        # A summary is not anyone's own words: it stays whole, under their own heading.
        parts = (
            _SPEAKER_CHANGE.split(body)
            if section in _TALK
            else _SEPARATOR.split(body)
            if section in _STANDING
            else [body]
        )
        by_user = section in _TALK + _STANDING
        for part in parts:
            if section in _TALK and _SPEAKER_CHANGE.fullmatch(part):
                by_user = part != "→"
            elif words := split(part.strip()):
                clause = read_whole(words, by_user, policy)
                clause = replace(clause, kind="rule" if section in _STANDING else "fact")
                item = ledger.add(message, by_user, clause, carried=True)
                item.topic = len(ledger.topics) - 1
                ledger.journal.append(ledger.lasting, item.id)
    ledger.journal.append(ledger.topics, Topic(None))
    ledger.turn_to(len(ledger.topics) - 1)
