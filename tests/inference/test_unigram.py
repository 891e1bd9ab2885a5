import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from inference import catalogue
from inference.local.minilm.stored import Stored
from inference.local.minilm.unigram import Unigram
from inference.local.weights import Weights

WORDS = [
    "locker",
    "K-4719",
    "我对",
    "花生过敏",
    "，",
    "ＡＢ～",
    "naïve",
    "e\u0301",
    "ﬁ",
    "🙂",
    "𓀀",
    "<s>",
    "Привет",
    "½",
]
GAPS = [" ", "\n", "\t", "\u3000", "\u00a0", "\u200b", "\u200d", "\x01", "▁"]
TEXTS = st.lists(st.sampled_from(WORDS + GAPS) | st.characters(max_codepoint=0x24F), max_size=20).map("".join)


@pytest.fixture(scope="module")
def tokenizers(model_files):
    path = model_files.obtain(catalogue.MINILM, lambda done, total: None)
    return Unigram(Stored(path)), Weights(path)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(text=TEXTS)
@example(text="a&b 戦")
def test_the_compact_tokenizer_agrees_with_llama_cpps(tokenizers, text):
    ours, theirs = tokenizers
    assert ours.tokenize(text, add_special=True) == theirs.tokenize(text, add_special=True)
