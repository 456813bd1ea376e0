"""Seeded histories in all three formats. One seed tells the same story in each."""

import base64
import json
import random
import struct
import zlib
from datetime import datetime, timedelta

PROMPT = "You are a careful assistant. Use the tools, and never guess an order number."

_REQUESTS = (
    "Please check order JD2024{n:010d} for me.",
    "My budget is {n} dollars, and it has to arrive by Friday.",
    "Never ring me before 9 am; send a text instead.",
    "No, change the quantity to {n}.",
    "What did I say my budget was?",
    "Run the tests in src/module_{n}.py and fix what fails.",
    "ok",
    "帮我查一下订单TB2025{n:010d}到哪了",
    "预算{n}元以内，颜色要白色的",
    "不对，收货地址改成杭州市文三路{n}号",
    "之前说的那个订单号是多少？",
    "别给我打电话，只发短信 🙂",
)
_REPLIES = (
    "I have looked into it, and the reference is RF{n}.",
    "That comes to {n} dollars with tax. Shall I go ahead?",
    "The change is made, and a confirmation is on its way to you.",
    "好的，已经为您登记，工单号是GD{n}。",
    "这款现在售价{n}元，需要帮您下单吗？",
    "仓库那边说今天下午可以发出，路上大约需要两三天。",
)


def history(seed, format="chat", *, turns=20, tools=True, thinking=True, pictures=False, timestamps=False):
    """A valid history that ends with a user message. Only the OpenAI formats hold the system prompt."""
    rng = random.Random(seed)
    messages = [] if format == "anthropic" else [{"role": "system", "content": PROMPT}]
    for turn in range(turns + 1):
        picture = png(rng.randint(20, 300), rng.randint(20, 300)) if rng.random() < 0.12 and pictures else None
        messages.append(user(format, _prose(rng, _REQUESTS, 3), picture=picture, blocks=rng.random() < 0.2))
        if turn == turns:
            break
        for step in range(rng.choice((0, 0, 1, 2, 5)) if tools else 0):
            calls = [_call(rng) for _ in range(rng.choice((1, 1, 1, 2, 3)))]
            said = _prose(rng, _REPLIES, 1) if rng.random() < 0.4 else ""
            messages += output(format, f"{turn}_{step}", said, calls, thought=_thought(rng, thinking))
        messages += output(format, f"{turn}", _prose(rng, _REPLIES, 6), thought=_thought(rng, thinking))
    if timestamps:
        start = datetime(2025, 3, 1, 9)
        return [m | {"timestamp": (start + timedelta(hours=at)).isoformat()} for at, m in enumerate(messages)]
    return messages


def requests(messages):
    """Each prefix at which a caller would call the model, shortest first."""
    for end, message in enumerate(messages, 1):
        following = messages[end] if end < len(messages) else {}
        if (message.get("role") == "user" or _is_result(message)) and not _is_result(following):
            yield messages[:end]


def user(format, text, *, picture=None, blocks=False):
    if not picture and not blocks:
        return {"role": "user", "content": text}
    content = [{"type": "input_text" if format == "responses" else "text", "text": text}]
    if picture:
        url = f"data:image/png;base64,{picture}"
        shapes = {
            "chat": {"type": "image_url", "image_url": {"url": url}},
            "responses": {"type": "input_image", "image_url": url, "detail": "auto"},
            "anthropic": {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": picture}},
        }
        content.append(shapes[format])
    return {"role": "user", "content": content}


def output(format, key, text="", calls=(), *, thought=""):
    """One model output and its results. `calls` holds (name, arguments, result); `key` makes the ids."""
    calls = [(f"call_{key}_{at}", *call) for at, call in enumerate(calls)]
    return {"chat": _chat, "responses": _responses, "anthropic": _anthropic}[format](key, text, calls, thought)


def png(width, height):
    """A black picture, in base64."""
    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(bytes((width + 1) * height)), b"IEND")
    body = b"".join(struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return base64.b64encode(b"\x89PNG\r\n\x1a\n" + body).decode()


def _is_result(message):
    return message.get("role") == "tool" or message.get("type", "").endswith("_output")


def _prose(rng, sentences, most):
    return " ".join(rng.choice(sentences).format(n=rng.randint(2, 9999)) for _ in range(rng.randint(1, most)))


def _thought(rng, thinking):
    thought = f"Privately weighing option {rng.randint(1, 9999)}. " * rng.randint(1, 4)
    return thought if rng.random() < 0.6 and thinking else ""


def _call(rng):
    n, size = rng.randint(100, 9999), rng.choice((1, 1, 2, 3, 5, 10, 20, 120))
    code = "".join(f"def handler_{n}_{i}(request):\n    return request.total * {i}\n\n" for i in range(size))
    items = [{"sku": f"SKU-{n}-{i}", "name": "保温杯", "price": i + 0.5} for i in range(size)]
    log = "".join(f"tests/test_{n}.py::test_case_{i} PASSED\n" for i in range(size))
    return rng.choice(
        (
            ("get_order", {"order_id": f"JD2024{n:010d}"}, json.dumps({"status": "sent", "items": items})),
            ("read_file", {"path": f"src/module_{n}.py"}, code),
            ("write_file", {"path": f"src/module_{n}.py", "content": code}, "written"),
            ("bash", {"command": f"pytest tests/test_{n}.py"}, f"{log}AssertionError: expected {n}\n1 failed"),
        )
    )


def _chat(key, text, calls, thought):
    message = {"role": "assistant", "content": text or None} | ({"reasoning_content": thought} if thought else {})
    if calls:
        message["tool_calls"] = [
            {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            for id, name, arguments, _ in calls
        ]
    return [message, *({"role": "tool", "tool_call_id": id, "content": result} for id, _, _, result in calls)]


def _responses(key, text, calls, thought):
    items = []
    if thought:
        summary = [{"type": "summary_text", "text": thought}]
        items.append({"type": "reasoning", "id": f"rs_{key}", "summary": summary, "encrypted_content": f"gAAAA{key}"})
    if text:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        said = {"type": "message", "id": f"msg_{key}", "role": "assistant", "status": "completed", "content": content}
        items.append(said)
    for id, name, arguments, _ in calls:
        call = {"type": "function_call", "id": f"fc_{id}", "call_id": id, "name": name}
        items.append(call | {"arguments": json.dumps(arguments)})
    return items + [{"type": "function_call_output", "call_id": id, "output": result} for id, _, _, result in calls]


def _anthropic(key, text, calls, thought):
    content = [{"type": "thinking", "thinking": thought, "signature": f"EqQB{key}"}] if thought else []
    content += [{"type": "text", "text": text}] if text else []
    content += [{"type": "tool_use", "id": id, "name": name, "input": arguments} for id, name, arguments, _ in calls]
    results = [{"type": "tool_result", "tool_use_id": id, "content": result} for id, _, _, result in calls]
    return [{"role": "assistant", "content": content}, *([{"role": "user", "content": results}] if calls else [])]
