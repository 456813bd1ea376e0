"""Tokens, words and quoting."""
