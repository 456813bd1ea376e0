"""Finds a model's files, in a folder or on the Hugging Face hub."""

from collections.abc import Sequence
from pathlib import Path

from turnfold.errors import InputError
from turnfold.extras import require

ONNX_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
SAFETENSORS = "model.safetensors"
POOLING = "1_Pooling/config.json"
TOKENIZER = "tokenizer.json"


def locate(name: str, choices: Sequence[str]) -> tuple[Path, str]:
    """The local folder of the model `name`, and the first of the weight files in `choices` that it has."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _fetch(name, choices)
    if (weights := _usable(folder, choices)) is None:
        raise InputError(f"{name}: a model needs {TOKENIZER} and one of {', '.join(choices)}")
    return folder, weights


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
