import threading

import numpy as np
import pytest

from inference import catalogue
from inference.local.context import Context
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
    embed, sizes, released = Context.embed, [], threading.Event()

    def held(context, sequences, *args):
        sizes.append(len(sequences))
        assert released.wait(30)
        return embed(context, sequences, *args)

    monkeypatch.setattr(Context, "embed", held)
    backlogs = [in_thread(embedder.embed, ["tea"] * 32) for _ in range(2)]
    until(lambda: sizes)
    query = in_thread(lambda: embedder.embed(["coffee"], queries=True))
    until(lambda: embedder._queries_waiting)
    released.set()
    for call in (query, *backlogs):
        call.result(30)
    assert sizes == [16, 1, 16, 16, 16]
