"""Every error that turnfold raises on purpose."""


class TurnfoldError(Exception):
    """Base of every error raised on purpose."""


class InputError(TurnfoldError, ValueError):
    """A history, file or setting that cannot be used. The text names the place and the cause."""


class BudgetError(TurnfoldError, ValueError):
    """The budget cannot hold what may never be cut."""

    def __init__(self, what: str, needed: int, budget: int) -> None:
        super().__init__(what, needed, budget)
        self.what, self.needed, self.budget = what, needed, budget

    def __str__(self) -> str:
        return f"the budget is {self.budget} tokens, but at least {self.needed} are needed for {self.what}"


class MissingExtraError(TurnfoldError, ImportError):
    """An optional dependency is not installed."""


class SummaryError(TurnfoldError):
    """A summary model gave no answer. It is reported as a step down, and its text holds nothing that the model sent."""


class StoreError(TurnfoldError):
    """A store cannot be opened, reached or written. Nothing of the failed call was acknowledged."""
