"""What crosses from one of a user's sessions to another: facts, their corrections, and passages."""
