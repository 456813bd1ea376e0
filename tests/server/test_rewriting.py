"""Whatever a request holds, it is either rewritten or refused with a reason."""

import json
import random
from collections import Counter
from copy import deepcopy

import pytest
from helpers.fake_provider import PATHS, request_body
from helpers.histories import history
from helpers.providers import FORMATS

from turnfold import TurnfoldError
from turnfold.server.proxy.endpoints import ENDPOINTS
from turnfold.server.proxy.rewriting import rewrite
from turnfold.sessions.callers import Caller, Identity
from turnfold.sessions.gateway import Gateway

JUNK = [None, True, 0, -1.5, "", " ", "\ud83d", "电话13800138000", [], [None], ["a"], [[]], {}, [{}], {"type": "text"}]
ROUNDS = 150


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.parametrize("format", FORMATS)
def test_a_damaged_request_never_crashes(memory, format):
    gateway, rng, outcomes = Gateway(1000, memory=memory), random.Random(0), Counter()
    prompts = {"system": [{"type": "text", "text": "Be brief."}], "instructions": "Be brief."}
    for number in range(ROUNDS):
        messages = history(number % 10, format, turns=2, pictures=True)
        body = request_body(format, messages, tools=[{"type": "function", "name": "act"}], **deepcopy(prompts))
        body["previous_response_id"] = rng.choice([None, None, "resp_0"])
        holder, key = rng.choice(list(places(body)))
        holder[key] = deepcopy(rng.choice(JUNK))
        identity = Identity(rng.choice([None, f"s{number}"]), None)
        try:
            outcomes[
                rewrite(gateway, ENDPOINTS[PATHS[format]], json.dumps(body).encode(), Caller(), identity).outcome
            ] += 1
        except TurnfoldError:
            outcomes["refused"] += 1
    assert outcomes["refused"] and outcomes["fits"]
