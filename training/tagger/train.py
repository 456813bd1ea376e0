"""Trains the tagger and writes its whole-number weights.

python training/tagger/train.py WORK/examples.npz src/turnfold/data/tagger.npz
"""

import argparse
import json
from pathlib import Path

import numpy as np
import torch
from batches import Group, Messages, together
from network import HEADS, WEIGHT_LIMIT, Network
from torch.nn import functional

from turnfold.recognize.tagger import CLAUSE_COLUMNS, KINDS, ROLES, SLOT_SIZE, VALUE, WORD_COLUMNS

MATTERS = CLAUSE_COLUMNS.index("matters")
RATE, DECAY = 0.01, 0.3
MIX = {
    ("en-", "zh-"): (208, 8),
    ("plain",): (24, 0),
    ("obvious",): (16, 0),
    ("sgd",): (32, 1),
    ("crosswoz",): (24, 0),
    ("requests",): (8, 0),
}
"""For each source: the messages in a batch, and the corrections beside them."""
_IMPOSSIBLE = -1e4


def link_scores(word_scores: torch.Tensor, values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """For each value that replaces another: how close its slot is to every other value's, and which are right."""
    inside = values[:, 0] > 0
    first = inside & (values[:, 0] != values[:, 0].roll(1))
    slots = torch.zeros(int(first.sum()), SLOT_SIZE)
    slots = functional.normalize(slots.index_add(0, first.cumsum(0)[inside] - 1, word_scores[inside, -SLOT_SIZE:]))
    name, old = values[first, 1], values[first, 2]
    is_new = (old != name) & torch.isin(old, name)
    scores = (10 * slots[is_new] @ slots.T).masked_fill(name[is_new, None] == name, _IMPOSSIBLE)
    return scores, old[is_new, None] == name


def error_in_choice(scores: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    return -scores.log_softmax(1).masked_fill(~right, _IMPOSSIBLE).logsumexp(1).sum()


def errors_in_flags(scores: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    errors = functional.binary_cross_entropy_with_logits(scores, labels.clamp(min=0).float(), reduction="none")
    return errors * (labels >= 0)


def loss(network: Network, batch: Messages) -> torch.Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        of_words, of_clauses = (scores.float() for scores in network(batch.rows, batch.opens.bool(), batch.follows))
    labelled = batch.words[:, 0] > 0
    scores, labels = of_words[labelled], batch.words[labelled]
    roles = error_in_choice(scores[:, : len(ROLES)], (labels[:, :1] >> torch.arange(len(ROLES)) & 1).bool())
    flags = errors_in_flags(scores[:, len(ROLES) : -SLOT_SIZE], labels[:, 1:]).sum()
    clauses = errors_in_flags(of_clauses, batch.clauses)
    links = error_in_choice(*link_scores(of_words, batch.values))
    return (0.5 * (roles + links + clauses[:, MATTERS].sum()) + 0.25 * flags + clauses.sum()) / len(clauses)


@torch.no_grad()
def measure(network: Network, batch: Messages) -> dict[str, float]:
    """Average precision, in percent. For the kind, the share that is right."""

    def precision(scores: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        ranked = labels[labels >= 0][scores[labels >= 0].argsort(descending=True)].float()
        return (ranked * ranked.cumsum(0) / torch.arange(1, len(ranked) + 1)).sum() / ranked.sum()

    of_words, of_clauses = network(batch.rows, batch.opens.bool(), batch.follows)
    matters, labelled = batch.clauses[:, MATTERS] == 1, batch.words[:, 0] > 0
    likeliest = of_clauses[matters, : len(KINDS)].argmax(1, keepdim=True)
    valued = of_words[labelled, : len(ROLES)].softmax(1)[:, VALUE:].sum(1)
    figures = {
        "kind": (batch.clauses[matters].gather(1, likeliest) != 0).float().mean(),
        "values": precision(valued, (batch.words[labelled, 0] >= 1 << VALUE).long()),
    }
    for at in map(CLAUSE_COLUMNS.index, ("matters", "needed", "rule", "fix")):
        figures[CLAUSE_COLUMNS[at]] = precision(of_clauses[:, at], batch.clauses[:, at])
    for at, name in enumerate(WORD_COLUMNS):
        figures[f"word {name}"] = precision(of_words[:, len(ROLES) + at], batch.words[:, 1 + at])
    return {name: round(100 * figure.item(), 1) for name, figure in figures.items()}


def fit(network: Network, groups: list[Group], steps: int) -> None:
    inner = [layer.weight for name, layer in network.layers.items() if name not in HEADS]
    others = [parameter for parameter in network.parameters() if all(parameter is not weight for weight in inner)]
    optimisers = [
        torch.optim.Muon(inner, RATE, weight_decay=DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, RATE, weight_decay=DECAY, fused=True),
    ]
    random = np.random.default_rng(0)
    for step in range(steps):
        drawn = [group.runs(random, size) for group, (size, _) in zip(groups, MIX.values(), strict=True)]
        drawn += [group.corrections(random, n) for group, (_, n) in zip(groups, MIX.values(), strict=True) if n]
        network.zero_grad()
        loss(network, together(drawn)).backward()
        torch.nn.utils.clip_grad_norm_(network.layers.parameters(), 2)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = RATE * min((step + 1) / (0.05 * steps), 1, (1 - step / steps) / 0.7)
            optimiser.step()
        for parameter in network.layers.parameters():
            parameter.data.clamp_(-WEIGHT_LIMIT, WEIGHT_LIMIT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--without", choices=["test", "half0", "half1", "none"], default="test")
    parser.add_argument("--steps", type=int, default=6000)
    parser.add_argument("--width", type=int, default=96)
    args = parser.parse_args()
    torch.manual_seed(0)
    arrays = dict(np.load(args.examples))
    names = sorted(name.removesuffix(".sizes") for name in arrays if name.endswith(".sizes"))
    seen = [name for name in names if args.without not in name.split(".")]
    network = Network(arrays["vectors"], args.width)
    fit(network, [Group(arrays, [name for name in seen if name.startswith(source)]) for source in MIX], args.steps)
    network.eval().export(args.out)
    for kinds in (("service",), ("short", "assistant"), ("search",)):
        sources = tuple(f"{language}-{kind}" for language in ("en", "zh") for kind in kinds)
        if unseen := [name for name in names if name not in seen and name.startswith(sources)]:
            print(*kinds, json.dumps(measure(network, Group(arrays, unseen).everything())))


if __name__ == "__main__":
    main()
