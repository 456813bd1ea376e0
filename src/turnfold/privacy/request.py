"""Masks a whole request that has no store and no identity. Only that request's own values can be restored."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress, count, islice
from operator import ne
from typing import Any, NamedTuple

from turnfold.errors import InputError
from turnfold.formats import format_named
from turnfold.formats.decode import checked_list, plain, to_raw
from turnfold.messages import Raw
from turnfold.privacy.masks import PROCESS_KEY, Masker, key_from_environment, scoped_key
from turnfold.privacy.recent import Recent, snapshot_of


class MaskedRequest(NamedTuple):
    messages: list[Raw]
    """Shared with later calls: do not edit them in place."""
    system: Any
    masker: Masker


@dataclass
class _History:
    masker: Masker
    given: list[Raw] = field(default_factory=list)
    masked: list[Raw] = field(default_factory=list)
    sizes: list[tuple[int, int]] = field(default_factory=list)
    """Before each message: the characters so far, and the number of values."""
    characters: int = 0

    def rewind(self, raws: list[Raw]) -> None:
        """To what it shares with them. Clients regenerate replies, and move cache marks from call to call."""
        if raws[: len(self.given)] != self.given:
            length = next(compress(count(), map(ne, raws, self.given)), len(raws))
            self.characters, values = self.sizes[length]
            self.masker = Masker(self.masker.key, dict(islice(self.masker.values.items(), values)))
            del self.given[length:], self.masked[length:], self.sizes[length:]


_histories = Recent[_History]()


def mask_request(
    messages: Sequence[Any], *, system: Any = None, format: str | None = None, scope: str = "", key: bytes | None = None
) -> MaskedRequest:
    """Handles are stable within one `scope`, such as a caller's credential, and useless in another.

    Without a `key`, or one in the environment, they last only as long as the process.
    """
    messages, wire = checked_list(messages), format_named(format) if format else None
    key = scoped_key(key or key_from_environment() or PROCESS_KEY, f"request:{scope}")
    # A growing history is masked once: the last call's work is taken up as far as this one agrees with it.
    name = (key, hash(str([format, system, messages[:2]])))
    history = _histories.take(name) or _History(Masker(key))
    raws = [item if isinstance(item, dict) else to_raw(item, at) for at, item in enumerate(messages)]
    history.rewind(raws)
    masked_system = history.masker.mask_system(plain(system))
    for at in range(len(history.given), len(raws)):
        history.sizes.append((history.characters, len(history.masker.values)))
        history.given.append(raw := snapshot_of(raws[at], at))
        history.characters += len(str(raw))
        try:
            history.masked.append(history.masker.mask_message(raw, wire))
        except InputError as error:
            raise InputError(f"message {at}: {error}") from None
    request = MaskedRequest(list(history.masked), masked_system, history.masker.copy())
    _histories.put(name, history, history.characters)
    return request
