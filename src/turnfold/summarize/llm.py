"""A summary from any OpenAI-compatible Chat Completions endpoint."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import Future
from threading import BoundedSemaphore, Thread
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from turnfold.errors import SummaryError
from turnfold.languages import Language
from turnfold.summarize.backend import transcript
from turnfold.summarize.claims import WORDS
from turnfold.summarize.support import Line

_RETRY = Retry(
    total=2,
    read=False,
    backoff_factor=0.25,
    status_forcelist=(408, 429, 500, 502, 503, 504),
    allowed_methods=None,
    respect_retry_after_header=False,
    raise_on_status=False,
)
_OUTPUT_TOKENS = 200
_LONGEST_ANSWER = 1_000_000
_MOST_OPEN_CALLS = 16


class Llm:
    input_tokens = 2000
    english_only = False

    def __init__(self, url: str, model: str) -> None:
        self.name, self._url = model, url.rstrip("/") + "/chat/completions"
        self._open_calls = BoundedSemaphore(_MOST_OPEN_CALLS)

    def write(self, previous: Sequence[str], lines: Sequence[Line], language: Language, seconds: float) -> str:
        words = WORDS[language]
        parts = [*([words.so_far, *previous, ""] if previous else []), words.new_turns, transcript(lines, language)]
        messages = [{"role": "system", "content": words.instructions}, {"role": "user", "content": "\n".join(parts)}]
        if not self._open_calls.acquire(blocking=False):
            raise SummaryError(f"{self.name} has {_MOST_OPEN_CALLS} calls still unanswered")
        answer: Future[str] = Future()

        def call() -> None:
            try:
                answer.set_result(self._ask(messages, seconds))
            except Exception as error:
                answer.set_exception(error)
            finally:
                self._open_calls.release()

        # A socket's time-out starts anew with each byte, so the deadline is kept from outside.
        Thread(target=call, name="turnfold-llm", daemon=True).start()
        try:
            return answer.result(seconds)
        except (TimeoutError, requests.Timeout):
            raise SummaryError(f"{self.name} did not answer within {seconds:.3g} s") from None
        except (OSError, ValueError) as error:
            # The error's own text may quote the URL or the key.
            raise SummaryError(f"{self.name} could not be reached ({type(error).__name__})") from None

    def release(self) -> None:
        """It holds nothing."""

    def _ask(self, messages: list[dict[str, Any]], seconds: float) -> str:
        key = os.environ.get("TURNFOLD_LLM_API_KEY", "").strip()
        with requests.Session() as http:
            http.mount(self._url, HTTPAdapter(max_retries=_RETRY))
            response = http.post(
                self._url,
                json={"model": self.name, "messages": messages, "max_completion_tokens": _OUTPUT_TOKENS},
                headers={"Authorization": f"Bearer {key}"} if key else {},
                timeout=seconds,
                stream=True,
                allow_redirects=False,
            )
            with response:
                if response.status_code != 200:
                    raise SummaryError(f"{self.name} answered with status {response.status_code}")
                body = b""
                for chunk in response.iter_content(65_536):
                    if len(body := body + chunk) > _LONGEST_ANSWER:
                        raise SummaryError(f"{self.name} answered with more than {_LONGEST_ANSWER:,} bytes")
        try:
            choice = json.loads(body)["choices"][0]
            text: str = choice["message"]["content"].strip()
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            raise SummaryError(f"{self.name} did not answer with a chat completion that holds text") from None
        # A sentence that was cut short may have lost its condition or its negation.
        return text[: max(map(text.rfind, "\n.。")) + 1] if choice.get("finish_reason") == "length" else text
