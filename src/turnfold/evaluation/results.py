"""What an evaluation found, as plain data, and as the cells that the terminal and the page both show."""

from dataclasses import dataclass, field

from turnfold.evaluation.replay import Loss

LATENCY_LIMIT_MS = 300
MEMORY_LIMIT_SHARE = 0.8
COLUMNS = ("Budget", "Method", "Completeness", "Fidelity", "Bill", "p99 latency")


@dataclass
class Row:
    method: str
    budget: str
    tokens: int
    """The mean budget of the probes."""
    completeness: float | None
    """A percentage; None where no needs were found."""
    bill: float | None
    """As a percentage of sending the whole history, cached too."""
    p99_ms: float | None
    latency_ok: bool
    refused: int
    """Probes and replays for which the budget could not hold the system prompt and the newest message."""
    lost: list[Loss]
    fidelity: float | None = None

    def cells(self) -> list[str]:
        latency = _shown(self.p99_ms, "{:.1f} ms") + ("" if self.latency_ok else f", over {LATENCY_LIMIT_MS}")
        kept = _shown(self.completeness, "{:.1f}%") + (f" ({self.refused} refused)" if self.refused else "")
        return [self.budget, self.method, kept, _shown(self.fidelity, "{:.3f}"), _shown(self.bill, "{:.0f}%"), latency]


@dataclass
class Keep:
    share: float
    budgets: dict[str, int | None]
    """For each method, the least that keeps the share; None if none does."""

    def __str__(self) -> str:
        found = (f"{name} {_shown(tokens, '{:,} tokens', 'never does')}" for name, tokens in self.budgets.items())
        return f"To keep {100 * self.share:g}%: {'; '.join(found)}."


@dataclass
class SetResult:
    name: str
    conversations: int
    probes: int
    needs: str
    """"labels" or "reuse"."""
    rows: list[Row]
    keep: Keep | None = None

    @property
    def about(self) -> str:
        source = "from labels" if self.needs == "labels" else "from what later messages reuse"
        checked = f"{_counted(self.probes, 'probe')}, with needs {source}" if self.probes else "no needs were found"
        return f"{_counted(self.conversations, 'conversation')}; {checked}"


@dataclass
class Evaluation:
    sets: list[SetResult]
    peak_memory_mb: int | None
    memory_limit_mb: int | None
    memory_ok: bool
    fidelity_model: str | None = None
    version: int = field(default=1, init=False)

    @property
    def notes(self) -> list[str]:
        memory = f"Peak memory: {_shown(self.peak_memory_mb, '{:,} MB', 'not known on this system')}"
        if self.memory_limit_mb:
            verdict = "within" if self.memory_ok else "OVER"
            memory += f", {verdict} {MEMORY_LIMIT_SHARE:.0%} of the container's {self.memory_limit_mb:,} MB"
        return [
            f"{memory}.",
            "Bill: against sending the whole history, both under prompt caching.",
            f"Fidelity: BERTScore with {self.fidelity_model}."
            if self.fidelity_model
            else "Fidelity: add --fidelity to measure BERTScore (needs the models extra).",
        ]


def _shown(value: float | None, form: str, absent: str = "-") -> str:
    return absent if value is None else form.format(value)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
