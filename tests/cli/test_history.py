import gzip
import json

import pytest

from turnfold import TurnfoldError
from turnfold.cli.history import read_history


def test_a_gzipped_file_is_read_and_a_broken_one_is_named(tmp_path):
    path, messages = tmp_path / "chat.json.gz", [{"role": "user", "content": "你好"}]
    packed = gzip.compress(json.dumps(messages).encode())
    path.write_bytes(packed)
    assert read_history(path).messages == messages
    path.write_bytes(packed[:-9])
    with pytest.raises(TurnfoldError, match=r"chat\.json\.gz"):
        read_history(path)
