"""The embedder, on the real models."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

pytest.importorskip("onnxruntime")
pytest.importorskip("onnx")

from turnfold.errors import InputError
from turnfold.intents.encoder import ENGLISH as ENGLISH_SAFETENSORS
from turnfold.semantic import ENGLISH, MULTILINGUAL, clear_vectors, embedder, files, load_embedder, runtime

TEXTS = [
    "Where is my parcel?",
    "My delivery has not arrived",
    "Rain is due on Friday",
    "我的快递到哪了",
    "",
    "a b " * 5000,
]


@pytest.fixture
def computed(monkeypatch):
    """The texts that reach the model."""
    texts, encode = [], runtime.Encoder.encode
    load_embedder(ENGLISH).clear()
    monkeypatch.setattr(runtime.Encoder, "encode", lambda self, text: texts.append(text) or encode(self, text))
    return texts


def test_rows_are_unit_vectors_that_follow_meaning():
    vectors = load_embedder(ENGLISH).embed([*TEXTS, "half a pair \ud83d"])
    assert (vectors.dtype, vectors.shape) == (np.float32, (7, 384))
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2
    assert load_embedder(ENGLISH).embed([]).shape == (0, 384)


def test_chinese_meets_english():
    asked, same, english, other = load_embedder(MULTILINGUAL).embed(
        ["包裹还没到", "我的快递没有送到", TEXTS[1], "周五有雨"]
    )
    assert min(asked @ same, asked @ english) > asked @ other + 0.2


def test_a_vector_is_the_same_bytes_in_any_batch_and_thread():
    model = load_embedder(ENGLISH)
    alone = {text: model.embed([text]).tobytes() for text in TEXTS}

    def agrees(seed):
        batch = random.Random(seed).choices(TEXTS, k=4)
        model.clear()
        return [row.tobytes() for row in model.embed(batch)] == [alone[text] for text in batch]

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(agrees, range(12)))


def test_a_vector_is_the_same_bytes_from_a_folder_and_under_any_quota(monkeypatch):
    folder, _ = files.locate(ENGLISH, files.ONNX_FILES)
    expected = load_embedder(ENGLISH).embed(TEXTS).tobytes()
    for threads in (1, 3):
        monkeypatch.setattr(runtime, "thread_limit", lambda threads=threads: threads)
        model = embedder.Embedder(str(folder))
        assert model._encoder._session.get_session_options().intra_op_num_threads == threads
        assert model.embed(TEXTS).tobytes() == expected


def test_our_conversion_agrees_with_the_published_onnx_model():
    ours, published = (load_embedder(name).embed(TEXTS[:4]) for name in (ENGLISH_SAFETENSORS, ENGLISH))
    assert (ours * published).sum(axis=1).min() > 0.97


def test_a_model_is_converted_once_where_the_result_can_be_kept(monkeypatch, tmp_path):
    folder, _ = files.locate(ENGLISH_SAFETENSORS, [files.SAFETENSORS])
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", tmp_path)
    first, kept = files.converted(folder), files.converted(folder)
    assert kept.read_bytes() == first
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", kept)  # No folder can be made under a file.
    assert files.converted(folder) == first


def test_the_cache_is_bounded_and_erasable(computed, monkeypatch):
    monkeypatch.setattr(embedder, "CACHED_VECTORS", 2)
    load_embedder(ENGLISH).embed(["a", "b", "a", "c", "a", "b"])
    assert computed == ["a", "b", "c", "b"]
    clear_vectors()
    load_embedder(ENGLISH).embed(["b"])
    assert computed[4:] == ["b"]


def test_an_erasure_beats_work_in_flight(computed):
    model = load_embedder(ENGLISH)

    def erased_halfway():
        yield "a"
        model.clear()
        yield "b"

    model.embed(erased_halfway())
    model.embed(["a", "b"])
    assert computed == ["a", "b", "a", "b"]


def test_changing_a_result_does_not_change_the_cache():
    load_embedder(ENGLISH).embed(["a"])[:] = 0
    assert load_embedder(ENGLISH).embed(["a"]).any()


def test_an_unusable_model_is_named(tmp_path):
    with pytest.raises(InputError, match=r"needs tokenizer\.json"):
        load_embedder(tmp_path)
    with pytest.raises(InputError, match="missing is not a folder"):
        load_embedder(tmp_path / "missing")
    (tmp_path / "tokenizer.json").write_text("{}")
    (tmp_path / "model.onnx").write_text("not a model")
    with pytest.raises(InputError, match="cannot be loaded"):
        load_embedder(tmp_path)
    (tmp_path / "model.safetensors").write_text("not weights")
    with pytest.raises(InputError, match="not a plain BERT model"):
        load_embedder(tmp_path)
