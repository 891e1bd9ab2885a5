import json
import re

import numpy as np
import pytest

from inference.catalogue import Sampling
from inference.engines import ModelError, PromptTooLong
from inference.local.context import Context
from inference.local.grammar import Grammar
from inference.local.sampler import Sampler
from tests.inference.calls import answer, ask

SCHEMA = {
    "$defs": {"word": {"type": "string", "minLength": 1, "maxLength": 6}},
    "type": "object",
    "properties": {
        "name": {"$ref": "#/$defs/word"},
        "age": {"type": "integer", "minimum": 3, "maximum": 12},
        "drink": {"enum": ["茶", 'say "tea"']},
        "notes": {"type": "array", "items": {"type": ["string", "null"], "maxLength": 4}, "maxItems": 2},
    },
    "required": ["name", "age", "drink", "notes"],
}


def test_the_starter_answers_in_pieces(starter):
    request = ask("What is the capital of France?", 12)
    pieces = list(starter.stream(request))
    assert "Paris" in "".join(pieces) and len(pieces) > 3
    assert request.usage.prompt_tokens > 20


def test_a_character_that_spans_tokens_arrives_whole(qwen):
    assert answer(qwen, ask("Hi", 99, schema={"enum": ["🙂"]})).strip() == '"🙂"'


def test_a_reply_at_its_limit_is_marked_as_cut_off(qwen):
    request = ask("Hi", 7)
    answer(qwen, request)
    assert (request.usage.reply_tokens, request.usage.cut_off) == (7, True)


def test_a_reply_ends_with_the_window(make_chat, qwen_weights):
    request = ask("x" * 980, 500)
    answer(make_chat(qwen_weights, context_tokens=1024), request)
    assert request.usage.prompt_tokens + request.usage.reply_tokens == 1024 and request.usage.cut_off


def test_a_prompt_beyond_the_window_is_refused_without_being_quoted(make_chat, qwen_weights):
    with pytest.raises(PromptTooLong, match="1,024 fit") as caught:
        answer(make_chat(qwen_weights, context_tokens=1024), ask("secret " * 200))
    assert "secret" not in str(caught.value)


def test_a_failure_of_the_model_ends_only_that_reply(qwen, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Context, "read", lambda *args: 1 / 0)
        with pytest.raises(ModelError, match="failed unexpectedly"):
            answer(qwen, ask("Hi"))
    assert answer(qwen, ask("Hi"))


@pytest.mark.parametrize("seed", range(12))
def test_even_a_random_model_keeps_to_the_schema(qwen, seed):
    text = answer(qwen, ask(f"Try {seed}", 400, schema=SCHEMA, temperature=seed % 3, sampling={"seed": seed}))
    # The grammar counts an overlong encoding as one character, and each of its bytes is shown as a replacement mark.
    reply = json.loads(re.sub("\ufffd+", "?", text))
    assert list(reply) == ["name", "age", "drink", "notes"]
    assert 1 <= len(reply["name"]) <= 6 and 3 <= reply["age"] <= 12 and reply["drink"] in ("茶", 'say "tea"')
    assert len(reply["notes"]) <= 2 and all(note is None or len(note) <= 4 for note in reply["notes"])


@pytest.mark.parametrize("limit", [1, 1999, 2000, 100_000])
def test_a_string_may_have_any_limit(qwen, limit):
    assert answer(qwen, ask("Hi", schema={"type": "string", "maxLength": limit})).startswith('"')


def test_a_string_cannot_hold_a_raw_line_break(qwen_weights):
    grammar = Grammar(qwen_weights, {"type": "string"})
    quote, line_break, letter = qwen_weights.tokenize('"\na')
    grammar.accept(quote)
    assert list(grammar.allowed(np.array([line_break, letter]))) == [letter]


@pytest.mark.parametrize("schema", [{"type": "colour"}, {"$ref": "#/nowhere"}, {"properties": 3}])
def test_a_bad_schema_is_refused(qwen, schema):
    with pytest.raises(ModelError, match="schema"):
        answer(qwen, ask("Hi", schema=schema))


def test_the_grammar_is_asked_about_few_tokens(starter, monkeypatch):
    asked, allowed = [], Grammar.allowed
    monkeypatch.setattr(Grammar, "allowed", lambda self, tokens: asked.append(len(tokens)) or allowed(self, tokens))
    reply = json.loads(answer(starter, ask("Mei is 9 and drinks tea. Describe her in JSON.", 99, schema=SCHEMA)))
    assert reply["name"] == "Mei" and np.median(asked) == 1


def test_sampling_follows_the_probabilities_within_top_p():
    sampler = Sampler(Sampling(temperature=1, top_p=0.75, top_k=3, seed=1))
    logits = np.log(np.array([0.05, 0.6, 0.15, 0.2], np.float32))
    shares = np.bincount([sampler.pick(logits.copy()) for _ in range(2000)], minlength=4) / 2000
    assert np.allclose(shares, [0, 0.75, 0, 0.25], atol=0.03) and shares[0] == shares[2] == 0


def test_the_presence_penalty_steers_away_from_what_was_said():
    sampler = Sampler(Sampling(temperature=0, presence_penalty=1.5))
    assert [sampler.pick(np.array([2, 1, -5], np.float32)) for _ in range(3)] == [0, 1, 0]


@pytest.mark.parametrize("size", [5, 288, 50_000])
def test_sampling_reaches_exactly_the_top_k(size):
    logits = np.random.default_rng(size).normal(size=size).astype(np.float32)
    sampler = Sampler(Sampling(temperature=100, top_p=1, top_k=10, seed=1))
    assert {sampler.pick(logits) for _ in range(200)} == set(logits.argsort()[-10:])


def test_a_seed_makes_a_reply_repeatable(qwen):
    first, again, other = (
        answer(qwen, ask("Hi", 20, temperature=1, sampling={"seed": n, "top_k": 0})) for n in (-7, -7, 8)
    )
    assert first == again != other


@pytest.mark.parametrize("sampling", [{"top_k": 1}, {"top_p": 0}, {"min_p": 1}])
def test_each_cut_at_its_tightest_is_greedy(qwen, sampling):
    request = ask("Hi", 20, temperature=2, sampling=sampling | {"presence_penalty": 0})
    assert answer(qwen, request) == answer(qwen, ask("Hi", 20))


def test_the_frequency_penalty_grows_with_each_repeat():
    sampler = Sampler(Sampling(temperature=0, frequency_penalty=1))
    assert [sampler.pick(np.array([2.5, 0], np.float32)) for _ in range(4)] == [0, 0, 0, 1]


@pytest.mark.parametrize("sampling", [{"top_p": 7}, {"min_p": float("nan")}, {"mirostat": 1}])
def test_sampling_out_of_range_is_refused(qwen, sampling):
    with pytest.raises(ModelError, match=r"must be from|can set only"):
        answer(qwen, ask("Hi", sampling=sampling))
