"""A session's messages as its user's other sessions find them: masked, and with secrets struck out."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from turnfold.messages import Message
from turnfold.privacy.credentials import strike_secrets
from turnfold.privacy.masks import Masker
from turnfold.recall.index import with_characters
from turnfold.recall.pieces import parts_of
from turnfold.records import Passage
from turnfold.sessions.log.entries import Node, encode
from turnfold.sessions.log.transcript import Transcript
from turnfold.stores.base import MAX_DOCUMENTS_A_RECORD, Document, Hit
from turnfold.text.sentences import chunks, sentences
from turnfold.text.terms import terms

_LONGEST_DOCUMENT = 2000
_LONGEST_PASSAGE = 320
_SHORTEST_ANSWER = 24
"""In bytes."""
_LONGEST_QUERY = 2000
_MOST_TERMS = 24


def shareable(text: str, transcript: Transcript, masker: Masker) -> str:
    text = strike_secrets(text, transcript.secrets)
    return text if transcript.policy.mask else masker.mask(text)


def documents_of(transcript: Transcript, nodes: Iterable[Node], masker: Masker) -> list[Document]:
    documents = []
    for node in nodes:
        messages = transcript.threads[node.root].conversation().log.messages
        message = messages[node.depth]
        request = _request_before(message, messages)
        asked = terms(shareable(request, transcript, masker)) if request else []
        stretches = (
            (part.source, text[start:end])
            for part in parts_of(message)
            if (text := shareable(part.text[: _LONGEST_DOCUMENT * MAX_DOCUMENTS_A_RECORD], transcript, masker))
            for start, end in chunks(text, 0, len(text), _LONGEST_DOCUMENT)
        )
        ref = message.ref
        for number, (source, text) in enumerate(islice(stretches, MAX_DOCUMENTS_A_RECORD)):
            body = encode([text, message.turn, source, message.date, ref])
            documents.append(Document(node.number, number, [*with_characters(terms(text)), *asked, ref], body))
    return documents


def query_terms(query: str) -> list[str]:
    return list(dict.fromkeys(terms(query[:_LONGEST_QUERY])))[:_MOST_TERMS]


def passage_of(hit: Hit, wanted: Sequence[str]) -> Passage:
    """A short document whole; of a long one, the sentence that has most of the wanted terms."""
    text, turn, source, date, ref = json.loads(hit.body)
    passage = Passage(text, turn, source, date, ref, hit.score, session=hit.session)
    if len(passage.text) <= _LONGEST_PASSAGE:
        return passage
    pieces = [passage.text[start:end].strip() for start, end in sentences(passage.text)]
    best = max(pieces, key=lambda piece: len(set(with_characters(terms(piece))).intersection(wanted)))
    return replace(passage, text=best)


def _request_before(reply: Message, messages: Sequence[Message]) -> str:
    """An answer seldom repeats its subject, so it is found by the words of its request too."""
    before = messages[reply.index - 1]
    is_answer = reply.index and (before.role, reply.role) == ("user", "assistant")
    says_something = len(reply.text.encode()) >= _SHORTEST_ANSWER
    return before.text if is_answer and says_something and len(before.text) <= _LONGEST_PASSAGE else ""
