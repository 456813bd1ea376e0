"""A summariser on loopback that answers, fails or hangs as it is told."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from turnfold import Policy

HANG, DRIP = object(), object()


class FakeLlm(ThreadingHTTPServer):
    """`answer` is a text, a function of the prompt, a status, a raw body, HANG or DRIP."""

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.url = answer, f"http://127.0.0.1:{self.server_port}/v1"
        self.prompts, self.headers = [], []
        self.asked, self.may_answer, self.is_over = threading.Event(), threading.Event(), threading.Event()
        self.may_answer.set()

    def policy(self, **settings):
        return Policy(llm_url=self.url, llm_model="fake", **settings)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        llm = self.server
        prompt = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
        llm.prompts.append(prompt)
        llm.headers.append(self.headers)
        llm.asked.set()
        llm.may_answer.wait()
        answer = llm.answer(prompt) if callable(llm.answer) else llm.answer
        if answer is HANG:
            llm.is_over.wait()
            return
        if isinstance(answer, str):
            answer = json.dumps({"choices": [{"message": {"content": answer}, "finish_reason": "stop"}]}).encode()
        with suppress(OSError):
            self.send_response(answer if isinstance(answer, int) else 200)
            self.end_headers()
            while answer is DRIP and not llm.is_over.wait(0.02):
                self.wfile.write(b" ")
            self.wfile.write(answer if isinstance(answer, bytes) else b'{"error": {"message": "Rate limit reached"}}')

    def log_message(self, *_):
        pass


@contextmanager
def fake_llm(answer):
    with FakeLlm(answer) as llm:
        threading.Thread(target=llm.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield llm
        finally:
            llm.is_over.set()
            llm.may_answer.set()
            llm.shutdown()
