"""Learns the linker (which earlier value a new one replaces) and the ranker (what will be needed at the end).

    python training/tagger/scorers.py DATA WORK

WORK holds two taggers, half0.npz and half1.npz. Each conversation is read by the one that has not seen it, so that
the scorers learn how far to trust a tagger on new text.
"""

import sys
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from random import Random
from unittest import mock

import numpy as np
import torch
from everyday import everyday
from generated import plain
from marks import Dialogue, Marked, alike, own_dialogues
from prepare import half, held_out
from public import sgd

from turnfold import Policy
from turnfold.memory.talk.choosing import evidence, ranking
from turnfold.memory.talk.items import Item, Ledger
from turnfold.memory.talk.reading import corrections
from turnfold.memory.talk.reading.intake import Intake
from turnfold.messages import Message
from turnfold.recognize import tagger
from turnfold.recognize.values import normal, typed
from turnfold.text.tokens import count_o200k

OUT = Path(__file__).parents[2] / "src/turnfold/data"
HIDDEN, BATCH, EPOCHS, FEWEST_STEPS = 80, 1024, 20, 900
SGD_DIALOGUES, PLAIN_DIALOGUES = 250, 600
Choice = tuple[np.ndarray, np.ndarray]
"""Some candidates' features, and which of them are right. None may be."""


def in_a_row(dialogues: list[Dialogue]) -> Iterator[Dialogue]:
    """Unrelated tasks in one conversation, which teaches that a new request replaces nothing of an old one."""
    waiting: dict[int, Dialogue] = {}
    for dialogue in dialogues:
        if first := waiting.pop(half(dialogue), None):
            yield Dialogue(first.source, first.name, first.messages + dialogue.messages, first.needs + dialogue.needs)
        else:
            waiting[half(dialogue)] = dialogue


def types_in(messages: list[Marked]) -> set[str]:
    return {typed(message.text[start:end])[0] for message in messages for start, end in message.values}


def interrupted(dialogues: list[Dialogue], random: Random) -> Iterator[Dialogue]:
    """A message from another conversation replaces nothing here, however much it sounds like a correction."""
    for dialogue in dialogues:
        other = random.choice(dialogues)
        strays = [message for message in other.messages if message.by_user and message.values]
        is_fit = other is not dialogue and (other.source[:2], half(other)) == (dialogue.source[:2], half(dialogue))
        # A stray date would be taken, rightly, for a new date.
        if is_fit and strays and types_in(strays[-1:]) & types_in(dialogue.messages[:2]) <= {"text"}:
            yield Dialogue(dialogue.source, dialogue.name, [*dialogue.messages[:2], strays[-1]])


def replayed(dialogue: Dialogue) -> Ledger:
    ledger = Ledger()
    Intake(ledger, Policy()).extend(
        [
            Message("user" if m.by_user else "assistant", {}, 4 + count_o200k(m.text), m.text, index=at, turn=at // 2)
            for at, m in enumerate(dialogue.messages)
        ]
    )
    return ledger


def links(dialogue: Dialogue) -> list[Choice]:
    """Replays a conversation, with the labels standing in for the linker."""
    found: list[Choice] = []

    def link(ledger: Ledger, item: Item, said: list[Item]) -> None:
        marked = dialogue.messages[item.message.index]
        for at in item.values:
            new = ledger.values[at]
            if corrections.repeats_replaced(ledger, new, item):
                continue
            if not (olds := corrections.suspects(ledger, at, said)):
                continue
            wanted = [normal(old) for value, old in marked.replaces if alike(normal(value), new.span.normal)]
            right = np.array([any(alike(old.span.normal, name) for name in wanted) for old, _ in olds])
            # A correction that is labelled without its old value says nothing either way.
            if marked.replaces or not any(kind == "fix" for _, _, kind in marked.marks):
                found.append((corrections.describe_pairs(ledger, new, olds, said), right))
            if right.any():
                corrections.replace(ledger, olds[int(right.argmax())].value, at)

    with mock.patch.object(corrections, "link", link):
        replayed(dialogue)
    return found


def needs(dialogue: Dialogue) -> Iterator[Choice]:
    if not dialogue.needs:
        return
    ledger, wanted = replayed(dialogue), [normal(need) for need in dialogue.needs]
    items = [item for item in ledger.items if item.kind != "rule" and not ranking.is_stale(ledger, item)]
    for (item, at), row in zip(*evidence.describe(ledger, items), strict=True):
        if at is not None:
            name = ledger.values[at].span.normal
            right = any(alike(name, need) and (name in need or need in normal(item.clause.text)) for need in wanted)
        else:
            own = [need for need in wanted if not any(alike(span.normal, need) for span in item.clause.spans)]
            right = any(len(need) > 1 and need in normal(item.clause.text) for need in own)
        yield row[None], np.array([right])


def stacked(some: list[Choice]) -> tuple[torch.Tensor, ...]:
    group = np.repeat(np.arange(len(some)), [len(right) for _, right in some])
    return tuple(torch.tensor(array) for array in (*map(np.concatenate, zip(*some, strict=True)), group))


def chances(net: torch.nn.Module, features: torch.Tensor, group: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Of each candidate, and of each choice's "none of them"."""
    odds = net(features)[:, 0].clamp(max=30).exp()
    total = 1 + torch.zeros(int(group[-1]) + 1).index_add(0, group, odds)
    return odds / total[group], 1 / total


def fit(some: list[Choice]) -> torch.nn.Sequential:
    features, right, group = stacked(Random(0).sample(some, len(some)))
    starts = torch.searchsorted(group, torch.arange(len(some) + 1))
    hidden, last = torch.nn.Linear(features.shape[1], HIDDEN), torch.nn.Linear(HIDDEN, 1)
    net = torch.nn.Sequential(hidden, torch.nn.ReLU(), torch.nn.Dropout(0.15), last)
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=0.03)
    steps = max(EPOCHS * len(some) // BATCH, FEWEST_STEPS)
    for step in range(steps):
        first = int(torch.randint(len(some) - BATCH, ()))
        rows = slice(starts[first], starts[first + BATCH])
        each, none = chances(net, features[rows], group[rows] - first)
        hit = torch.zeros_like(none).index_add(0, group[rows] - first, each * right[rows])
        optimiser.param_groups[0]["lr"] = 0.01 * (1 - step / steps)
        optimiser.zero_grad()
        (-torch.where(hit > 0, hit, none).log().mean()).backward()
        optimiser.step()
    return net.eval()


def learn(name: str, choices: Callable, dialogues: list[Dialogue], work: Path) -> None:
    train, test = [], []
    for side in (0, 1):
        weights = tagger.load_weights(work / f"half{side}.npz")
        with mock.patch.object(tagger, "weights", lambda weights=weights: weights):
            for dialogue in (dialogue for dialogue in dialogues if half(dialogue) == side):
                (test if held_out(dialogue) else train).extend(choices(dialogue))
    net = fit(train)
    features, right, group = stacked(test)
    each, _ = chances(net, features, group)
    for sure in (0.1, 0.3, 0.5):
        hits, made = int((right & (each > sure)).sum()), int((each > sure).sum())
        print(f"{name} above {sure}: {hits} right of {made} chosen, with {len(group[right].unique())} to find")
    arrays = {"hidden": net[0].weight.T, "hidden_bias": net[0].bias, "out": net[3].weight[0], "out_bias": net[3].bias}
    np.savez_compressed(OUT / f"{name}.npz", **{key: array.detach().numpy() for key, array in arrays.items()})


def main(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    own = list(own_dialogues())
    public = list(sgd(data))
    Random(0).shuffle(public)
    dialogues = [*own, *islice(in_a_row(list(in_a_row(public))), SGD_DIALOGUES)]
    made_up = [*plain(own, PLAIN_DIALOGUES, Random(1)), *everyday(PLAIN_DIALOGUES // 2, Random(1))]
    learn("linker", links, [*dialogues, *made_up, *interrupted(own + made_up, Random(2))], work)
    learn("ranker", needs, dialogues, work)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
