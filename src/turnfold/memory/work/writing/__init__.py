"""Writes the chosen pieces as lines of memory."""
