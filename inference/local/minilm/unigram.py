"""The MiniLMs' tokenizer: SentencePiece's unigram model (Kudo, 2018), in 5 MB.

llama.cpp's own holds these 250,002 pieces in a tree of 120 MB, as much as the weights. This keeps only their hashes.
"""

import math
import re
import unicodedata
from array import array
from bisect import bisect_left

import numpy as np

from inference.local.minilm.stored import Stored

START, END, UNKNOWN = 0, 2, 3
WORD_START = "▁"
LONGEST_PIECE = 16
UNKNOWN_PENALTY = 10
NORMAL_TOKEN = 1

# SentencePiece's nmt_nfkc is NFKC that also drops control characters, takes more for spaces, and keeps the wide tilde.
DROPPED = re.compile("[\x01-\x08\x0b\x0e-\x1f\x7f\x8f\x9f]")
SPACES = re.compile("[ \t\n\f\r\u1680\u200b-\u200f\u2028\u2029\u2581\ufeff\ufffd]+")
WIDE_TILDE = "\uff5e"


class Unigram:
    def __init__(self, stored: Stored) -> None:
        hashes, types = stored.values["tokenizer.ggml.tokens"], stored.values["tokenizer.ggml.token_type"]
        self.size = len(hashes)
        self._scores = array("f", stored.values["tokenizer.ggml.scores"].tobytes())
        tokens = np.flatnonzero(types == NORMAL_TOKEN)
        tokens = tokens[np.argsort(hashes[tokens])]
        self._hashes = array("q", hashes[tokens].tobytes())
        self._tokens = array("i", tokens.astype(np.int32).tobytes())
        self._unknown_score = min(self._scores) - UNKNOWN_PENALTY

    def tokenize(self, text: str, *, add_special: bool = False) -> list[int]:
        parts = DROPPED.sub("", text.encode(errors="replace").decode()).split(WIDE_TILDE)
        normal = WIDE_TILDE.join(unicodedata.normalize("NFKC", part) for part in parts)
        tokens = [token for word in SPACES.split(normal) if word for token in self._split(WORD_START + word)]
        return [START, *tokens, END] if add_special else tokens

    def _split(self, word: str) -> list[int]:
        """The pieces with the best total score, by Viterbi's method."""
        # For each length: the best score, and where that split's last piece starts, and its token.
        best = [(0.0, 0, UNKNOWN)] + [(-math.inf, 0, UNKNOWN)] * len(word)
        for start in range(len(word)):
            for end in range(start + 1, min(start + LONGEST_PIECE, len(word)) + 1):
                token = self._token(word[start:end])
                if token != UNKNOWN or end == start + 1:
                    score = best[start][0] + (self._unknown_score if token == UNKNOWN else self._scores[token])
                    if score > best[end][0]:
                        best[end] = (score, start, token)
        tokens: list[int] = []
        end = len(word)
        while end:
            _, end, token = best[end]
            if token != UNKNOWN or tokens[-1:] != [UNKNOWN]:
                tokens.append(token)
        return tokens[::-1]

    def _token(self, piece: str) -> int:
        # Hashes of str would not do: "&b" and "戦" lie in memory as the same two bytes.
        wanted = hash(piece.encode())
        at = bisect_left(self._hashes, wanted)
        return self._tokens[at] if at < len(self._hashes) and self._hashes[at] == wanted else UNKNOWN
