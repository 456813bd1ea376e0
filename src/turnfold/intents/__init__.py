"""A classifier for a user's own intent labels (the `semantic` extra). Importing this package loads no library."""

import os
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from turnfold.intents.folder import stamp

if TYPE_CHECKING:
    from turnfold.intents.classifier import Classifier


def load_classifier(folder: str | os.PathLike[str]) -> "Classifier":
    """The classifier that `turnfold intents train` saved in `folder`. It is loaded again only once retrained."""
    path = Path(folder).expanduser().absolute()
    return _load(path, stamp(path))


@lru_cache(maxsize=8)
def _load(folder: Path, _stamp: tuple[int, int]) -> "Classifier":
    from turnfold.intents.classifier import Classifier

    return Classifier(folder)
