"""Sessions in Redis, and the work of moving them to an archive."""
