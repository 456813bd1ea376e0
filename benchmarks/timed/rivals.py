"""turnfold beside the tools that people use today, each called as its own documentation says."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from itertools import product

from benchmarks.histories import history
from benchmarks.timed import BUDGET, Settings
from benchmarks.timed.adapters import langchain_messages, through_middleware
from benchmarks.timed.interfaces import function
from benchmarks.timed.turns import replay, warm_up
from benchmarks.timing import Row, alone, peak

OFFLINE = {
    "DO_NOT_TRACK": "1",
    "HEADROOM_BEACON": "off",
    "HEADROOM_TELEMETRY": "off",
    "HEADROOM_OFFLINE": "1",
    "HEADROOM_STATELESS": "1",
    "HF_HUB_OFFLINE": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "true",
    "LANGSMITH_TRACING": "false",
    "LANGSMITH_TRACING_V2": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}
"""The telemetry of Headroom, and of the ONNX Runtime that it loads, is on by default. Some are read at import."""


@contextmanager
def trimming(as_objects: bool):
    """It takes dicts and converts them on every call, but a LangChain application holds objects already."""
    from langchain_core.messages import trim_messages
    from langchain_core.messages.utils import count_tokens_approximately

    given = langchain_messages() if as_objects else list
    settings = {"max_tokens": BUDGET, "strategy": "last", "include_system": True}
    yield lambda messages: partial(trim_messages, given(messages), token_counter=count_tokens_approximately, **settings)


@contextmanager
def context_editing():
    from langchain.agents.middleware import ClearToolUsesEdit, ContextEditingMiddleware

    yield through_middleware(ContextEditingMiddleware(edits=[ClearToolUsesEdit(trigger=BUDGET)]))


@contextmanager
def headroom():
    """What it sent last time is passed back as a frozen prefix. Its neural text model, a download, is off."""
    os.environ.update(OFFLINE)
    from headroom import compress
    from tiktoken.registry import ENCODINGS

    from turnfold.text.tokens import encoding

    ENCODINGS["o200k_base"] = encoding()  # tiktoken would download it.
    sent = []

    def call(messages):
        result = compress(messages, "gpt-4o", BUDGET, frozen_message_count=len(sent), kompress_model="disabled")
        if not result.tokens_before:
            raise RuntimeError("Headroom failed, and returned the history as it was")
        sent[:] = result.messages
        return result.messages

    yield lambda messages: partial(call, sent + messages[len(sent) :])


TOOLS = {
    "turnfold": function,
    "`trim_messages`, dicts": partial(trimming, as_objects=False),
    "`trim_messages`, objects": partial(trimming, as_objects=True),
    "`ContextEditingMiddleware`": context_editing,
    "Headroom": headroom,
}


def installed() -> list[str]:
    if find_spec("headroom"):
        return list(TOOLS)
    print("Headroom is left out: it is in the `rivals` dependency group.", file=sys.stderr)
    return [name for name in TOOLS if name != "Headroom"]


def rows(settings: Settings) -> Iterator[Row]:
    short, usual, long = settings.messages // 10, settings.messages, 10 * settings.messages
    chats = [("chat", short), ("Chinese", usual), ("English", usual), ("chat", long)]
    for (kind, length), tool in product([*chats, *product(["coding"], (short, usual, long))], installed()):
        yield {"History": kind, "Messages": length, "Tool": tool} | alone(_measure, tool, kind, length, settings.turns)


def _measure(tool: str, kind: str, length: int, turns: int) -> Row:
    sys.addaudithook(_refuse_network)
    warm_up(TOOLS[tool])
    with TOOLS[tool]() as turn:
        figures, sent = replay(turn, history(kind, length + 2 * turns), turns)
    return figures | peak() | {"Tokens sent": tokens(sent)}


def tokens(sent: list) -> int:
    """By one count for all, which shows who keeps to the budget."""
    from langchain_core.messages import convert_to_openai_messages

    from turnfold import Policy
    from turnfold.formats import CHAT
    from turnfold.formats.decode import LIST_TOKENS, Codec

    raws = sent if isinstance(sent[0], dict) else convert_to_openai_messages(sent)
    return LIST_TOKENS + sum(map(Codec(CHAT, Policy()).size, raws))


def _refuse_network(event: str, details: tuple) -> None:
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        raise SystemExit(f"a rival tried to use the network: {details}")
