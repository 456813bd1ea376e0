"""Summaries: the built-in rolling summary and topic tree, optional models, and the check on all that they write."""
