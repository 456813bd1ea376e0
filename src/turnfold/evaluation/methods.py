"""The methods that are compared. Each gives a prompt: what the model would be sent, with its size and its text."""

from collections.abc import Callable
from typing import Any, NamedTuple

from turnfold.evaluation.cases import Case
from turnfold.formats.decode import Codec, to_raw
from turnfold.messages import Raw
from turnfold.pipeline.stateless import compress


class Prompt(NamedTuple):
    messages: list[Any]
    tokens: int
    cut_from: int = 0
    share: float = 1.0
    """Where a window has to cut into its only step, the messages from `cut_from` on show this share of their text."""

    def texts(self, case: Case) -> list[str]:
        """One for each message after the system prompt."""
        texts = [text_of(to_raw(item, 0), case.codec) for item in self.messages]
        texts[self.cut_from :] = [text[: int(len(text) * self.share)] for text in texts[self.cut_from :]]
        return texts[case.prompts :]


Method = Callable[[Case, list[Any], int], Prompt]


def with_turnfold(case: Case, history: list[Any], budget: int) -> Prompt:
    codec = case.codec
    view = compress(history, budget, system=case.system, tools=case.tools, format=codec.wire.name, policy=codec.policy)
    return Prompt(view, view.report.tokens_after)


def with_window(case: Case, history: list[Any], budget: int) -> Prompt:
    """The system prompt with the task that follows it, and the newest steps that fit."""
    has_task = case.prompts and len(history) > case.prompts + 1 and case.prompts + 1 in case.cuts
    kept = case.prompts + bool(has_task and case.fixed + case.decoded[case.prompts].tokens < budget)
    sizes = [message.tokens for message in case.decoded[: len(history)]]
    cuts = [cut for cut in case.cuts if kept <= cut < len(history)]
    if history[-1] is not case.messages[min(len(history), len(case.messages)) - 1]:
        sizes[len(history) - 1 :], cuts = [case.codec.size(history[-1])], [*cuts, len(history) - 1]
    start, tokens = len(history), case.outside + sum(sizes[:kept])
    for cut in reversed(cuts):
        if tokens + (size := sum(sizes[cut:start])) > budget:
            if start == len(history):
                return Prompt(history[:kept] + history[cut:], budget, kept, max(budget - tokens, 0) / size)
            break
        start, tokens = cut, tokens + size
    return Prompt(history[:kept] + history[start:], tokens)


def text_of(raw: Raw, codec: Codec) -> str:
    pieces = [raw.get("name"), *(piece for part in codec.wire.parts(raw) for piece in (part.name, part.text))]
    return "\n".join(piece for piece in pieces if piece and isinstance(piece, str))


METHODS: dict[str, Method] = {"turnfold": with_turnfold, "window": with_window}
