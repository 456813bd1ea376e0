"""Replays conversations at several budgets, beside a plain window, and measures what is kept and what it costs."""
