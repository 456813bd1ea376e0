"""turnfold for LlamaIndex agents."""

from turnfold.extras import require

with require("llama-index"):
    from turnfold.adapters.llama_index.agent import TurnfoldAgent

__all__ = ["TurnfoldAgent"]
