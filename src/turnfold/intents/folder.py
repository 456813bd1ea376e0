"""The model folder: its files, its manifest and its version."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from turnfold.errors import InputError

VERSION = 1
MAX_BYTES = 50_000_000
MANIFEST, ENCODER, HEAD, TOKENIZER = "intents.json", "encoder.onnx", "head.onnx", "tokenizer.json"
_PARTS = (ENCODER, HEAD, TOKENIZER)

Time = Literal["past", "future"]


class Label(BaseModel, frozen=True):
    """A label, with what the rules need to know of its examples."""

    name: str
    refused: tuple[str, ...] = ()
    time: Time | None = None


class Manifest(BaseModel, frozen=True):
    version: int = VERSION
    encoder: str
    labels: tuple[Label, ...] = Field(min_length=2)
    min_margin: float
    min_similarity: float
    sha256: dict[str, str] = {}


class _Versioned(BaseModel):
    version: int


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A place to build a model. Only `publish` touches the one in `folder`, so a failed run leaves it whole."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / MANIFEST).exists() and (taken := [part for part in _PARTS if (folder / part).exists()]):
            raise InputError(f"{folder} holds another model's {taken[0]}; choose an empty folder")
        with tempfile.TemporaryDirectory(prefix=".training-", dir=folder) as stage:
            yield Path(stage)
    except OSError as error:
        raise InputError(f"cannot write a model to {folder}: {error.strerror}") from error


def publish(stage: Path, manifest: Manifest) -> int:
    """Move a staged model into its folder, and return its size in bytes."""
    signed = manifest.model_copy(update={"sha256": {part: _digest(stage / part) for part in _PARTS}})
    (stage / MANIFEST).write_text(signed.model_dump_json(), encoding="utf-8")
    return sum((stage / part).replace(stage.parent / part).stat().st_size for part in (*_PARTS, MANIFEST))


def stamp(folder: Path) -> tuple[int, int]:
    """Changes whenever the model does."""
    with _reading(folder):
        status = (folder / MANIFEST).stat()
    return status.st_ino, status.st_mtime_ns


def read_manifest(folder: Path) -> Manifest:
    with _reading(folder):
        stored = (folder / MANIFEST).read_bytes()
        if (version := _Versioned.model_validate_json(stored).version) != VERSION:
            raise InputError(f"{folder} holds a model of format {version}; this turnfold reads format {VERSION}")
        manifest = Manifest.model_validate_json(stored)
        for part in _PARTS:
            if _digest(folder / part) != manifest.sha256.get(part):
                raise InputError(f"{folder / part} is damaged or belongs to another model; copy or train it again")
    return manifest


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{folder} holds no intent model ({error.filename}: {error.strerror})"
            "; make one with `turnfold intents train`"
        ) from error
    except ValidationError as error:
        raise InputError(f"{folder / MANIFEST} is damaged: {error.errors()[0]['msg']}") from error


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
