"""The providers' routes that carry a conversation, and where each keeps it."""

from dataclasses import dataclass
from typing import Any

from turnfold.errors import InputError
from turnfold.messages import Raw
from turnfold.privacy.replies import AnthropicReplies, ChatReplies, Replies, ResponsesReplies


@dataclass(frozen=True)
class Endpoint:
    format: str
    replies: type[Replies]
    history_key: str = "messages"
    system_key: str = ""
    compresses: bool = True
    """Otherwise the route works on the history itself, which is masked and left whole."""

    def history(self, body: Raw) -> list[Any]:
        given = body.get(self.history_key)
        if self.format == "responses" and isinstance(given, str | None):
            return [] if given is None else [{"role": "user", "content": given}]
        if not isinstance(given, list):
            raise InputError(f"{self.history_key} must be a list of messages")
        return given

    def system(self, body: Raw) -> Any:
        return body.get(self.system_key) if self.system_key else None

    def provider_holds_history(self, body: Raw) -> bool:
        if self.format != "responses":
            return False
        refers = any(map(_is_reference, self.history(body)))
        return refers or bool(body.get("previous_response_id") or body.get("conversation"))

    def rewritten(self, body: Raw, history: list[Any], system: Any) -> Raw:
        """The body with another history and prompt. Input that came as a string stays one where it can."""
        changes: Raw = {self.system_key: system} if system else {}
        if isinstance(body.get(self.history_key), str) and len(history) == 1:
            changes[self.history_key] = history[0]["content"]
        elif history:
            changes[self.history_key] = history
        return body | changes


def _is_reference(item: Any) -> bool:
    return isinstance(item, dict) and (item.get("type") == "item_reference" or (len(item) == 1 and "id" in item))


ENDPOINTS = {
    "/v1/chat/completions": Endpoint("chat", ChatReplies),
    "/v1/responses": Endpoint("responses", ResponsesReplies, "input", "instructions"),
    "/v1/responses/compact": Endpoint("responses", ResponsesReplies, "input", "instructions", compresses=False),
    "/v1/responses/input_tokens": Endpoint("responses", ResponsesReplies, "input", "instructions", compresses=False),
    "/v1/messages": Endpoint("anthropic", AnthropicReplies, system_key="system"),
    "/v1/messages/count_tokens": Endpoint("anthropic", AnthropicReplies, system_key="system", compresses=False),
}
