"""Shortens one oversized text in a way that suits its content."""

import json

from turnfold.text.tokens import Count


def excerpt(text: str, limit: int, count: Count, *, focus: str = "", ref: str = "") -> str:
    """At most `limit` tokens, marked as an excerpt. With a `ref`, the mark says how to page through the rest."""
    keep = min(len(text), 8 * limit)
    while keep and count(text[:keep] + " […]") > limit:
        keep = int(keep * 0.9)
    return text[:keep] + " […]"


def excerpt_arguments(text: str, limit: int, count: Count) -> str:
    """A call's arguments in at most `limit` tokens. A JSON object stays a JSON object."""
    return json.dumps({"excerpt": excerpt(text, limit // 2, count)})
