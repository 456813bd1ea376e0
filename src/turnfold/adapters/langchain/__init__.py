"""turnfold for LangChain agents and LangGraph graphs."""

from turnfold.extras import require

with require("langchain"):
    from turnfold.adapters.langchain.middleware import TurnfoldMiddleware

__all__ = ["TurnfoldMiddleware"]
