"""The shape of one language's words for asking for a summary, and for checking one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SummaryWords:
    """Patterns ignore case."""

    instructions: str
    so_far: str
    new_turns: str
    frame: str
    """Words with which a summary reports what was said. They claim nothing."""
    synonyms: tuple[str, ...]
    """A pattern for each meaning that decides what a sentence says: it needs a source, in any of its wordings."""
    clause_break: str
    negation: str
    request: str
    """It asks for something, or says that someone did."""
    order: str
    """It lays down what is to be done."""
    done: str
    pending: str
    """A promise, an offer or a condition."""
    user: str
    assistant: str
    yes: str
    no: str
    numbers: dict[str, int]
