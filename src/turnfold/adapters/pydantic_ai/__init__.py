"""turnfold for Pydantic AI agents."""

from turnfold.extras import require

with require("pydantic-ai"):
    from turnfold.adapters.pydantic_ai.capability import TurnfoldCapability

__all__ = ["TurnfoldCapability"]
