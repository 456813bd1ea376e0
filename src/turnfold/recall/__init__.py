"""Brings back what was folded away."""

from turnfold.recall.archive import Recall
from turnfold.recall.findings import Findings
from turnfold.recall.packing import Replaced

__all__ = ["Findings", "Recall", "Replaced"]
