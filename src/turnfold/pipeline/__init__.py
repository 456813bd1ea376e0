"""The fold over a log, and the cache that lets `compress` resume it."""
