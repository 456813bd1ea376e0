"""Builds a run from (tool, arguments, result, remark) steps, and asks its memory directly."""

import json

import pytest
from helpers.histories import output, user

from turnfold import Policy
from turnfold.memory.focus import Focus
from turnfold.memory.work import Work
from turnfold.pipeline.stateless import conversation_of
from turnfold.text.tokens import count_o200k


class Run:
    def __init__(self, *steps, task="Carry on.", then=None, language="en", **settings):
        self.raws = [user("chat", task)]
        for at, (tool, arguments, result, *remark) in enumerate(steps):
            text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
            self.raws += output("chat", at, "".join(remark), [(tool, arguments, text)])
        self.raws.append(user("chat", then or task))
        self.policy, self.language = Policy(**settings), language
        with conversation_of(self.raws) as (conversation, _):
            self.messages = list(conversation.log.messages)
        self.work = Work(self.policy)
        self.work.extend(self.messages)

    def memory(self, room=2000, work=None):
        last = self.messages[-1]
        focus = Focus(last.index, [last], self.language, count_o200k, self.policy, last)
        text = (work or self.work).render(room, focus)
        assert count_o200k(text) <= room
        return text

    def statuses(self):
        return [fact.status for fact in self.work.facts() if fact.kind == "action"]


@pytest.fixture
def run():
    return Run
