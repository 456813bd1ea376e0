"""The REST API's requests and replies, from which its OpenAPI spec is made."""

from dataclasses import fields
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from turnfold import records
from turnfold.records import Passage

Messages = list[dict[str, Any]]
Budget = Annotated[int, Field(gt=0, le=100_000_000, strict=True)]
_EXAMPLE = [{"role": "user", "content": "My budget is 5000 dollars."}]


class Body(BaseModel):
    """A misspelt field is refused, not ignored."""

    model_config = ConfigDict(extra="forbid")


class ContextRequest(Body):
    budget: Budget | None = Field(None, description="By default, the server's.")
    system: str | Messages | None = Field(None, description="A prompt that is kept outside the list.")
    tools: Messages | None = None
    format: Literal["chat", "responses", "anthropic"] | None = Field(None, description="By default the messages tell.")

    def options(self, default_budget: int) -> dict[str, Any]:
        budget = self.budget or default_budget
        return {"budget": budget, "system": self.system, "tools": self.tools, "format": self.format}


class CompressRequest(ContextRequest):
    messages: Messages = Field(examples=[_EXAMPLE])


class MessageList(Body):
    messages: Messages = Field(examples=[_EXAMPLE])


class Text(Body):
    text: str


class RecallRequest(Body):
    query: str = Field(max_length=10_000)
    limit: int = Field(10, ge=1, le=100, strict=True)


class FactErasure(Body):
    fact: str = Field(min_length=1, max_length=10_000, description="A fact's key, or the very words to erase.")


class Erased(BaseModel):
    erased: int = Field(description="The number of messages that were erased or changed.")


class Report(BaseModel):
    budget: int
    tokens_before: int
    tokens_after: int
    format: str
    folded: tuple[int, int] = Field(description="Memory stands for the messages from the first up to the second.")
    held: int | None
    fresh_fold: bool
    excerpted: list[int]
    repaired: list[int]
    memory: str
    recalled: list[Passage]
    dropped_rules: list[str]
    step_down: int
    step_down_reason: str

    @classmethod
    def of(cls, report: records.Report) -> Self:
        values = {field.name: getattr(report, field.name) for field in fields(report)}
        return cls.model_validate(values | {"folded": (report.folded.start, report.folded.stop)})


class ViewReply(BaseModel):
    messages: Messages
    system: str | Messages | None = Field(description="The prompt to send with them: in a session it is masked.")
    report: Report


class SessionSummary(BaseModel):
    session: str
    user: str | None
    updated: datetime


class ErrorDetail(BaseModel):
    type: str
    message: str


class ErrorReply(BaseModel):
    error: ErrorDetail
