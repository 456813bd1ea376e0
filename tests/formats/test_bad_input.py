"""Whatever comes in, the outcome is a view that fits or an error that names the message and the cause."""

import random
from datetime import datetime

import pytest
from helpers.histories import history, output, user
from helpers.providers import FORMATS, assert_valid

from turnfold import InputError, Policy, TurnfoldError, compress
from turnfold.formats import decode

HELLO = user("chat", "Hello")
CHAT_STEP = output("chat", "a", calls=[("look", {}, "nothing")])


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


def looped():
    message = dict(HELLO)
    message["self"] = message
    return message


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("Hello", "must be an object with a role, not str"),
        (None, "not NoneType"),
        ({"content": "Hi"}, "no role"),
        ({"type": "human", "content": "Hi"}, "no role"),
        ({"role": "bot", "content": "Hi"}, "role 'bot' is unknown"),
        ({"role": "user", "parts": [{"text": "Hi"}]}, "no content, only role, parts"),
        ({"role": "user", "content": 5}, "content, if it is not text, must be a list of objects"),
        ({"role": "user", "content": [{"type": "text", "text": ["Hi"]}]}, "text must be text"),
        ({"role": "assistant", "tool_calls": [{"id": "a"}]}, "a tool call has no function"),
        ({"role": "user", "content": [{"type": "tool_use", "id": "a"}]}, "tool_use block cannot stand"),
        (HELLO | {"timestamp": "yesterday"}, "not ISO 8601"),
        (HELLO | {"timestamp": 1701011200000}, "not ISO 8601"),
        (HELLO | {"extra": nested(5000)}, "nested more than 64 levels"),
        (looped(), "nested more than 64 levels"),
    ],
)
def test_a_bad_message_is_named(message, cause):
    with pytest.raises(InputError, match=f"^message 2: .*{cause}"):
        compress([{"role": "system", "content": "Hi"}, HELLO, message], 1000)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"messages": "Hello"}, "messages must be a list, not str"),
        ({"messages": {"messages": []}}, "messages must be a list, not dict"),
        *(({"budget": budget}, "budget must be a whole number") for budget in (0, -1, 10.5, "100", None, True)),
        ({"format": "gemini"}, "choose from chat, responses, anthropic"),
        ({"policy": {"mask": False}}, "policy must be a turnfold.Policy"),
        ({"system": 5}, "system: content"),
        ({"tools": {"name": "a"}}, "tools: the schemas must be a list of objects"),
        ({"tools": [print]}, "tools: the schemas must be a list of objects"),
        ({"messages": [HELLO, *CHAT_STEP], "format": "anthropic"}, "message 1: it is in the chat format"),
        ({"messages": [HELLO, *CHAT_STEP, *output("anthropic", "b", calls=[("a", {}, "")])]}, "3: .* anthropic format"),
    ],
)
def test_a_bad_argument_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        compress(**{"messages": [HELLO], "budget": 1000} | arguments)


def test_the_size_limits_are_stated(monkeypatch):
    with pytest.raises(InputError, match="1,000,001 messages; the limit is 1,000,000"):
        compress([HELLO] * (decode.MAX_MESSAGES + 1), 1000)
    with pytest.raises(InputError, match="message 0: it holds more than 50,000,000 characters"):
        compress([user("chat", "a" * (decode.MAX_MESSAGE_CHARACTERS + 1))], 1000)


def test_empty_histories_tuples_and_timestamps_as_people_write_them():
    assert compress([], 10) == []
    assert compress((HELLO,), 10) == [HELLO]
    for stamp in ("2025-03-01", "2025-03-01 09:30", "2025-03-01t09:30:00z", datetime(2025, 3, 1), None):
        assert compress([HELLO | {"timestamp": stamp}], 10) == [HELLO]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("text", ["\ud83d half an emoji " * 300, "<|endoftext|>\x00" * 300, "[" * 9000], ids=len)
def test_odd_text_is_ordinary_wherever_it_stands(format, text):
    messages = [user(format, text), *output(format, "a", text, [(text[:20], {"a": text}, text)])]
    for history_ in (messages, [*messages, *output(format, "b", "Done."), user(format, "What was the emoji?")]):
        view = compress(history_, 500, format=format)
        assert_valid(view, format)
        assert view.report.tokens_after <= 500


def test_a_million_spaces_do_not_panic_the_tokenizer():
    assert compress([user("chat", " " * 1_100_000 + "Hello")], 500).report.tokens_after <= 500


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


@pytest.mark.parametrize("format", FORMATS)
def test_any_value_in_any_place_gives_a_view_or_a_turnfold_error(format):
    rng, views = random.Random(0), 0
    junk = (None, 0, 1.5, True, "", "user", "text", "tool_result", [], [None], ["a"], [{}], {}, {"type": []}, b"a")
    for _ in range(150):
        messages = history(rng.choice((2, 9, 12)), format, turns=2, pictures=True)
        holder, key = rng.choice(list(slots(messages)))
        if rng.random() < 0.2:
            del holder[key]
        else:
            holder[key] = rng.choice(junk)
        try:
            assert compress(messages, 300).report.tokens_after <= 300
            views += 1
        except TurnfoldError:
            continue
    assert views > 30


def test_a_long_text_is_counted_once_however_often_it_is_excerpted():
    long_text, counted = "The parcel is late again. " * 4000, []
    policy = Policy(tokenizer=lambda text: counted.append(text) or len(text) // 4)
    history = [{"role": "user", "content": long_text}]
    for budget in (500, 900):
        assert compress(history, budget, policy=policy).report.excerpted == (0,)
    assert counted.count(long_text) == 1
