"""The strict fake provider, with a reply for each request and ids that never repeat, as frameworks need."""

import json
import re
from collections import deque
from dataclasses import dataclass
from itertools import count

from helpers import fake_provider
from helpers.fake_provider import PATHS, FakeProvider, Reply, history_in
from helpers.providers import text_of
from starlette.responses import JSONResponse, StreamingResponse

_WRITERS = {"chat": fake_provider._chat, "responses": fake_provider._responses, "anthropic": fake_provider._anthropic}
_numbers = count(2)


@dataclass
class Step(Reply):
    tool: str = "act"


class ScriptedProvider(FakeProvider):
    def reset(self):
        self.context, self.bodies = None, []
        self.script = deque()
        """Steps, or functions from a request's text to one. After the last, it says "ok"."""

    @property
    def last(self):
        return text_of([self.bodies[-1]])

    @property
    def everything(self):
        return text_of(self.bodies)

    @property
    def histories(self):
        return list(map(history_in, self.bodies))

    async def _answer(self, request):
        format = next(name for name, path in PATHS.items() if path == request.url.path)
        self.bodies.append(body := await request.json())
        if faults := self._faults(format, body):
            return JSONResponse({"error": {"type": "invalid_request_error", "message": "; ".join(faults)}}, 400)
        step = self.script.popleft() if self.script else Step()
        step = step(self.last) if callable(step) else step
        written = json.dumps(_WRITERS[format](step)).replace('"name": "act"', f'"name": "{step.tool}"')
        whole, events = json.loads(re.sub(r'(id": "[a-z]+[_-])1"', rf'\g<1>{next(_numbers)}"', written))
        if body.get("stream"):
            return StreamingResponse(self._stream(events), media_type="text/event-stream")
        return JSONResponse(whole)
