"""Counts how a classifier did on labelled examples."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from turnfold.intents.examples import label_key


@dataclass(frozen=True)
class Score:
    total: int
    answered: int
    answered_wrongly: int
    confusions: Counter[tuple[str, str]]

    @classmethod
    def of(cls, outcomes: Iterable[tuple[str, str, bool]]) -> "Score":
        """From each example's true label, the guess, and whether the guess was confident."""
        rows = list(outcomes)
        wrong = [row for row in rows if label_key(row[0]) != label_key(row[1])]
        return cls(
            total=len(rows),
            answered=sum(confident for _, _, confident in rows),
            answered_wrongly=sum(confident for _, _, confident in wrong),
            confusions=Counter((label, guess) for label, guess, _ in wrong),
        )

    def __str__(self) -> str:
        shares = {
            "accuracy": (self.total - self.confusions.total(), self.total),
            "answered with confidence": (self.answered, self.total),
            "wrong among those": (self.answered_wrongly, self.answered),
        }
        return "\n".join(
            f"{name}: {part / max(whole, 1):.2%} ({part} of {whole})" for name, (part, whole) in shares.items()
        )
