"""Sentence embeddings on ONNX Runtime (the `semantic` extra). Importing this package loads no model or library."""

import os
import threading
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from turnfold.semantic.embedder import Embedder

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_loaded: dict[str, "Embedder"] = {}
_loading = threading.Lock()


def load_embedder(name_or_folder: str | os.PathLike[str]) -> "Embedder":
    """The embedder for a model on the hub or in a folder. Each is loaded once."""
    name = os.fspath(name_or_folder)
    if name not in _loaded:
        from turnfold.semantic.embedder import Embedder

        with _loading:
            if name not in _loaded:
                _loaded[name] = Embedder(name)
    return _loaded[name]


def clear_vectors() -> None:
    """Erase the cached vectors of every embedder that this process has loaded."""
    for embedder in list(_loaded.values()):
        embedder.clear()
