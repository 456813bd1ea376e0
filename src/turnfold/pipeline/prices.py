"""What a request costs under prompt caching, in uncached input tokens."""

CACHE_READ, CACHE_WRITE = 0.1, 1.25


def price(tokens: int, cached: int) -> float:
    read = min(cached, tokens)
    return CACHE_READ * read + CACHE_WRITE * (tokens - read)
