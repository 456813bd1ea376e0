"""Gathers what the inspector shows of a session, all of it from the store."""

from collections.abc import Sequence
from dataclasses import dataclass

from turnfold.formats import CHAT, detect, format_named
from turnfold.formats.decode import Codec
from turnfold.memory.log import Log
from turnfold.messages import Message, Raw
from turnfold.pipeline.prices import price
from turnfold.pipeline.stateless import leading_system_messages
from turnfold.policy import Policy
from turnfold.records import View
from turnfold.server.api.schemas import Report
from turnfold.sessions import Call, Session, SessionFact
from turnfold.summarize.topics import Topic
from turnfold.text.blocks import split_blocks

MAX_MESSAGES = 2000
MAX_CHARACTERS = 4000

_UNCOUNTED = Policy(tokenizer=len)
"""The page shows no message's size, so none is worth counting."""


@dataclass(frozen=True)
class LoggedMessage:
    index: int | None
    """What a fact's `message` refers to. The system prompt has none."""
    role: str
    text: str
    turn: int
    date: str
    folded: bool
    excerpted: bool


@dataclass(frozen=True)
class SentMessage:
    role: str
    text: str
    added: str
    """What turnfold put before the text: memory, recalled passages and notes."""
    has_memory: bool


@dataclass(frozen=True)
class BilledCall:
    turn: int
    folded: bool
    tokens: int
    tokens_whole: int
    bill: float
    """Up to and including this call, in uncached input tokens."""
    bill_whole: float


@dataclass(frozen=True)
class Inspection:
    history: list[LoggedMessage]
    hidden_messages: int
    view: list[SentMessage]
    report: Report | None
    facts: list[SessionFact]
    topics: list[Topic]
    calls: list[BilledCall]


def inspect(session: Session) -> Inspection:
    raws, view = session.messages(current=True), session.last_view()
    codec = Codec(format_named(view.report.format) if view else detect(raws) or CHAT, _UNCOUNTED)
    history = _history(raws, view, codec)
    inherited = [fact for fact in session.facts() if fact.session != session.id]
    return Inspection(
        history=history[-MAX_MESSAGES:],
        hidden_messages=max(len(history) - MAX_MESSAGES, 0),
        view=[_sent(raw, codec) for raw in view or []],
        report=Report.of(view.report) if view else None,
        facts=inherited + session.facts(as_of=history[-1].turn if history else 0, replaced=True),
        topics=session.topics(),
        calls=_billed(session.calls()),
    )


def _history(raws: list[Raw], view: View | None, codec: Codec) -> list[LoggedMessage]:
    messages = [codec.decode(raw, at) for at, raw in enumerate(raws)]
    prompts, log = len(leading_system_messages(raws)), Log(codec.wire)
    for message in messages[prompts:]:
        log.append(message)
    folded, excerpted = (view.report.folded, view.report.excerpted) if view else ((), ())
    return [
        LoggedMessage(
            index=at - prompts if at >= prompts else None,
            role=message.role,
            text=_clipped(message),
            turn=message.turn,
            date=message.date,
            folded=at in folded,
            excerpted=at in excerpted,
        )
        for at, message in enumerate(messages)
    ]


def _sent(raw: Raw, codec: Codec) -> SentMessage:
    message = codec.decode(raw, 0)
    said = "\n".join(part.text for part in codec.wire.parts(raw) if part.kind == "text")
    added = said.removesuffix(split_blocks(said)[1]).strip() if message.role == "user" else ""
    return SentMessage(message.role, _clipped(message), added, bool(message.carried))


def _clipped(message: Message) -> str:
    text = message.whole_text
    return text if len(text) <= MAX_CHARACTERS else text[:MAX_CHARACTERS] + "…"


def _billed(calls: Sequence[Call]) -> list[BilledCall]:
    """A call reads the one before it from the cache, unless it folded; the rest of it is written there."""
    billed = [BilledCall(0, False, 0, 0, 0, 0)]
    for turn, whole, tokens, folded in calls:
        last = billed[-1]
        bill = last.bill + price(tokens, 0 if folded else last.tokens)
        billed.append(BilledCall(turn, folded, tokens, whole, bill, last.bill_whole + price(whole, last.tokens_whole)))
    return billed[1:]
