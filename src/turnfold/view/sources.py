"""Memory and the index, brought to any length of the log on demand."""

from contextlib import nullcontext

from turnfold.collector import collector_paused
from turnfold.memory.log import Log
from turnfold.memory.talk import Talk
from turnfold.memory.work import Work
from turnfold.policy import Policy
from turnfold.recall import Recall

_BULK = 500


class Sources:
    """They never hold a message from later than the view being built, so a replay sees what the live call saw.

    Each reads new messages only when it is asked something: most turns need no memory, and a batch is read faster.
    """

    def __init__(self, log: Log, policy: Policy) -> None:
        self._log = log
        self.length = 0
        self._all = (Talk(policy), Work(policy), Recall(policy))
        self._read = [0] * len(self._all)

    @property
    def talk(self) -> Talk:
        self._catch_up(0)
        return self._all[0]

    @property
    def work(self) -> Work:
        self._catch_up(1)
        return self._all[1]

    @property
    def recall(self) -> Recall:
        self._catch_up(2)
        return self._all[2]

    def replaced_values(self, index: int) -> list[str]:
        of_results = self.work.replaced_values(index) if self._log.messages[index].results else []
        return [*self.talk.replaced_values(index), *of_results]

    def seek(self, length: int) -> None:
        self.length = length
        for at, read in enumerate(self._read):
            if length < read:
                self._all[at].truncate(length)
                self._read[at] = length

    def read_all(self) -> None:
        self.seek(len(self._log.messages))
        for at in range(len(self._all)):
            self._catch_up(at)

    def _catch_up(self, at: int) -> None:
        if self._read[at] < self.length:
            with collector_paused() if self.length - self._read[at] > _BULK else nullcontext():
                self._all[at].extend(self._log.messages[self._read[at] : self.length])
            self._read[at] = self.length
