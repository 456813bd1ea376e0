"""Reads calls and results, whatever the tool: what was asked, whether it failed, and the pieces worth keeping."""
