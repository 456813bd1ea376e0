"""Memory of tool loops."""

from turnfold.memory.work.source import Work

__all__ = ["Work"]
