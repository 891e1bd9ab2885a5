import threading

import gguf
import numpy as np
import pytest

from inference import catalogue
from inference.conversion.tensors import write
from inference.cores import Cores
from inference.local.embedder import LocalEmbedder
from inference.local.encoder import Encoder
from inference.local.minilm.session import Session
from inference.local.random_qwen import add_vocabulary
from inference.local.weights import Weights
from inference.models import Models, ModelSettings
from tests.inference.calls import in_thread, until

TEXTS = ["我对花生过敏", "I play tennis on Sundays", "The boiler was repaired in March"]


@pytest.fixture(scope="module")
def embedder(model_files):
    model_files.obtain(catalogue.MINILM, lambda done, total: None)
    models = Models(ModelSettings(model_files.folder.parent, threads=1))
    yield models.embedder(wait=True)
    models.close()


def test_an_english_question_finds_a_chinese_fact(embedder):
    [scores] = embedder.embed(["What am I allergic to?"], queries=True) @ embedder.embed(TEXTS).T
    assert scores[0] > 0.7 and max(scores[1:]) < 0.3


def test_a_batch_gives_each_text_the_vector_it_has_alone(embedder):
    texts = [f"{text} {number}" for number in range(7) for text in TEXTS]
    alone = np.concatenate([embedder.embed([text]) for text in texts])
    assert (embedder.embed(texts) * alone).sum(axis=1).min() > 0.999


def test_onnx_runtime_gives_the_vectors_that_llama_cpp_stored(embedder, model_files):
    encoder = Encoder.of_gguf(Weights(model_files.path(catalogue.MINILM)), Cores(1), 128)
    assert (embedder.embed(TEXTS) * LocalEmbedder("", encoder).embed(TEXTS)).sum(axis=1).min() > 0.99


def test_odd_texts_get_unit_vectors(embedder):
    vectors = embedder.embed(["", " \n", "\0", "\ud83d", "</s><mask>", "🙂" * 300, "ﷺ" * 40])
    assert vectors.dtype == np.float32 and np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)


def test_no_texts_give_no_vectors(embedder):
    assert embedder.embed([]).shape == (0, 384)


def test_the_end_of_a_long_text_counts(embedder):
    opening = "The committee reviewed the budget and the schedule. " * 55
    plain, extended, topic = embedder.embed([opening, opening + "My cat loves to eat fish. " * 15, "cats and fish"])
    assert extended @ topic > plain @ topic + 0.1


def test_a_query_goes_ahead_of_a_backlog(embedder, monkeypatch):
    embed, sizes, released = Session.embed, [], threading.Event()

    def held(context, sequences, *args):
        sizes.append(len(sequences))
        assert released.wait(30)
        return embed(context, sequences, *args)

    monkeypatch.setattr(Session, "embed", held)
    backlogs = [in_thread(embedder.embed, ["tea"] * 32) for _ in range(2)]
    until(lambda: sizes)
    query = in_thread(lambda: embedder.embed(["coffee"], queries=True))
    until(lambda: embedder._encoder.questions_waiting)
    released.set()
    for call in (query, *backlogs):
        call.result(30)
    assert sizes == [16, 1, 16, 16, 16]


def write_qwen_embedder(path, seed=0):
    """Qwen3-Embedding's architecture: causal, with the vector taken at a closing token."""
    writer = gguf.GGUFWriter(path, "qwen3")
    sizes = {"context_length": 4096, "embedding_length": 32, "feed_forward_length": 32, "block_count": 1}
    for key, value in (sizes | {"attention.head_count": 1, "pooling_type": gguf.PoolingType.LAST}).items():
        writer.add_uint32(f"qwen3.{key}", value)
    writer.add_layer_norm_rms_eps(1e-6)
    add_vocabulary(writer, 288)
    writer.add_add_eos_token(True)
    random = np.random.default_rng(seed)
    writer.add_tensor("token_embd.weight", random.standard_normal((288, 32), np.float32))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        writer.add_tensor(f"blk.0.{name}.weight", random.standard_normal((32, 32), np.float32) / 4)
    for name in ("output", "blk.0.attn", "blk.0.attn_q", "blk.0.attn_k", "blk.0.ffn"):
        writer.add_tensor(f"{name}_norm.weight", np.ones(32, np.float32))
    write(writer)
    return path


def test_qwens_embedder_keeps_texts_apart_and_instructs_only_queries(tmp_path):
    weights = Weights(write_qwen_embedder(tmp_path / "qwen3.gguf"))
    embedder = LocalEmbedder("qwen3", Encoder.of_gguf(weights, Cores(1), 512), query_prefix="Query:")
    texts = [*TEXTS, "tea", "long " * 300]
    vectors = embedder.embed(texts)
    assert np.allclose(vectors, np.concatenate([embedder.embed([text]) for text in texts]), atol=0.01)
    assert np.allclose(embedder.embed(["tea"], queries=True), embedder.embed(["Query:tea"]))
    assert not np.allclose(embedder.embed(["tea"], queries=True), vectors[3], atol=0.01)


def test_two_ggufs_of_one_name_are_different_embedders(make_models, tmp_path):
    names = []
    for seed in (1, 2, 1):
        path = tmp_path / str(len(names)) / "embedder.gguf"
        path.parent.mkdir()
        names.append(make_models(embed_model=str(write_qwen_embedder(path, seed))).embedder(wait=True).name)
    assert names[0] == names[2] != names[1]
