"""The tool through which an agent searches the archive: its name, and its schema in each format."""

from typing import Any

from turnfold.formats.decode import plain
from turnfold.messages import Message

TOOL_NAME = "recall_history"

_DESCRIPTION = (
    "Read earlier parts of this conversation that are no longer shown. Give `query` to search them. "
    "Give `ref`, from an excerpt or a search result, to read that message in full, page by page."
)
_PARAMETERS = {
    "query": {"type": "string", "description": "Words to search for. With `ref`, opens the page that best matches."},
    "ref": {"type": "string", "description": "The message to read."},
    "page": {"type": "integer", "description": "With `ref`: the page to read, from 1."},
}


def schema_for(format_name: str) -> dict[str, Any]:
    head = {"name": TOOL_NAME, "description": _DESCRIPTION}
    parameters = {"type": "object", "properties": plain(_PARAMETERS)}
    if format_name == "anthropic":
        return head | {"input_schema": parameters}
    if format_name == "responses":
        # This API makes a schema strict unless told otherwise, and strict arguments cannot be left out.
        return {"type": "function", **head, "parameters": parameters, "strict": False}
    return {"type": "function", "function": head | {"parameters": parameters}}


def is_recall_call(tool_name: str) -> bool:
    return tool_name == TOOL_NAME


def is_recalled(message: Message) -> bool:
    """Whether it holds nothing but this tool's answers."""
    return bool(message.results) and all(each.call and is_recall_call(each.call.name) for each in message.results)


def declares_recall_tool(tools: Any) -> bool:
    return any(_field(_field(tool, "function") or tool, "name") == TOOL_NAME for tool in tools)


def _field(holder: Any, name: str) -> Any:
    return holder.get(name) if isinstance(holder, dict) else getattr(holder, name, None)
