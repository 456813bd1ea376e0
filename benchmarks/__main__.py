"""Times every feature through every interface, beside the rivals. docs/speed.md has the method."""

import argparse
import json
import os
import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import tee
from pathlib import Path

from benchmarks.timed import Settings, features, interfaces, rivals, sizes, start
from benchmarks.timing import CPU_SWITCH, Row, alone, written

USUAL: dict[str, Callable[[Settings], Iterable[Row]]] = {
    "rivals": rivals.rows,
    "interfaces": interfaces.rows,
    "features": features.rows,
    "large": sizes.large,
    "start": start.rows,
}
PARTS = USUAL | {
    "huge": sizes.huge,
    "huge-session": partial(features.rows, scales=(100,)),
    "crowd": features.crowd,
    "neighbours": partial(alone, interfaces.beside_huge_requests),
}


def lines(rows: Iterable[Row]) -> Iterable[str]:
    """A Markdown table, as its rows arrive."""
    for at, row in enumerate(rows):
        if not at:
            yield f"| {' | '.join(row)} |\n{'|---' * len(row)}|\n"
        yield f"| {' | '.join(map(written, row.values()))} |\n"


def with_table(page: str, part: str, rows: list[Row]) -> str:
    """The page, with these rows in place of the first table that follows the part's command."""
    found = re.search(rf"`python -m benchmarks {part}`(?s:.*?)^((?:\|.*\n)+)", page, re.M)
    if not found:
        raise SystemExit(f"the page has no table after `python -m benchmarks {part}`")
    return page[: found.start(1)] + "".join(lines(rows)) + page[found.end(1) :]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"all, or some of: {' '.join(PARTS)} (default: {' '.join(USUAL)})")
    parser.add_argument("--messages", type=int, default=Settings.messages, help="every size is in proportion to this")
    parser.add_argument("--turns", type=int, default=Settings.turns)
    parser.add_argument("--intents", metavar="DIR", help="also time this trained classifier")
    parser.add_argument("--cpu", action="store_true", help="processor time where it can be had, for a busy machine")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the rows here too, with times in milliseconds")
    parser.add_argument("--page", type=Path, metavar="FILE", help="replace this page's tables: docs/speed.md")
    given = parser.parse_args()
    if unknown := set(given.parts) - {"all", *PARTS}:
        parser.error(f"there is no part called {unknown.pop()!r}")
    os.environ.update(rivals.OFFLINE | {CPU_SWITCH: "1" if given.cpu else ""})

    settings, tables = Settings(given.messages, given.turns, given.intents), {}
    for part in PARTS if "all" in given.parts else given.parts or USUAL:
        print(f"\n## {part}\n")
        shown, kept = tee(PARTS[part](settings))
        for line in lines(shown):
            print(line, end="", flush=True)
        tables[part] = list(kept)
        if given.json:
            given.json.write_text(json.dumps(tables, indent=1), encoding="utf-8")
        if given.page:
            page = with_table(given.page.read_text(encoding="utf-8"), part, tables[part])
            given.page.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
