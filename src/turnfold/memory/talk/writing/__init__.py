"""Writes items as lines of memory and as facts."""
