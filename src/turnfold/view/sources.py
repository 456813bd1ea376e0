"""Memory and the index, brought to any length of the log on demand."""

from turnfold.memory.log import Log
from turnfold.memory.talk import Talk
from turnfold.memory.work import Work
from turnfold.policy import Policy
from turnfold.recall import Recall


class Sources:
    """They never hold a message from later than the view being built, so a replay sees what the live call saw."""

    def __init__(self, log: Log, policy: Policy) -> None:
        self._log = log
        self.length = 0
        self.talk, self.work, self.recall = Talk(policy), Work(policy), Recall(policy)

    def seek(self, length: int) -> None:
        if length == self.length:
            return
        for source in (self.talk, self.work, self.recall):
            if length < self.length:
                source.truncate(length)
            else:
                source.extend(self._log.messages[self.length : length])
        self.length = length
