"""Memory of tool loops: reading/ fills the ledger, and at a fold choosing/ ranks what writing/ lays out."""

from turnfold.memory.work.source import Work

__all__ = ["Work"]
