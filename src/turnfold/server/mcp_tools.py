"""An MCP server with recall and facts. Whoever connects names the session; the model cannot choose another."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from turnfold.errors import StoreError, TurnfoldError
from turnfold.recall.tool import TOOL_NAME, schema_for
from turnfold.sessions import Session, SessionFact

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_MAX_FACTS = 100
_FACT_FIELDS = ("kind", "subject", "key", "value", "status", "source", "turn", "date")


def create_mcp_server(session_of: Callable[[dict[str, str]], Session]) -> MCPServer[Any]:
    """`session_of` gets a request's headers, of which there are none on stdio."""
    server: MCPServer[Any] = MCPServer("turnfold", log_level="WARNING")

    @contextmanager
    def session_in(context: Context[Any, Any]) -> Iterator[Session]:
        try:
            yield session_of(dict(context.headers or {}))
        except TurnfoldError as error:
            raise ToolError("the store is not available" if isinstance(error, StoreError) else str(error)) from None

    @server.tool(TOOL_NAME, description=schema_for("anthropic")["description"], annotations=_READS)
    def recall(context: Context[Any, Any], query: str = "", ref: str = "", page: int | None = None) -> str:
        with session_in(context) as session:
            return session.answer_recall({"query": query, "ref": ref, "page": page})

    @server.tool(annotations=_READS)
    def facts(context: Context[Any, Any]) -> dict[str, Any]:
        """What is true now in this conversation: the user's rules and requests, settled values, and actions taken."""
        with session_in(context) as session:
            known = session.facts()
        chosen = sorted(sorted(known, key=_worth)[-_MAX_FACTS:], key=lambda fact: fact.turn)
        listed = [{name: value for name in _FACT_FIELDS if (value := getattr(fact, name))} for fact in chosen]
        return {"facts": listed, "left_out": len(known) - len(chosen)}

    return server


def _worth(fact: SessionFact) -> tuple[bool, bool, bool, int]:
    """One tool result can state hundreds of values, which must not crowd out what the user said."""
    return fact.kind == "rule", fact.source == "user", fact.kind == "action" or fact.source == "assistant", fact.turn
