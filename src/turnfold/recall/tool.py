"""The tool through which an agent searches the archive."""

from typing import Any


def declares_recall_tool(tools: Any) -> bool:
    return False
