"""Stands in for an agent's LLM, so that the calls which a workflow makes outside any step are folded too."""

import re
from collections.abc import AsyncIterator, Sequence
from typing import Any

from llama_index.core.agent.utils import messages_to_xml_format
from llama_index.core.llms import LLM, ChatMessage, ChatResponse, TextBlock
from pydantic import BaseModel

from turnfold.adapters.bridge import Bridge
from turnfold.adapters.naming import current_identity
from turnfold.privacy import Masker

_ROLE = re.compile(r"\t<(\w+)>\n")
_TEXT = re.compile(r"\t\t<message>(.*)</message>\n", re.DOTALL)


class GuardedLLM:
    """A step's own calls, which take tools, have been folded already and pass through, as does all else."""

    def __init__(self, llm: LLM, bridge: Bridge[ChatMessage]) -> None:
        vars(self).update(wrapped=llm, _bridge=bridge)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "wrapped"), name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.wrapped, name, value)

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return type(self.wrapped)

    async def achat(self, messages: Sequence[ChatMessage], **options: Any) -> ChatResponse:
        view, masker = await self._folded(messages)
        return self._restored(await self.wrapped.achat(view, **options), masker)

    async def astream_chat(self, messages: Sequence[ChatMessage], **options: Any) -> AsyncIterator[ChatResponse]:
        view, masker = await self._folded(messages)
        return self._restored_stream(await self.wrapped.astream_chat(view, **options), masker)

    def as_structured_llm(self, output_cls: type[BaseModel], **settings: Any) -> Any:
        structured = self.wrapped.as_structured_llm(output_cls, **settings)
        unguarded = structured.achat

        async def achat(messages: Sequence[ChatMessage], **options: Any) -> ChatResponse:
            history = _from_xml(messages[-1])
            view, masker = await self._folded(history or messages, [output_cls.model_json_schema()])
            return self._restored(await unguarded(_as_xml(view) if history else view, **options), masker)

        object.__setattr__(structured, "achat", achat)
        return structured

    async def _folded(self, history: Sequence[ChatMessage], tools: Sequence[Any] = ()) -> tuple[Any, Masker]:
        """Such a call is no part of the conversation, so it is not stored."""
        named = current_identity()._replace(session=None)
        view, prepared = await self._bridge.aprepare(history, named, model=name_of(self.wrapped), tools=tools)
        return view, prepared.masker

    def _restored(self, response: ChatResponse, masker: Masker, **update: Any) -> ChatResponse:
        return response.model_copy(update={"message": self._bridge.dialect.restored(response.message, masker)} | update)

    async def _restored_stream(self, chunks: AsyncIterator[Any], masker: Masker) -> AsyncIterator[ChatResponse]:
        text, chunk = masker.stream(), None
        async for chunk in chunks:
            yield self._restored(chunk, masker, delta=text.feed(chunk.delta or ""))
        if chunk and (held := text.flush()):
            yield self._restored(chunk, masker, delta=held)


def name_of(llm: LLM) -> str:
    return f"{llm.__class__.__name__} {getattr(llm, 'model', '')}"


def _from_xml(wrapped: ChatMessage) -> list[ChatMessage]:
    """For structured output, LlamaIndex puts the whole history in one message, with a block for each tag and text."""
    history: list[ChatMessage] = []
    for text in (getattr(block, "text", "") for block in wrapped.blocks):
        if tag := _ROLE.fullmatch(text):
            # It keeps no calls, and a result without its call would be dropped.
            role = "assistant" if tag[1] == "tool" else tag[1]
            history.append(ChatMessage(role=role, additional_kwargs={"tag": tag[1]}))
        elif history and (said := _TEXT.fullmatch(text)):
            history[-1].blocks.append(TextBlock(text=said[1]))
    return [message for message in history if message.blocks]


def _as_xml(view: list[ChatMessage]) -> list[ChatMessage]:
    tagged = [ChatMessage(role=each.additional_kwargs.get("tag", each.role), blocks=each.blocks) for each in view]
    return messages_to_xml_format(tagged)
