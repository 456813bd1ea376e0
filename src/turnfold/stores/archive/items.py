"""What the archive holds. An item's id follows from its place, so writing it again changes nothing.

Every item belongs to the generation of one session. An erasure starts a new generation and drops the old one whole.
"""

from typing import Any, NamedTuple

FORMAT = 1

DEFINITION = {
    "settings": {
        "index.auto_expand_replicas": "0-1",
        # Redis searches what is recent, and a worker refreshes the index before a session leaves Redis.
        "index.refresh_interval": "30s",
        # Expunging then rewrites every segment that holds erased text.
        "index.merge.policy.expunge_deletes_allowed": 0,
    },
    "mappings": {
        "_meta": {"turnfold": FORMAT},
        "dynamic": False,
        "properties": {
            "kind": {"type": "keyword"},
            "lots": {"type": "keyword"},
            "generation": {"type": "keyword"},
            "token": {"type": "keyword"},
            "tokens": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
        },
    },
}


class Item(NamedTuple):
    generation: str
    kind: str
    """head, record, state, passages or value."""
    name: str | int
    fields: dict[str, Any]
    version: int | None = None
    """For an item that changes: a late write of a lower version is ignored. Without one, the first write stays."""

    @property
    def source(self) -> dict[str, Any]:
        lots = [self.generation, *([state_lot(self.generation)] if self.kind == "state" else [])]
        return {"kind": self.kind, "generation": self.generation, "lots": lots, **self.fields}


def id_of(generation: str, kind: str, name: str | int = "") -> str:
    return f"{generation}:{kind}:{name}"


def state_lot(generation: str) -> str:
    """A lot is what can be dropped at once: a generation, or only its state."""
    return f"{generation}:state"
