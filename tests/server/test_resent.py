"""A resent body parses to exactly what it would have the first time."""

import json
import random

import pytest
from helpers.histories import history

from turnfold.errors import InputError
from turnfold.privacy.recent import clear_recent
from turnfold.server.front.bodies import parse_object
from turnfold.server.front.resent import parse_resent

PADDING = {"role": "system", "content": "Be brief. 请简短。😀 " * 2000}


def parsed(body, owner="ann"):
    return parse_resent(body if isinstance(body, bytes) else json.dumps(body).encode(), "messages", owner)


def outcome(parse, body):
    try:
        return parse(body)
    except InputError as error:
        return str(error)


def test_what_was_seen_comes_back_as_the_same_objects_for_the_same_caller_alone():
    messages = [PADDING, *history(1, turns=12)[1:]]
    first = parsed({"model": "a", "messages": messages[:-2]})["messages"]
    second = parsed({"model": "a longer name", "messages": messages, "stream": True})
    assert second == {"model": "a longer name", "messages": messages, "stream": True}
    assert all(old is new for old, new in zip(first, second["messages"], strict=False))
    assert parsed({"messages": messages}, "bob")["messages"][0] is not first[0]
    moved_mark = [*messages[:-2], messages[-2] | {"cache_control": {"type": "ephemeral"}}, messages[-1]]
    assert parsed({"messages": moved_mark})["messages"][3] is first[3]
    clear_recent()
    assert parsed({"messages": messages})["messages"][0] is not first[0]


@pytest.mark.parametrize("seed", range(4))
def test_any_edit_of_a_body_gives_what_plain_parsing_gives(seed):
    rng, messages = random.Random(seed), [PADDING, *history(seed, turns=15)[1:]]
    style = {"ensure_ascii": bool(seed % 2), "indent": seed // 2 or None}
    for _ in range(150):
        whole = json.dumps({"model": "m", "messages": messages[: rng.randint(1, 40)], "n": 1}, **style).encode()
        at = rng.choice([rng.randrange(40), len(whole) - rng.randrange(40), len(whole) - rng.randrange(3000)])
        edit = rng.choice([b"", b"x", b",", b"]", b"}", b'"', b" ", b",{}", b",1", b",NaN", b"\xff", b"\f"])
        for body in (whole, whole[:at] + edit + whole[at + rng.randrange(2) :]):
            assert outcome(parsed, body) == outcome(parse_object, body)


@pytest.mark.parametrize(
    "body",
    [
        '{"metadata": {"messages": [M, M]}, "messages": [{"role": "user"}]}',
        '{"messages": [M, M], "messages": [{"role": "user"}]}',
        '{"a\\"messages": [M, M], "messages": []}',
        '{"messages": [M, M, "text", M]}',
        '{"messages": [M, M,]}',
        '{"messages": [M, {"content": DEEP}]}',
        '[{"messages": [M, M]}]',
        '\ufeff{"messages": [M, M]}',
    ],
)
def test_a_namesake_or_an_odd_list_is_not_taken_for_the_history(body):
    sent = body.replace("M", json.dumps(PADDING)).replace("DEEP", "[" * 70 + "]" * 70).encode()
    assert outcome(parsed, sent) == outcome(parsed, sent) == outcome(parse_object, sent)
