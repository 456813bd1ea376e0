"""Durable, versioned and private conversations, on the same core as `compress`."""

from turnfold.sessions.held.rendered import Call
from turnfold.sessions.log.facts import Patch, SessionFact
from turnfold.sessions.memory import Memory, SessionInfo
from turnfold.sessions.session import Session
from turnfold.sessions.views import SessionView

__all__ = ["Call", "Memory", "Patch", "Session", "SessionFact", "SessionInfo", "SessionView"]
