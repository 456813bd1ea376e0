"""Writes a BERT encoder as an int8 ONNX graph straight from its safetensors weights, with no torch.

The graph takes one text at a time, so it has no padding and no mask.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from turnfold.errors import InputError
from turnfold.extras import require
from turnfold.semantic.graph import Graph

with require("semantic"):
    from safetensors import SafetensorError
    from safetensors.numpy import load_file


def convert(folder: Path, vocabulary: Sequence[int] | None = None) -> bytes:
    """The model in `folder` as ONNX. With `vocabulary`, it knows those token ids alone, renumbered from zero."""
    try:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        kind = config["model_type"], config["hidden_act"], config.get("position_embedding_type", "absolute")
        if kind != ("bert", "gelu", "absolute"):
            raise ValueError(f"its configuration says {', '.join(kind)}")
        weights = load_file(folder / "model.safetensors")
        return _Bert(config, {name.removeprefix("bert."): value for name, value in weights.items()}).write(vocabulary)
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise InputError(f"{folder} is not a plain BERT model, so it cannot be converted: {error!r}") from error


class _Bert:
    def __init__(self, config: dict[str, Any], weights: dict[str, NDArray[Any]]) -> None:
        self._config, self._weights, self._graph = config, weights, Graph()

    def write(self, vocabulary: Sequence[int] | None) -> bytes:
        graph, width, depth = self._graph, self._config["hidden_size"], self._config["num_hidden_layers"]
        states = [self._embed(vocabulary)]
        for layer in range(depth):
            states.append(self._layer(states[-1], f"encoder.layer.{layer}"))
        graph.export("last_hidden_state", states[-1])
        graph.export("hidden_states", graph.op("Concat", *states, axis=0))
        return graph.serialize(
            {"input_ids": (np.int64, [1, "tokens"])},
            {
                "last_hidden_state": (np.float32, [1, "tokens", width]),
                "hidden_states": (np.float32, [depth + 1, "tokens", width]),
            },
        )

    def _embed(self, vocabulary: Sequence[int] | None) -> str:
        op, table = self._graph.op, self._weights["embeddings.word_embeddings.weight"]
        words = self._graph.rows(table if vocabulary is None else table[list(vocabulary)], "input_ids")
        places = self._weight("embeddings.position_embeddings") + self._weight("embeddings.token_type_embeddings")[0]
        used = op("Slice", places, [0], op("Shape", "input_ids", start=1))
        return self._add_and_norm(words, used, "embeddings")

    def _layer(self, state: str, name: str) -> str:
        op, heads = self._graph.op, self._config["num_attention_heads"]
        size = self._config["hidden_size"] // heads
        joined = self._dense(state, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        by_head = op("Transpose", op("Reshape", joined, [-1, 3 * heads, size]), perm=[1, 0, 2])
        query, key, value = self._graph.ops("Split", 3, by_head, axis=0, num_outputs=3)
        attention = op("Softmax", op("Mul", op("MatMul", query, op("Transpose", key, perm=[0, 2, 1])), size**-0.5))
        mixed = op("Reshape", op("Transpose", op("MatMul", attention, value), perm=[1, 0, 2]), [1, -1, heads * size])
        state = self._add_and_norm(
            state, self._dense(mixed, f"{name}.attention.output.dense"), f"{name}.attention.output"
        )
        inner = op("Gelu", self._dense(state, f"{name}.intermediate.dense"))
        return self._add_and_norm(state, self._dense(inner, f"{name}.output.dense"), f"{name}.output")

    def _dense(self, state: str, *names: str) -> str:
        product = self._graph.product(state, np.concatenate([self._weight(name) for name in names]).T)
        return self._graph.op("Add", product, np.concatenate([self._weight(name, "bias") for name in names]))

    def _add_and_norm(self, state: str, change: str, name: str) -> str:
        op, norm, epsilon = self._graph.op, f"{name}.LayerNorm", self._config["layer_norm_eps"]
        return op(
            "LayerNormalization",
            op("Add", state, change),
            self._weight(norm),
            self._weight(norm, "bias"),
            epsilon=epsilon,
        )

    def _weight(self, name: str, part: str = "weight") -> NDArray[np.float32]:
        return self._weights[f"{name}.{part}"].astype(np.float32, copy=False)
