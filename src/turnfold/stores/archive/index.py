"""The archive's index: checked bulk writes, reads by id, search and deletion."""

import json
import secrets
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from turnfold.errors import StoreError
from turnfold.stores.archive.items import DEFINITION, FORMAT, Item, id_of
from turnfold.stores.archive.rest import Rest

_BULK_BYTES = 4 << 20
_PAGE = 500
_MOST_HITS = 10_000
_QUICK_SECONDS = 1.0
"""For what a view can do without."""
_READ_SECONDS = 10.0
_MERGE_SECONDS = 3600
_CONFLICT = 409

Source = dict[str, Any]


class Archive:
    def __init__(self, url: str) -> None:
        self._rest = Rest(url)
        self.name, self.close = self._rest.name, self._rest.close

    def prepare(self) -> None:
        """Create the index if it is missing. A write would otherwise create one with guessed mappings."""
        if (indexes := self._rest.call("GET", "/_mapping", seconds=_READ_SECONDS, allowed=[404])) is None:
            # A 400 is another process's success, or else the second look fails.
            self._rest.call("PUT", "", DEFINITION, allowed=[400])
            indexes = self._rest.call("GET", "/_mapping")
        if [index["mappings"].get("_meta") for index in indexes.values()] != [{"turnfold": FORMAT}]:
            raise StoreError(f"{self.name} is not an index in turnfold's format {FORMAT}; name another in the URL")

    def ping(self) -> None:
        self._rest.call("POST", "/_count", {"query": {"match_none": {}}}, seconds=_QUICK_SECONDS)

    def secret(self, known: bytes | None) -> bytes:
        """The store's key, which is kept here too so that masks outlive the loss of Redis."""
        self.write([Item("store", "secret", "", {"hex": (known or secrets.token_bytes(32)).hex()})])
        if not (source := self.get([id_of("store", "secret")])[0]):
            raise StoreError(f"{self.name} did not accept a write")
        return bytes.fromhex(source["hex"])

    def write(self, items: Iterable[Item]) -> dict[str, str]:
        """Returns each generation of which an item was refused, with the kind of error."""
        refused = {}
        for batch, body in _bulks(items):
            for item, result in zip(batch, self._rest.call("POST", "/_bulk", body)["items"], strict=True):
                [outcome] = result.values()
                if outcome["status"] >= 300 and outcome["status"] != _CONFLICT:
                    refused[item.generation] = outcome["error"]["type"]
        return refused

    def refresh(self) -> None:
        """Make all that was written visible to searches."""
        self._checked(self._rest.call("POST", "/_refresh"))

    def get(self, ids: Sequence[str]) -> list[Source | None]:
        found = []
        for start in range(0, len(ids), _PAGE):
            page = self._rest.call("POST", "/_mget", {"ids": ids[start : start + _PAGE]}, seconds=_READ_SECONDS)
            if errors := [each["error"]["type"] for each in page["docs"] if "error" in each]:
                raise StoreError(f"{self.name} cannot be read: {errors[0]}")
            found += [each.get("_source") for each in page["docs"]]
        return found

    def passages(self, tokens: Sequence[str], limit: int, exclude: str) -> list[Source]:
        """The best matches outside the generation `exclude`."""
        query = {"must": {"match": {"tokens": " ".join(tokens)}}, "must_not": {"term": {"generation": exclude}}}
        return self._search({"query": {"bool": query}, "size": min(limit, _MOST_HITS)}, _QUICK_SECONDS)

    def values(self, tokens: Sequence[str]) -> list[Source]:
        """Those of the masks with these tokens, the newest session's first."""
        request = {"query": {"terms": {"token": tokens}}, "size": _MOST_HITS, "sort": [{"generation": "desc"}]}
        return self._search(request, _READ_SECONDS)

    def heads(self) -> Iterator[Source]:
        self.refresh()
        request = {"query": {"term": {"kind": "head"}}, "size": _PAGE, "sort": ["generation"]}
        page = self._search(request, _READ_SECONDS)
        while page:
            yield from page
            page = self._search(request | {"search_after": [page[-1]["generation"]]}, _READ_SECONDS)

    def drop(self, lots: Collection[str]) -> None:
        self.refresh()
        ordered = list(lots)
        for start in range(0, len(ordered), _PAGE):
            query = {"query": {"terms": {"lots": ordered[start : start + _PAGE]}}}
            # A conflict is an item that was written meanwhile; the next pass sees it.
            while True:
                result = self._rest.call("POST", "/_delete_by_query?conflicts=proceed&refresh=true", query, seconds=300)
                if result["failures"] or result["timed_out"]:
                    raise StoreError(f"{self.name} did not delete all that was erased")
                if not result["version_conflicts"]:
                    break

    def expunge(self) -> None:
        """Deleted items stay in the segments and the translog on disk until these are rewritten."""
        for path in ("/_flush?force=true", "/_forcemerge?only_expunge_deletes=true", "/_refresh", "/_flush?force=true"):
            self._checked(self._rest.call("POST", path, seconds=_MERGE_SECONDS))

    def _search(self, request: Source, seconds: float) -> list[Source]:
        reply = self._checked(self._rest.call("POST", "/_search", request, seconds=seconds))
        return [hit["_source"] for hit in reply["hits"]["hits"]]

    def _checked(self, reply: Any) -> Any:
        if reply["_shards"]["failed"] or not reply["_shards"]["successful"]:
            raise StoreError(f"{self.name} has shards that do not answer")
        return reply


def _bulks(items: Iterable[Item]) -> Iterator[tuple[list[Item], bytes]]:
    batch, body = list[Item](), bytearray()
    for item in items:
        target = {"_id": id_of(item.generation, item.kind, item.name)}
        versioned = {"index": {**target, "version": item.version, "version_type": "external"}}
        for line in ({"create": target} if item.version is None else versioned, item.source):
            body += json.dumps(line, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
        batch.append(item)
        if len(body) >= _BULK_BYTES:
            yield batch, bytes(body)
            batch, body = [], bytearray()
    if batch:
        yield batch, bytes(body)
