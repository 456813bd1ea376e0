"""Builds the view: when to fold, what shares the room, and how each part is written."""
