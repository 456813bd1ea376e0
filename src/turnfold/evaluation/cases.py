"""A conversation to replay, with the points at which its view is checked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from turnfold.errors import InputError
from turnfold.evaluation.needs import Need, reused
from turnfold.formats.base import as_text
from turnfold.formats.decode import checked_list
from turnfold.pipeline.stateless import conversation_of
from turnfold.policy import Policy

_MOST_PROBES = 30


class Probe(BaseModel, frozen=True):
    needs: Annotated[list[Need], Field(min_length=1)]
    budget: Annotated[int, Field(gt=0)] | None = None
    upto: Annotated[int, Field(gt=0)] | None = None
    """Only this many messages are given."""
    ask: str | None = None
    """A last message from the user."""


_PROBES = TypeAdapter(list[Probe])


class Case:
    def __init__(
        self,
        name: str,
        messages: Sequence[Any],
        policy: Policy,
        *,
        system: Any = None,
        tools: Any = None,
        format: str | None = None,
        probes: Any = None,
    ) -> None:
        """`probes` are the labels, as JSON. Without them, needs are what the later half of the messages reuses."""
        self.name, self.messages, self.system, self.tools = name, checked_list(messages), system, tools
        with conversation_of(self.messages, format=format, policy=policy, system=system) as (conversation, head):
            self.codec, self.prompts, log = conversation.codec, len(head), conversation.log
            self.decoded = [*head, *log.messages]
            self.outside = self.codec.overhead(system, tools)
            self.fixed = self.outside + sum(message.tokens for message in head)
            self.tokens = self.fixed + log.tokens
            self.cuts = [self.prompts + step.start for step in log.steps if not step.leans]
            """Where a window may begin."""
            self.calls = [self.prompts + step.end for step in log.steps[:-1] if step.awaits_model]
            """The lengths at which the model was called."""
        self.system_text = as_text(system) if system else ""
        self.is_labelled = probes is not None
        self.probes = self._labelled(probes) if self.is_labelled else self._found()

    def history(self, probe: Probe) -> list[Any]:
        return self.messages[: probe.upto] + ([{"role": "user", "content": probe.ask}] if probe.ask else [])

    def _labelled(self, labels: Any) -> list[Probe]:
        try:
            probes = _PROBES.validate_python(labels)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{'.'.join(map(str, ('probes', *first['loc'])))}: {first['msg']}") from None
        for at, probe in enumerate(probes):
            if (probe.upto or 0) > len(self.messages):
                raise InputError(f"probes.{at}.upto is {probe.upto}, but there are {len(self.messages)} messages")
            if not all(need.values or need.passages for need in probe.needs):
                raise InputError(f'probes.{at}: each need must have "values" or "passages"')
        return probes

    def _found(self) -> list[Probe]:
        given = " ".join([self.system_text, as_text(self.tools), *(m.text for m in self.decoded[: self.prompts])])
        found = [(self.prompts + at, needs) for at, needs in reused(self.decoded[self.prompts :], given).items()]
        late = [Probe(needs=needs, upto=at) for at, needs in found if 2 * at >= len(self.messages)]
        return late[:: 1 + max(len(late) - 1, 0) // _MOST_PROBES]


@dataclass(frozen=True)
class Budget:
    """A number of tokens, or a multiple of each probe's own budget."""

    tokens: int | None = None
    scale: float = 1.0

    def __str__(self) -> str:
        return f"{self.tokens:,}" if self.tokens else f"{self.scale:g}× labelled"

    def of(self, probes: Sequence[Probe]) -> int:
        return self.tokens or max(int(self.scale * max(probe.budget or 0 for probe in probes)), 1)
