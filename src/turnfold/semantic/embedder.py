"""Texts to unit vectors, with a bounded cache that holds no text."""

import hashlib
import json
import threading
from collections import OrderedDict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from turnfold.semantic import files
from turnfold.semantic.runtime import MAX_CHARACTERS, Encoder, unit

CACHED_VECTORS = 50_000


class Embedder:
    """A sentence embedding model. Threads may share one."""

    def __init__(self, name: str) -> None:
        folder, weights = files.locate(name, (*files.ONNX_FILES[:2], files.SAFETENSORS, *files.ONNX_FILES[2:]))
        model = files.converted(folder) if weights == files.SAFETENSORS else folder / weights
        self._encoder = Encoder(model, folder / files.TOKENIZER)
        pooling = folder / files.POOLING
        self._first_token_only = pooling.is_file() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
        self._cache: OrderedDict[bytes, NDArray[np.float32]] = OrderedDict()
        self._lock = threading.Lock()
        self.dimensions = len(self._compute(""))

    def embed(self, texts: Iterable[str]) -> NDArray[np.float32]:
        """One unit row for each text. A text's row is the same bytes in any batch, cached or not."""
        # Held throughout, so that work begun before an erasure cannot refill the cache after it.
        cache = self._cache
        return np.array([self._vector(text, cache) for text in texts], np.float32).reshape(-1, self.dimensions)

    def clear(self) -> None:
        """Erase every cached vector."""
        self._cache = OrderedDict()

    def _vector(self, text: str, cache: OrderedDict[bytes, NDArray[np.float32]]) -> NDArray[np.float32]:
        key = hashlib.blake2b(text[:MAX_CHARACTERS].encode(errors="surrogatepass"), digest_size=16).digest()
        with self._lock:
            if key in cache:
                cache.move_to_end(key)
                return cache[key]
        vector = self._compute(text)
        with self._lock:
            cache[key] = vector
            if len(cache) > CACHED_VECTORS:
                cache.popitem(last=False)
        return vector

    def _compute(self, text: str) -> NDArray[np.float32]:
        tokens = self._encoder.encode(text)[0]
        return unit(tokens[0] if self._first_token_only else tokens.mean(axis=0))
