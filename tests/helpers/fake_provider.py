"""A strict stand-in for OpenAI and Anthropic on loopback. It refuses what they refuse, and replies from a script."""

import asyncio
import json
import socket
import threading
import time
from collections import deque
from contextlib import contextmanager
from dataclasses import dataclass, field

import uvicorn
from helpers.providers import problems, recount
from starlette.requests import Request
from starlette.responses import JSONResponse, StreamingResponse

PATHS = {"chat": "/v1/chat/completions", "responses": "/v1/responses", "anthropic": "/v1/messages"}


@contextmanager
def serving(app):
    """Serve an ASGI application from a thread, and give its URL."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        config = uvicorn.Config(app, interface="asgi3", log_config=None, access_log=False, timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while not server.started:
            assert thread.is_alive(), "the server did not start"
            time.sleep(0.005)
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def request_body(format, messages, **fields):
    limit = {"max_tokens": 100} if format == "anthropic" else {}
    return {"model": "fake", "input" if format == "responses" else "messages": messages} | limit | fields


def history_in(body):
    given = body.get("messages", body.get("input"))
    return [{"role": "user", "content": given}] if isinstance(given, str) else given


@dataclass
class Reply:
    text: str = "ok"
    arguments: dict | None = None
    """If given, the reply calls the tool `act`."""
    thought: str = ""
    piece: int = 3
    """The characters in each streamed delta."""

    def pieces(self, text):
        return [text[at : at + self.piece] for at in range(0, len(text), self.piece)]


@dataclass
class Received:
    method: str
    target: str
    headers: dict
    content: bytes

    @property
    def body(self):
        return json.loads(self.content)


@dataclass
class FakeProvider:
    context: int | None = None
    reply: Reply = field(default_factory=Reply)
    respond: object = None
    """An ASGI application that answers in place of the script."""
    received: deque = field(default_factory=lambda: deque(maxlen=100))
    gate: threading.Event | None = None
    """While it is closed, a reply waits: a stream after its first words, any other before its headers."""
    abandoned: threading.Event = field(default_factory=threading.Event)

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http":
            return
        request = Request(scope, receive)
        target = "?".join(filter(None, [scope["raw_path"].decode(), request.url.query]))
        self.received.append(Received(request.method, target, dict(request.headers), await request.body()))
        await (self.respond or await self._answer(request))(scope, receive, send)

    async def _answer(self, request):
        format = next((name for name, path in PATHS.items() if path == request.url.path), None)
        if format is None:
            return JSONResponse({"object": "list", "data": []})
        body = await request.json()
        if faults := self._faults(format, body):
            return JSONResponse({"error": {"type": "invalid_request_error", "message": "; ".join(faults)}}, 400)
        whole, events = {"chat": _chat, "responses": _responses, "anthropic": _anthropic}[format](self.reply)
        if body.get("stream"):
            return StreamingResponse(self._stream(events), media_type="text/event-stream")
        while self.gate and not self.gate.is_set():
            if await request.is_disconnected():
                self.abandoned.set()
                break
            await asyncio.sleep(0.01)
        return JSONResponse(whole)

    def _faults(self, format, body):
        if body.get("previous_response_id"):
            return []
        history, system = history_in(body), body.get("system") or body.get("instructions")
        # Only some local templates need the speakers to alternate.
        faults = [fault for fault in problems(history, format) if "twice in a row" not in fault]
        if json.dumps(body).count('"cache_control": {') > 4:
            faults.append("more than four cache_control marks")
        if self.context and recount(history, format, system=system, tools=body.get("tools")) > self.context:
            faults.append("the context is exceeded")
        return faults

    async def _stream(self, events):
        try:
            for at, event in enumerate(events):
                while self.gate and at >= len(events) // 2 and not self.gate.is_set():
                    await asyncio.sleep(0.01)
                yield (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
        except asyncio.CancelledError:
            self.abandoned.set()
            raise
        if "type" not in events[0]:
            yield "data: [DONE]\n\n"


def _chat(reply):
    head = {"id": "chatcmpl-1", "created": 1, "model": "fake"}
    message = {"role": "assistant", "content": reply.text}
    deltas = [{"role": "assistant", "content": ""}]
    if reply.thought:
        message["reasoning_content"] = reply.thought
        deltas.append({"reasoning_content": reply.thought})
    deltas += [{"content": piece} for piece in reply.pieces(reply.text)]
    if reply.arguments:
        call, arguments = {"id": "call_1", "type": "function"}, json.dumps(reply.arguments)
        message["tool_calls"] = [call | {"function": {"name": "act", "arguments": arguments}}]
        deltas.append({"tool_calls": [call | {"index": 0, "function": {"name": "act", "arguments": ""}}]})
        deltas += [{"tool_calls": [{"index": 0, "function": {"arguments": p}}]} for p in reply.pieces(arguments)]
    end = {"index": 0, "finish_reason": "tool_calls" if reply.arguments else "stop"}
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas] + [end | {"delta": {}}]
    events = [head | {"object": "chat.completion.chunk", "choices": [choice]} for choice in choices]
    return head | {"object": "chat.completion", "choices": [end | {"message": message}]}, events


def _responses(reply):
    response = {"id": "resp_1", "object": "response", "created_at": 1, "model": "fake", "output": [], "tools": []}
    events, output = [{"type": "response.created", "response": response}], []

    def add(item, opening, inner):
        place = {"output_index": len(output)}
        events.append({"type": "response.output_item.added", "item": item | opening} | place)
        events.extend({"type": f"response.{kind}", "item_id": item["id"]} | place | rest for kind, rest in inner)
        events.append({"type": "response.output_item.done", "item": item} | place)
        output.append(item)

    if reply.thought:
        add({"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": reply.thought}]}, {}, [])
    part, first = {"type": "output_text", "text": reply.text, "annotations": []}, {"content_index": 0, "logprobs": []}
    inner = [("content_part.added", first | {"part": part | {"text": ""}})]
    inner += [("output_text.delta", first | {"delta": piece}) for piece in reply.pieces(reply.text)]
    inner += [("output_text.done", first | {"text": reply.text}), ("content_part.done", first | {"part": part})]
    said = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part]}
    add(said, {"content": []}, inner)
    if reply.arguments:
        arguments = json.dumps(reply.arguments)
        inner = [("function_call_arguments.delta", {"delta": piece}) for piece in reply.pieces(arguments)]
        inner.append(("function_call_arguments.done", {"arguments": arguments, "name": "act"}))
        call = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "act", "arguments": arguments}
        add(call, {"arguments": ""}, inner)
    whole = response | {"output": output, "status": "completed"}
    events.append({"type": "response.completed", "response": whole})
    return whole, [event | {"sequence_number": at} for at, event in enumerate(events)]


def _anthropic(reply):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "fake", "content": [], "usage": usage}
    events, content = [{"type": "message_start", "message": message}], []

    def add(block, opening, kind, key, text):
        place = {"index": len(content)}
        events.append({"type": "content_block_start", "content_block": block | opening} | place)
        deltas = ({"type": kind, key: piece} for piece in reply.pieces(text))
        events.extend({"type": "content_block_delta", "delta": delta} | place for delta in deltas)
        events.append({"type": "content_block_stop"} | place)
        content.append(block)

    if reply.thought:
        thinking = {"type": "thinking", "thinking": reply.thought, "signature": "EqQB"}
        add(thinking, {"thinking": ""}, "thinking_delta", "thinking", reply.thought)
    add({"type": "text", "text": reply.text}, {"text": ""}, "text_delta", "text", reply.text)
    if reply.arguments:
        call = {"type": "tool_use", "id": "toolu_1", "name": "act", "input": reply.arguments}
        add(call, {"input": {}}, "input_json_delta", "partial_json", json.dumps(reply.arguments))
    stop = {"stop_reason": "tool_use" if reply.arguments else "end_turn"}
    events += [{"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]
    return message | stop | {"content": content}, events
