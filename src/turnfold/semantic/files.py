"""Finds a model's files, in a folder or on the Hugging Face hub, and keeps those that had to be converted."""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from turnfold.errors import InputError
from turnfold.extras import require

ONNX_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
SAFETENSORS = "model.safetensors"
POOLING = "1_Pooling/config.json"
TOKENIZER = "tokenizer.json"
_CONVERSION_VERSION = 1
"""Raise it whenever bert.py or graph.py writes another graph."""


def locate(name: str, choices: Sequence[str]) -> tuple[Path, str]:
    """The local folder of the model `name`, and the first of the weight files in `choices` that it has."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _fetch(name, choices)
    if (weights := _usable(folder, choices)) is None:
        raise InputError(f"{name}: a model needs {TOKENIZER} and one of {', '.join(choices)}")
    return folder, weights


def converted(folder: Path) -> Path | bytes:
    """The safetensors model in `folder` as ONNX. It is kept in the hub's cache, where that can be written to."""
    with require("semantic"):
        from huggingface_hub.constants import HF_ASSETS_CACHE

    sources = [
        (file.resolve(), file.stat()) for file in (folder / SAFETENSORS, folder / "config.json") if file.exists()
    ]
    stamp = repr([(path, status.st_size, status.st_mtime_ns) for path, status in sources])
    kept = Path(HF_ASSETS_CACHE, "turnfold", f"{_CONVERSION_VERSION}-{sha256(stamp.encode()).hexdigest()[:24]}.onnx")
    with suppress(OSError):
        if kept.is_file():
            return kept
    from turnfold.semantic.bert import convert

    model = convert(folder)
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        # Moved into place, so that another process never loads half of it.
        with TemporaryDirectory(dir=kept.parent) as stage:
            Path(stage, kept.name).write_bytes(model)
            Path(stage, kept.name).replace(kept)
    return model


def _usable(folder: Path, choices: Sequence[str]) -> str | None:
    present = (choice for choice in choices if (folder / choice).is_file())
    return next(present, None) if (folder / TOKENIZER).is_file() else None


def _fetch(name: str, choices: Sequence[str]) -> Path:
    with require("semantic"):
        import huggingface_hub as hub
    try:
        # A copy on disk wins: a restart then needs no network, and gets the same vectors.
        known = hub.try_to_load_from_cache(name, TOKENIZER)
        if isinstance(known, str) and _usable(Path(known).parent, choices):
            return Path(known).parent
        served = hub.list_repo_files(name)
        weights = [choice for choice in choices if choice in served][:1]
        return Path(hub.snapshot_download(name, allow_patterns=[TOKENIZER, POOLING, "config.json", *weights]))
    except Exception as error:  # The hub raises its HTTP library's errors too, and that library varies by version.
        cause = " ".join(str(error).split())
        raise InputError(f"{name} is not a folder, and the model hub did not serve it: {cause}") from error
