"""Runs ONNX models on the CPU, within the container's quota."""

import os
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from turnfold.container import thread_limit
from turnfold.errors import InputError
from turnfold.extras import require

# ONNX Runtime reports usage to its maker unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
with require("semantic"):
    import onnxruntime
    from tokenizers import Tokenizer

MAX_TOKENS = 256
MAX_CHARACTERS = 16 * MAX_TOKENS
# One short text is too little work to share among more.
_MAX_THREADS = 4
_SURROGATE = re.compile("[\ud800-\udfff]")


def open_session(model: Path | bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(thread_limit(), _MAX_THREADS)
    options.inter_op_num_threads = 1
    # Threads that spin while idle use up a CPU quota.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise InputError(f"an ONNX model cannot be loaded: {error}") from error


class Encoder:
    """A tokenizer and its transformer.

    It runs one text at a time. An int8 model scales its activations by the whole batch, so a text's vector would
    otherwise depend on its neighbours.
    """

    def __init__(self, model: Path | bytes, tokenizer: Path) -> None:
        self._session = open_session(model)
        self._inputs = [port.name for port in self._session.get_inputs()]
        self._tokenizer = open_tokenizer(tokenizer)

    def encode(self, text: str, output: str | None = None) -> NDArray[np.float32]:
        """The model's `output` for `text`; by default its first."""
        ids = np.array([token_ids(self._tokenizer, text)], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        results = self._session.run([output] if output else None, {name: feed[name] for name in self._inputs})
        return np.asarray(results[0], dtype=np.float32)


def open_tokenizer(path: Path) -> Tokenizer:
    try:
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:  # tokenizers raises a bare Exception.
        raise InputError(f"{path} cannot be loaded: {error}") from error
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer


def token_ids(tokenizer: Tokenizer, text: str) -> list[int]:
    # JSON can carry half of a surrogate pair, which the tokenizer refuses.
    return list(tokenizer.encode(_SURROGATE.sub(" ", text[:MAX_CHARACTERS])).ids)


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12), dtype=np.float32)
