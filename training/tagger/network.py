"""The twin of turnfold.recognize.tagger, in torch."""

from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from turnfold.recognize.tagger import (
    ACTIVATION_LIMIT,
    ACTIVATION_UNIT,
    CLAUSE_COLUMNS,
    CLAUSE_LAYERS,
    DILATIONS,
    MESSAGES_SEEN,
    ROLES,
    SLOT_SIZE,
    WEIGHT_UNIT,
    WORD_COLUMNS,
)
from turnfold.recognize.words import FIRST_PRETRAINED

WEIGHT_LIMIT = 127 / WEIGHT_UNIT
HEADS = {"words": len(ROLES) + len(WORD_COLUMNS) + SLOT_SIZE, "clauses": len(CLAUSE_COLUMNS)}
_DROPOUT = 0.07
_HIDDEN_FEATURES = torch.tensor([0, 0.85, 0.7, 0.7, 0, 0])
_HIDDEN_VECTORS = 0.12
"""Hiding what a word is teaches the network to go by its context, which carries across domains."""


class Network(nn.Module):
    def __init__(self, vectors: np.ndarray, width: int) -> None:
        super().__init__()
        self.register_buffer("vectors", torch.tensor(vectors, dtype=torch.float32) / WEIGHT_UNIT)
        self.rows = nn.EmbeddingBag(FIRST_PRETRAINED, width, mode="sum", padding_idx=0)
        nn.init.zeros_(self.rows.weight)
        self.projection = nn.Linear(vectors.shape[1], width, bias=False)
        inputs = {f"word{layer}": 2 * width for layer in range(len(DILATIONS))}
        inputs |= {f"clause{layer}": 3 * width for layer in range(CLAUSE_LAYERS)}
        inputs |= {"context": (MESSAGES_SEEN + 1) * width, "down": width, "last": 2 * width}
        layers = {name: nn.Linear(size, width) for name, size in inputs.items()}
        self.layers = nn.ModuleDict(layers | {name: nn.Linear(width, size) for name, size in HEADS.items()})
        # Drawing random masks is the slowest part of a step on a CPU, so they are cut from one that is drawn once.
        self.register_buffer("masks", ((torch.rand(100_000, width) > _DROPOUT) / (1 - _DROPOUT)).bfloat16())

    def forward(self, rows: torch.Tensor, opens: torch.Tensor, follows: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """`follows` tells of each message whether it came straight after the one before it in the batch."""
        words, is_word = self.embedded(rows)
        for layer, dilation in enumerate(DILATIONS):
            words = self.block(words, f"word{layer}", dilation, is_word)
        is_clause, clause_of = is_word[opens], opens.long().cumsum(0) - 1
        clauses = self.in_context(pooled(words, clause_of, len(is_clause)), is_clause, follows)
        for layer in range(CLAUSE_LAYERS):
            clauses = self.block(clauses, f"clause{layer}", 1, is_clause)
        words = self.block(settled(words + self.layers["down"](clauses)[clause_of], is_word), "last", 1, is_word)
        return self.layers["words"](self.dropout(words)), self.layers["clauses"](self.dropout(clauses))

    def embedded(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        learned, pretrained = rows[:, :-2], rows[:, -2:].sub(FIRST_PRETRAINED).clamp(min=0)
        if self.training:
            chance = torch.rand(len(rows), 1)
            learned, pretrained = learned * (chance >= _HIDDEN_FEATURES), pretrained * (chance >= _HIDDEN_VECTORS)
        pretrained = self.projection(functional.embedding_bag(pretrained, self.vectors, mode="sum"))
        is_word = (rows[:, :1] > 0).to(pretrained.dtype)
        return settled(self.rows(learned).to(pretrained.dtype) + pretrained, is_word), is_word

    def in_context(self, clauses: torch.Tensor, is_clause: torch.Tensor, follows: torch.Tensor) -> torch.Tensor:
        is_gap = (is_clause[:, 0] == 0).long()
        message_of = (is_gap.cumsum(0) - is_gap).clamp(max=len(follows) - 1)
        run = [pooled(clauses, message_of, len(follows))]
        for _ in range(MESSAGES_SEEN):
            run.insert(0, run[0].roll(1, 0) * follows[:, None])
        context = self.layers["context"](torch.cat([self.dropout(gists) for gists in run], 1))
        return settled(clauses + context[message_of], is_clause)

    def block(self, inputs: torch.Tensor, name: str, dilation: int, mask: torch.Tensor) -> torch.Tensor:
        side = (self.layers[name].in_features - inputs.shape[1]) // 2
        padded = functional.pad(self.dropout(inputs), (0, 0, dilation, dilation))
        around = [padded[: -2 * dilation, :side], padded[dilation:-dilation], padded[2 * dilation :, -side:]]
        return settled(inputs + self.layers[name](torch.cat(around, 1)).relu(), mask)

    def dropout(self, values: torch.Tensor) -> torch.Tensor:
        if not self.training:
            return values
        start = int(torch.randint(len(self.masks) - len(values), ()))
        return values * self.masks[start : start + len(values)]

    def export(self, path: Path) -> None:
        def whole(values: torch.Tensor, unit: int = WEIGHT_UNIT) -> np.ndarray:
            return (values.detach() * unit).round().clamp(-127, 127).numpy().astype(np.int8)

        arrays = {"rows": whole(self.rows.weight), "vectors": whole(self.vectors)}
        arrays["projection"] = whole(self.projection.weight.T)
        for name, layer in self.layers.items():
            arrays |= {name: whole(layer.weight.T), f"{name}_bias": whole(layer.bias, ACTIVATION_UNIT)}
        np.savez_compressed(path, **arrays)


def pooled(values: torch.Tensor, group_of: torch.Tensor, groups: int) -> torch.Tensor:
    places = group_of[:, None].expand_as(values)
    return values.new_zeros(groups, values.shape[1]).scatter_reduce(0, places, values, "amax", include_self=False)


def settled(values: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    limit = ACTIVATION_LIMIT / ACTIVATION_UNIT
    return functional.hardtanh(values, -limit, limit) * mask
