"""What pictures, documents and sound cost. Each estimate is the dearest that the provider's models charge."""

import re
import struct
from base64 import b64decode
from io import BytesIO
from math import ceil
from typing import Any

OPENAI_LOW_DETAIL = 630
OPENAI_UNKNOWN_PICTURE = 2500
OPENAI_LARGEST_PICTURE = 12_000
ANTHROPIC_LARGEST_PICTURE = 4784
DOCUMENT_PAGE = 3000
UNKNOWN_PAGES = 3
_BYTES_A_PAGE = 50_000
_AUDIO_BYTES_A_TOKEN = 125  # 32 tokens a second at 32 kbit/s
_PDF_PAGE = re.compile(rb"/Type\s{0,4}/Page\b")


def openai_picture(url: Any, detail: Any) -> int:
    if detail == "low":
        return OPENAI_LOW_DETAIL
    if not (size := _picture_size(url)):
        return OPENAI_UNKNOWN_PICTURE
    width, height = size
    by_patches = min(ceil(1.2 * ceil(width / 32) * ceil(height / 32)), OPENAI_LARGEST_PICTURE)
    scale = min(1, 2048 / max(size), 768 / min(size))
    by_tiles = 85 + 170 * ceil(width * scale / 512) * ceil(height * scale / 512)
    return max(by_patches, by_tiles)


def anthropic_picture(data: Any) -> int:
    if not (size := _picture_size(data)):
        return ANTHROPIC_LARGEST_PICTURE
    return min(ceil(size[0] / 28) * ceil(size[1] / 28), ANTHROPIC_LARGEST_PICTURE)


def document(data: Any) -> int:
    content = _decoded(data)
    pages = len(_PDF_PAGE.findall(content)) or ceil(len(content) / _BYTES_A_PAGE) or UNKNOWN_PAGES
    return pages * DOCUMENT_PAGE


def audio(data: Any) -> int:
    return len(_decoded(data)) // _AUDIO_BYTES_A_TOKEN


def _decoded(data: Any) -> bytes:
    """The bytes of base64 text or a data URL. A link or a file id has none."""
    if not isinstance(data, str) or data.startswith("http"):
        return b""
    try:
        return b64decode(data.rpartition(",")[2])
    except ValueError:
        return b""


def _picture_size(data: Any) -> tuple[int, int] | None:
    import imagesize

    try:
        width, height = imagesize.get(BytesIO(_decoded(data)))
    except (ValueError, struct.error):
        return None
    return (width, height) if width > 0 and height > 0 else None
