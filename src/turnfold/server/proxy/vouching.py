"""Which credentials the provider has lately accepted. Only their requests are stored before it has answered."""

import time
from collections import OrderedDict

from turnfold.sessions.callers import Caller

_SECONDS = 600
_REFUSALS = (401, 403)


class Vouched:
    """Used from the event loop alone."""

    def __init__(self) -> None:
        self._until: OrderedDict[Caller, float] = OrderedDict()

    def __contains__(self, caller: Caller) -> bool:
        return self._until.get(caller, 0) > time.monotonic()

    def note(self, caller: Caller, status: int) -> None:
        """`status` is the provider's answer to a conversation. Other routes may be open to anyone."""
        if is_success(status) or status in _REFUSALS:
            self._until.pop(caller, None)
        if is_success(status):
            self._until[caller] = time.monotonic() + _SECONDS
            while next(iter(self._until)) not in self:
                self._until.popitem(last=False)


def is_success(status: int) -> bool:
    return 200 <= status < 300
