"""Memory of what was said: intents, state, standing rules, and the assistant's own reports."""

from turnfold.memory.talk.source import Talk, may_have_notes

__all__ = ["Talk", "may_have_notes"]
