"""turnfold inside agent frameworks. Each adapter is loaded on first use, and needs the extra of its name."""

from importlib import import_module
from typing import Any

from turnfold.adapters.naming import identity

__all__ = ["identity"]

_ADAPTERS = ("langchain", "llama_index", "openai_agents", "pydantic_ai")


def __getattr__(name: str) -> Any:
    if name not in _ADAPTERS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
