from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from inference import catalogue
from memories.language import share_found
from tests.inference.calls import until
from training.worlds import written_worlds

TEXTS = ["The boiler was repaired in March.", "我对花生过敏", "Paris is the capital of France."]


@pytest.fixture(scope="module")
def reranker(real_models):
    return real_models.reranker(wait=True)


@pytest.mark.parametrize(("question", "best"), [("When was the boiler fixed?", 0), ("我对什么过敏？", 1)])
def test_the_text_that_answers_scores_best(reranker, question, best):
    assert reranker.score(question, TEXTS).argmax() == best


def test_it_offers_no_time_while_questions_queue_for_it(reranker):
    with ThreadPoolExecutor(3) as pool:
        for _ in range(3):
            pool.submit(reranker.score, "why", ["long " * 200] * 8)
        until(lambda: reranker.tokens_a_second == 0)
    assert reranker.tokens_a_second > 0


def test_odd_and_long_texts_get_a_score(reranker):
    assert np.isfinite(reranker.score("why " * 500, ["", "\ud83d", "</s>", "long " * 2000])).sum() == 4


def test_a_gguf_named_by_its_path_runs_as_published_and_tells_answers_less_well(reranker, model_files, make_models):
    """On two worlds that the tuning has not seen: how often an answer outscores the nearest text to an untold thing."""
    named = make_models(rerank_model=str(model_files.path(catalogue.MMARCO))).reranker(wait=True)
    worlds = [each for each in written_worlds() if each.name in ("home-en-galway-postman", "home-zh-qingdao-nurse")]

    def telling(scorer):
        answered, untold = [], []
        for world in worlds:
            said = [each for each in world.messages if each.role == "user"]
            for asked in world.examples:
                if asked.kind == "direct":
                    answer = next(each.text for each in said if each.labels & asked.evidence)
                    answered += [*scorer.score(asked.text, [answer])]
                elif asked.kind == "unknown":
                    nearest = max(said, key=lambda each: share_found(asked.text, each.text))
                    untold += [*scorer.score(asked.text, [nearest.text])]
        return np.greater.outer(answered, untold).mean()

    assert (reranker.is_tuned, named.is_tuned) == (True, False)
    assert 0.6 < telling(named) < telling(reranker)
    assert telling(reranker) > 0.9


def test_a_chat_model_is_refused_as_the_reranker_and_the_cause_is_told(make_models, qwen_path):
    models = make_models(rerank_model=str(qwen_path))
    assert models.reranker(wait=True) is None
    assert "not a reranking model" in str(models.status().problems[0])


def test_none_turns_it_off_and_nothing_is_fetched(make_models, file_server):
    assert make_models(rerank_model="none").reranker(wait=True) is None
    assert file_server.requests == []


def test_a_servers_scores_come_in_the_order_of_the_texts_until_it_goes_away(make_models, model_server):
    models = make_models(rerank_model="", rerank_url=model_server.url)
    assert models.reranker(wait=True).score("which?", ["a", "aaa", "aa"]).tolist() == [1, 3, 2]
    assert models.servers() == [model_server.url.split("/")[2]]
    model_server.is_up = False
    until(lambda: models.reranker() is None)
