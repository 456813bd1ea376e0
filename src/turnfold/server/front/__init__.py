"""What every request meets first: who it is from, the limits, and errors in its provider's shape."""
