"""Decides which pieces deserve the room at one fold."""
