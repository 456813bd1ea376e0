"""Learns which earlier value a new one replaces, from the ledger's own candidates.

    python training/tagger/linker.py DATA WORK

WORK holds two taggers, half0.npz and half1.npz. Each conversation is read by the one that has not seen it, so that the
linker learns how far to trust a tagger on new text.
"""

import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from marks import Dialogue, own_dialogues
from prepare import half, held_out
from public import sgd

from turnfold import Policy
from turnfold.memory.talk import Talk, corrections
from turnfold.messages import Message
from turnfold.recognize import tagger
from turnfold.recognize.values import normal

OUT = Path(__file__).parents[2] / "src/turnfold/data/linker.npz"
HIDDEN, EPOCHS, SGD_DIALOGUES = 32, 400, 700
Choice = tuple[np.ndarray, np.ndarray]
"""The candidates' features, and which of them are right. None may be."""


def alike(one: str, other: str) -> bool:
    return one == other or (min(len(one), len(other)) > 1 and (one in other or other in one))


def choices(dialogue: Dialogue) -> Iterator[Choice]:
    """Replays a conversation, with the labels standing in for the linker."""
    found: list[Choice] = []

    def link(ledger, item, said) -> None:
        pairs = [(normal(new), normal(old)) for new, old in dialogue.messages[item.message.index].replaces]
        for at in item.values:
            new = ledger.values[at]
            if corrections.repeats_replaced(ledger, new, item) or not (
                olds := corrections.candidates(ledger, at, said)
            ):
                continue
            wanted = [old for value, old in pairs if alike(value, new.span.normal)]
            right = np.array([any(alike(old.span.normal, name) for name in wanted) for old in olds])
            # A correction that is labelled without its old value says nothing either way.
            if wanted or not any(kind == "fix" for _, _, kind in dialogue.messages[item.message.index].marks):
                found.append((corrections.describe_pairs(ledger, new, olds, said), right))
            if right.any():
                corrections.replace(ledger, olds[int(right.argmax())], at)

    messages = [
        Message("user" if marked.by_user else "assistant", {}, 0, marked.text, index=at, turn=at // 2 + 1)
        for at, marked in enumerate(dialogue.messages)
    ]
    with mock.patch.object(corrections, "link", link):
        Talk(Policy()).extend(messages)
    yield from found


def stacked(some: list[Choice]) -> tuple[torch.Tensor, ...]:
    group = np.repeat(np.arange(len(some)), [len(right) for _, right in some])
    return tuple(torch.tensor(array) for array in (*map(np.concatenate, zip(*some, strict=True)), group))


def chances(net: torch.nn.Module, features: torch.Tensor, group: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Of each candidate, and of each choice's "none of them"."""
    odds = net(features)[:, 0].clamp(max=30).exp()
    total = 1 + torch.zeros(int(group[-1]) + 1).index_add(0, group, odds)
    return odds / total[group], 1 / total


def fit(some: list[Choice]) -> torch.nn.Module:
    features, right, group = stacked(some)
    layers = (
        torch.nn.Linear(features.shape[1], HIDDEN),
        torch.nn.ReLU(),
        torch.nn.Dropout(0.2),
        torch.nn.Linear(HIDDEN, 1),
    )
    net = torch.nn.Sequential(*layers)
    optimiser = torch.optim.AdamW(net.parameters(), 0.02, weight_decay=0.15)
    for _ in range(EPOCHS):
        each, none = chances(net, features, group)
        hit = torch.zeros_like(none).index_add(0, group, each * right)
        optimiser.zero_grad()
        (-torch.where(hit > 0, hit, none).log().mean()).backward()
        optimiser.step()
    return net.eval()


def main(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    dialogues = [*own_dialogues(), *islice(sgd(data), 0, 5 * SGD_DIALOGUES, 5)]
    train, test = [], []
    for side in (0, 1):
        weights = tagger.load_weights(work / f"half{side}.npz")
        with mock.patch.object(tagger, "weights", lambda weights=weights: weights):
            for dialogue in (dialogue for dialogue in dialogues if half(dialogue) == side):
                (test if held_out(dialogue) and dialogue.source != "sgd" else train).extend(choices(dialogue))
    features, right, group = stacked(test)
    each, _ = chances(fit(train), features, group)
    for sure in (0.3, 0.4, 0.5, 0.6):
        hits = int((right & (each > sure)).sum())
        print(f"above {sure}: {hits} right of {int((each > sure).sum())} made, of {len(group[right].unique())} to find")
    first, _, _, last = fit(train + test)
    arrays = {"hidden": first.weight.T, "hidden_bias": first.bias, "out": last.weight[0], "out_bias": last.bias}
    np.savez_compressed(OUT, **{name: array.detach().numpy() for name, array in arrays.items()})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
