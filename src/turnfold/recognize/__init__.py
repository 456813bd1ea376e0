"""Reads one message: which clauses matter, what each does, and where its values stand."""
