"""Takes messages into the ledger."""

import re
from collections.abc import Sequence
from heapq import nlargest
from zlib import crc32

from turnfold.memory.talk.items import Item, Ledger
from turnfold.memory.talk.reading import corrections, endings, exchange, offers, topics
from turnfold.memory.talk.reading.carried import take_carried
from turnfold.messages import Message
from turnfold.policy import Policy, Rule
from turnfold.recognize.clause import Clause
from turnfold.recognize.reading import read
from turnfold.recognize.speech import own_words
from turnfold.recognize.words import Utterance, Word, split

_SWITCHES: dict[str, Rule] = {
    "want": "intents",
    "fact": "state",
    "offer": "offers",
    "done": "actions",
    "fail": "actions",
    "will": "actions",
    "feel": "feelings",
}
_CHUNK = 256
"""Messages read at a time, which bounds the memory that a cold start takes."""
_LASTING = 0.7
_SHORT_REPLY = 12
_RECENT_VALUES = 16
_MOST_CLAUSES = 150


class Intake:
    def __init__(self, ledger: Ledger, policy: Policy) -> None:
        self._ledger, self._policy = ledger, policy
        self._marks: list[int] = []
        """For each message, where the journal stood before it."""
        self._spoken: list[Message] = []
        self._last_words: list[Word] = []
        self._gists: list[bytes] = []
        """What the tagger passed on from each spoken message."""
        self.instructions: list[Message] = []
        """System messages in the middle of the log."""

    def truncate(self, length: int) -> None:
        if length < len(self._marks):
            self._ledger.journal.rewind(self._marks[length])
            del self._marks[length:]
            self._last_words = _words(self._spoken[-1]) if self._spoken else []

    def extend(self, messages: Sequence[Message]) -> None:
        journal = self._ledger.journal
        for start in range(0, len(messages), _CHUNK):
            chunk = messages[start : start + _CHUNK]
            utterances = self._utterances(chunk)
            found = read(list(utterances.values()), self._gists, self._policy)
            readings = dict(zip(utterances, found, strict=True))
            for message in chunk:
                self._marks.append(journal.mark())
                if message.carried and message.index <= 1:
                    take_carried(self._ledger, message, self._policy)
                if message.role == "system" and message.text:
                    journal.append(self.instructions, message)
                if message.calls and self._spoken:
                    endings.note_taken_up(self._ledger, self._spoken[-1].turn)
                if reading := readings.get(message.index):
                    self._take(message, reading.clauses)
                    journal.append(self._gists, reading.gist)
                    journal.append(self._spoken, message)

    def _utterances(self, messages: Sequence[Message]) -> dict[int, Utterance]:
        utterances: dict[int, Utterance] = {}
        for message in messages:
            # What the assistant says beside a call is about that call, and is remembered with it.
            if message.role in ("user", "assistant") and not message.calls and (words := _words(message)):
                utterances[message.index] = Utterance(words, message.role == "user", self._last_words)
                self._last_words = words
        return utterances

    def _take(self, message: Message, clauses: list[Clause]) -> None:
        ledger, policy, by_user = self._ledger, self._policy, message.role == "user"
        label = self._label(message) if by_user and policy.intents and policy.uses("intents") else ""
        clauses = _admitted(clauses, policy, is_request=bool(label))
        if not by_user:
            endings.note_reply(ledger, message, clauses)
        if not clauses:
            return
        before = self._items_before(message, by_user)
        ledger.journal.file(ledger.messages_by_text, (mark := _fingerprint(message)), message.index)
        recurring = [value.span for value in ledger.values[-_RECENT_VALUES:] if value.span.text in message.text]
        known = {span.text: span for span in recurring if span.sure > 0.6 and len(span.text.encode()) > 3}
        for clause in clauses if known else ():
            clause.find_again(known.values())
        said = [ledger.add(message, by_user, clause) for clause in clauses]
        if label and (want := next((item for item in said if item.kind == "want"), None)):
            want.label = label
        exchange.bind_answers(ledger, said, before)
        if not by_user:
            exchange.mark_options(ledger, said)
            corrections.restore_refused(ledger, said, before)
        elif policy.uses("offers"):
            offers.settle(ledger, said, before)
        topics.place(ledger, said)
        for item in said:
            item.personal, item.fingerprint = topics.is_personal(item, said, before), mark
            if 0 < len(item.values) <= _RECENT_VALUES and policy.uses("corrections"):
                corrections.link(ledger, item, said)
            endings.settle(ledger, item)
            if item.may_bind or (item.personal and item.clause.matters > 0.4):
                ledger.journal.append(ledger.personal, item.id)
            elif by_user and item.clause.matters > _LASTING and (item.values or item.kind == "want"):
                ledger.journal.append(ledger.lasting, item.id)

    def _items_before(self, message: Message, by_user: bool) -> list[Item]:
        """What the other speaker has just said."""
        if not self._spoken or (self._spoken[-1].role == "user") == by_user:
            return []
        return [item for item in self._ledger.items[-40:] if item.message is self._spoken[-1]]

    def _label(self, message: Message) -> str:
        from turnfold.intents import load_classifier

        previous = next((other.text for other in reversed(self._spoken[-4:]) if other.role == "user"), None)
        prediction = load_classifier(str(self._policy.intents)).predict(message.text, previous)
        return prediction.label if prediction.confident else ""


def _admitted(clauses: list[Clause], policy: Policy, *, is_request: bool) -> list[Clause]:
    """`is_request` is the word of the user's own classifier, which counts for more than the tagger's."""
    clauses = [clause for clause in clauses if _SWITCHES.get(clause.kind) not in policy.off]
    others = [clause for clause in clauses if clause.kind != "rule"]
    if is_request and others and not any(clause.kind == "want" for clause in others):
        request = max(others, key=lambda clause: clause.matters)
        request.kind, request.matters = "want", 1.0
    if len(clauses) <= _MOST_CLAUSES:
        return clauses
    best = nlargest(
        _MOST_CLAUSES, range(len(clauses)), key=lambda at: (clauses[at].kind == "rule", clauses[at].matters)
    )
    return [clauses[at] for at in sorted(best)]


def _fingerprint(message: Message) -> str:
    """Equal for the repeats of a heartbeat, even if each carries its own time. Short replies have none."""
    text = message.text
    if len(text) < _SHORT_REPLY:
        return ""
    return str(crc32(re.sub(r"\d{4}-\d\d-\d\d[T ][\d:.]+|\d\d:\d\d:\d\d", "", text).encode()))


def _words(message: Message) -> list[Word]:
    return split(own_words(message.text, message.role == "user"))
