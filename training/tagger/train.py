"""Trains the twin of turnfold.recognize.tagger and writes its whole-number weights. It needs only torch and numpy.

python training/tagger/train.py WORK/examples.npz src/turnfold/data/tagger.npz
"""

import argparse
import json
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

# As in turnfold.recognize; tests/recognize checks the shipped weights against real messages.
ROWS, ROLES, KINDS, DILATIONS = 1 + 24 + (1 << 15), 5, 13, (1, 2, 4)
RULE, FIX, MATTERS, NEEDED = 2, 3, KINDS, KINDS + 1
WEIGHT_UNIT, ACTIVATION_UNIT, ACTIVATION_LIMIT = 64, 16, 255
WEIGHT_LIMIT = 127 / WEIGHT_UNIT
PARTS = ("rows", "opens", "roles", "clauses")
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class Tagger(nn.Module):
    def __init__(self, vectors: np.ndarray, width: int, dropout: float) -> None:
        super().__init__()
        self.register_buffer("vectors", torch.tensor(vectors, dtype=torch.float32) / WEIGHT_UNIT)
        self.rows = nn.EmbeddingBag(ROWS, width, mode="sum", padding_idx=0)
        nn.init.zeros_(self.rows.weight)
        self.projection = nn.Linear(vectors.shape[1], width, bias=False)
        blocks = dict.fromkeys(("word0", "word1", "word2", "clause0", "clause1", "last"), (3 * width, width))
        shapes = blocks | {"down": (width, width), "roles": (width, ROLES), "clauses": (width, KINDS + 2)}
        self.layers = nn.ModuleDict({name: nn.Linear(*shape) for name, shape in shapes.items()})
        # Drawing random masks is the slowest part of a step on a CPU, so they are cut from one that is drawn once.
        self.register_buffer("masks", ((torch.rand(200_000, width) > dropout) / (1 - dropout)).bfloat16())

    def dropout(self, values: torch.Tensor) -> torch.Tensor:
        if not self.training:
            return values
        start = int(torch.randint(len(self.masks) - len(values), ()))
        return values * self.masks[start : start + len(values)]

    def forward(self, rows: torch.Tensor, opens: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        is_word, clause_of = (rows[:, :1] > 0).float(), opens.long().cumsum(0) - 1
        learned, pretrained = rows[:, :-2], rows[:, -2:].sub(ROWS).clamp(min=0)
        if self.training:
            # Hiding what a word is teaches the network to go by its context, which carries across domains.
            chance = torch.rand(len(rows), 1, device=rows.device)
            hidden = torch.tensor([0, 0.7, 0.55, 0.55, 0, 0], device=rows.device)
            learned, pretrained = learned * (chance >= hidden), pretrained * (chance >= 0.04)
        pretrained = self.projection(functional.embedding_bag(pretrained, self.vectors, mode="sum"))
        is_word = is_word.to(pretrained.dtype)
        words = self.settled(self.rows(learned).to(pretrained.dtype) + pretrained, is_word)
        for layer, dilation in enumerate(DILATIONS):
            words = self.block(words, f"word{layer}", dilation, is_word)
        is_clause = is_word[opens]
        clauses = words.new_zeros(len(is_clause), words.shape[1])
        clauses = clauses.scatter_reduce(0, clause_of[:, None].expand_as(words), words, "amax", include_self=False)
        for layer in range(2):
            clauses = self.block(clauses, f"clause{layer}", 1, is_clause)
        words = self.block(self.settled(words + self.layers["down"](clauses)[clause_of], is_word), "last", 1, is_word)
        return self.layers["roles"](self.dropout(words)), self.layers["clauses"](self.dropout(clauses))

    def block(self, inputs: torch.Tensor, name: str, dilation: int, mask: torch.Tensor) -> torch.Tensor:
        padded = functional.pad(self.dropout(inputs), (0, 0, dilation, dilation))
        around = torch.cat([padded[: -2 * dilation], padded[dilation:-dilation], padded[2 * dilation :]], 1)
        return self.settled(inputs + self.layers[name](around).relu(), mask)

    def settled(self, values: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        limit = ACTIVATION_LIMIT / ACTIVATION_UNIT
        return functional.hardtanh(values, -limit, limit) * mask

    def export(self, path: Path) -> None:
        def whole(values: torch.Tensor, unit: int = WEIGHT_UNIT) -> np.ndarray:
            return (values.detach().cpu() * unit).round().clamp(-127, 127).numpy().astype(np.int8)

        arrays = {"rows": whole(self.rows.weight), "vectors": whole(self.vectors)}
        arrays["projection"] = whole(self.projection.weight.T)
        for name, layer in self.layers.items():
            arrays |= {name: whole(layer.weight.T), f"{name}_bias": whole(layer.bias, ACTIVATION_UNIT)}
        np.savez_compressed(path, **arrays)


class Group:
    """The messages of one source, from which batches are drawn."""

    def __init__(self, arrays: dict[str, np.ndarray], names: list[str]) -> None:
        self.parts = [torch.tensor(np.concatenate([arrays[f"{n}.{part}"] for n in names])).to(DEVICE) for part in PARTS]
        self.sizes = np.concatenate([arrays[f"{name}.sizes"] for name in names])
        self.starts = self.sizes.cumsum(0) - self.sizes

    def draw(self, chosen: np.ndarray) -> list[torch.Tensor]:
        def places(column: int) -> torch.Tensor:
            sizes = self.sizes[chosen, column]
            shifts = np.repeat(self.starts[chosen, column] - (sizes.cumsum() - sizes), sizes)
            return torch.tensor(shifts + np.arange(sizes.sum())).to(DEVICE)

        words, clauses = places(0), places(1)
        return [part[words].long() for part in self.parts[:3]] + [self.parts[3][clauses].float()]


def padded(rows, opens, roles, clauses) -> tuple[torch.Tensor, ...]:
    """Blank places up to round sizes: torch compiles, and keeps, a kernel for each new shape."""
    more_clauses = -len(clauses) % 64
    more_words = more_clauses + -(len(rows) + more_clauses) % 256
    opening = (torch.arange(more_words, device=DEVICE) < more_clauses).long()
    rows, roles = functional.pad(rows, (0, 0, 0, more_words)), functional.pad(roles, (0, more_words))
    return rows, torch.cat([opens, opening]), roles, functional.pad(clauses, (0, 0, 0, more_clauses), value=-1)


def allowed_roles(masks: torch.Tensor) -> torch.Tensor:
    return (masks[:, None] >> torch.arange(ROLES, device=DEVICE) & 1).bool()


def loss(model: Tagger, rows, opens, roles, clauses) -> torch.Tensor:
    with torch.autocast(DEVICE, torch.bfloat16):
        role_scores, clause_scores = (scores.float() for scores in model(rows, opens.bool()))
    chances = role_scores.log_softmax(1).masked_fill(~allowed_roles(roles), -1e4).logsumexp(1)
    errors = functional.binary_cross_entropy_with_logits(clause_scores, clauses.clamp(min=0), reduction="none")
    errors = errors * (clauses >= 0)
    return (-0.5 * (chances * (roles > 0)).sum() + 0.5 * errors[:, MATTERS].sum() + errors.sum()) / len(clauses)


@torch.no_grad()
def measure(model: Tagger, group: Group) -> dict[str, float]:
    def f1(guess: torch.Tensor, truth: torch.Tensor) -> float:
        return round(200 * (guess & truth).sum().item() / max(guess.sum().item() + truth.sum().item(), 1), 1)

    rows, opens, roles, clauses = group.draw(np.arange(len(group.sizes)))
    role_scores, scores = model(rows, opens.bool())
    guess, truth, known = role_scores.argmax(1)[roles > 0], roles[roles > 0], clauses[:, MATTERS] >= 0
    matters, chances, labelled = clauses[:, MATTERS] == 1, scores.sigmoid(), clauses[:, NEEDED] >= 0
    right_kind = clauses[matters].gather(1, scores[matters, :KINDS].argmax(1, keepdim=True)) != 0
    return {
        "matters": f1(scores[known, MATTERS] > 0, matters[known]),
        "needed": f1(scores[labelled, NEEDED] > 0, clauses[labelled, NEEDED] > 0),
        "kind": round(100 * right_kind.float().mean().item(), 1),
        "values": f1(guess >= 3, truth >= 8),
        "rules": f1(chances[known, RULE] > 0.5, clauses[known, RULE] > 0),
        "fixes": f1(chances[known, FIX] > 0.5, clauses[known, FIX] > 0),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--without", choices=["test", "half0", "half1", "none"], default="test")
    parser.add_argument("--steps", type=int, default=7000)
    parser.add_argument("--width", type=int, default=96)
    parser.add_argument("--dropout", type=float, default=0.12)
    parser.add_argument("--decay", type=float, default=0.2)
    args = parser.parse_args()
    torch.manual_seed(0)
    random, arrays = np.random.default_rng(0), dict(np.load(args.examples))
    names = sorted(name.removesuffix(".sizes") for name in arrays if name.endswith(".sizes"))
    seen = [name for name in names if args.without not in name.split(".")]
    shares = {("en-", "zh-"): 208, ("plain",): 40, ("sgd",): 48, ("crosswoz",): 24, ("requests",): 24}
    mix = [(Group(arrays, [name for name in seen if name.startswith(source)]), size) for source, size in shares.items()]
    model = Tagger(arrays["vectors"], args.width, args.dropout).to(DEVICE)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=args.decay, fused=True)
    rate = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=args.steps, pct_start=0.1)
    for _ in range(args.steps):
        drawn = [group.draw(random.integers(len(group.sizes), size=size)) for group, size in mix]
        optimiser.zero_grad()
        loss(model, *padded(*map(torch.cat, zip(*drawn, strict=True)))).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 2)
        optimiser.step()
        rate.step()
        for parameter in model.parameters():
            parameter.data.clamp_(-WEIGHT_LIMIT, WEIGHT_LIMIT)
    model.eval().export(args.out)
    unseen = [name for name in names if name not in seen]
    for source in sorted({name.split(".")[0] for name in unseen}):
        print(source, json.dumps(measure(model, Group(arrays, [name for name in unseen if name.startswith(source)]))))


if __name__ == "__main__":
    main()
