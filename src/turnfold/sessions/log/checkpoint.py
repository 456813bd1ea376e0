"""The baseline: a transcript with all that is derived from it, as bytes that are quick and safe to load.

It is a pickle, followed by the pages that hold the contents of its dormant records, with two guards. A signature ties
it to the key, the session, the code and the policy. And whatever its bytes say, loading can build only turnfold's own
data classes and a few standard containers.
"""

import hmac
import pickle
import sys
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache, partial
from hashlib import sha256
from importlib import import_module
from io import BytesIO
from operator import attrgetter, methodcaller
from pathlib import Path
from typing import Any

import turnfold
from turnfold.collector import collector_paused
from turnfold.formats import format_named
from turnfold.formats.base import Format
from turnfold.policy import Policy
from turnfold.sessions.log.dormant import Dormant, Row
from turnfold.sessions.log.transcript import Transcript

_OUR_DATA = tuple(
    f"turnfold.{name}."
    for name in (
        *("messages", "records", "memory", "recall", "recognize", "view", "formats.decode"),
        *("pipeline.conversation", "sessions.log.transcript", "sessions.log.entries", "sessions.log.dormant"),
    )
)
_STANDARD_DATA = {
    "array": ("array", "_array_reconstructor"),
    "builtins": ("dict", "int", "list", "range", "set"),
    "collections": ("Counter", "OrderedDict", "defaultdict", "deque"),
    "datetime": ("date", "datetime", "timedelta"),
}
_PROTOCOL = 5
_SIGNATURE_BYTES = 32
_ROWS_A_PAGE = 8
_TOKENIZER_PROBE = "Order JD20240801123456 ships on 2025-03-01. 请在周五之前送到杭州。"


def dumps(transcript: Transcript, key: bytes) -> bytes:
    file, rows = BytesIO(), list[Row]()
    file.seek(_SIGNATURE_BYTES)
    sleepers = {
        kind: partial(_put_to_sleep, shell, rows) for shell in Dormant.__subclasses__() for kind in (shell, shell.awake)
    }
    with collector_paused():
        _write(file, transcript, _Reducers(sleepers))
        plain = _Reducers()
        pages = (_write(BytesIO(), rows[at : at + _ROWS_A_PAGE], plain) for at in range(0, len(rows), _ROWS_A_PAGE))
        _write(file, [page.getvalue() for page in pages], plain)
        rows.clear()
    with file.getbuffer() as data:
        data[:_SIGNATURE_BYTES] = _signature(data[_SIGNATURE_BYTES:], key, transcript.policy)
    return file.getvalue()


def loads(data: bytes, key: bytes, policy: Policy) -> Transcript | None:
    """None if it is damaged, or was made by other code, under another policy or with another key."""
    file, body = BytesIO(data), memoryview(data)[_SIGNATURE_BYTES:]  # Neither makes a copy.
    if not hmac.compare_digest(file.read(_SIGNATURE_BYTES), _signature(body, key, policy)):
        return None
    try:
        with collector_paused():
            pages = _Pages()
            stand_ins = {
                "_the_policy": lambda: policy,
                "_the_row": pages.row,
                "format_named": lambda name: format_named(name),
            }
            transcript = _DataUnpickler(file, stand_ins).load()
            pages.stored = _DataUnpickler(file, {}).load()
    except (pickle.UnpicklingError, AttributeError, EOFError, ImportError, LookupError, TypeError, ValueError):
        return None
    return transcript if isinstance(transcript, Transcript) else None


def _write(file: BytesIO, value: object, reducers: "_Reducers") -> BytesIO:
    pickler = pickle.Pickler(file, _PROTOCOL)
    pickler.dispatch_table = reducers
    pickler.dump(value)
    return file


def _signature(body: memoryview, key: bytes, policy: Policy) -> bytes:
    settings = {field.name: getattr(policy, field.name) for field in fields(policy)}
    settings |= {"off": sorted(policy.off), "tokenizer": policy.tokenizer and policy.tokenizer(_TOKENIZER_PROBE)}
    signature = hmac.new(key, _code_digest() + repr(settings).encode(), sha256)
    signature.update(body)
    return signature.digest()


@cache
def _code_digest() -> bytes:
    digest = sha256(f"{sys.version_info[:2]}".encode())
    for path in sorted(Path(turnfold.__file__).parent.rglob("*.*")):
        if path.suffix != ".pyc" and path.is_file():
            digest.update(path.read_bytes())
    return digest.digest()


def _the_policy() -> Policy:
    """Stands in a pickle for the policy of whoever loads it, which may hold a function."""
    raise NotImplementedError


def _the_row(number: int) -> Row:
    """Stands in a pickle for the reader of its own pages."""
    raise NotImplementedError


def _put_to_sleep(shell: type[Dormant], rows: list[Row], record: object) -> tuple[type, Row]:
    row, shared = shell.split(record)
    rows.append(row)
    return shell, (_the_row, len(rows) - 1, *shared)


class _Pages:
    def __init__(self) -> None:
        self.stored: list[bytes | list[Row]] = []

    def row(self, number: int) -> Row:
        at, place = divmod(number, _ROWS_A_PAGE)
        if isinstance(page := self.stored[at], bytes):
            page = self.stored[at] = list(_DataUnpickler(BytesIO(page), {}).load())
        return page[place]


class _Reducers(dict[type, Callable[[Any], Any]]):
    def __missing__(self, kind: type) -> Callable[[Any], Any]:
        if issubclass(kind, Policy):
            self[kind] = lambda _: (_the_policy, ())
        elif issubclass(kind, Format):
            self[kind] = lambda wire: (format_named, (wire.name,))
        elif is_dataclass(kind) and len(each := fields(kind)) > 1 and all(f.init and not f.kw_only for f in each):
            # Calling the constructor is several times faster than pickle's own way with slots.
            values = attrgetter(*(field.name for field in each))
            self[kind] = lambda record: (kind, values(record))
        else:
            self[kind] = methodcaller("__reduce_ex__", _PROTOCOL)
        return self[kind]


class _DataUnpickler(pickle.Unpickler):
    def __init__(self, file: BytesIO, stand_ins: Mapping[str, object]) -> None:
        super().__init__(file)
        self._stand_ins = stand_ins

    def find_class(self, module: str, name: str) -> Any:
        if name in self._stand_ins:
            return self._stand_ins[name]
        if name in _STANDARD_DATA.get(module, ()):
            return getattr(import_module(module), name)
        if f"{module}.".startswith(_OUR_DATA):
            found = getattr(import_module(module), name, None)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is not data")
