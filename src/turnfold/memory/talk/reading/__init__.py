"""Takes what was said into the ledger: answers, topics, corrections, and how requests end."""
