"""The inspector: its page, and what it shows of a session."""
