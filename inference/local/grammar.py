"""A JSON schema as a llama.cpp grammar, which says what tokens may come next."""

import copy
import ctypes
import json
import math
import re
import weakref
from typing import Any

import llama_cpp
import numpy as np
from llama_cpp.llama_grammar import PRIMITIVE_RULES, SchemaConverter
from numpy.typing import NDArray

from inference.engines import BadSchema
from inference.local.weights import Weights

Tokens = NDArray[np.intp]

CANDIDATE = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])
# The library's own rule lets raw line breaks into a string, which is not JSON, and bytes that are no character.
CHARACTER = r'[ !#-\x5B\x5D-\uD7FF\uE000-\U0010FFFF] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4})'
# llama.cpp refuses to count further than this.
LONGEST_REPETITION = 1999
WIDEST_INTEGER_RANGE = 1000
# The library writes a repetition out, so a client's schema could ask for a grammar of any size.
MOST_SPELLED_OUT = 100
COUNTS = ("minItems", "maxItems", "minLength")


class _Converter(SchemaConverter):
    """Adds what the library lacks: bounds on integers, and string lengths without a level of nesting a character."""

    def visit(self, schema: dict[str, Any], name: str) -> str:
        schema = {key: value for key, value in schema.items() if not _is_too_large(key, value)}
        if schema.get("items") == {}:
            del schema["items"]
        kind = None if {"enum", "const", "pattern"} & schema.keys() else schema.get("type")
        if kind == "integer" and {"minimum", "maximum"} <= schema.keys():
            values = range(int(schema["minimum"]), int(schema["maximum"]) + 1)
            if len(values) <= WIDEST_INTEGER_RANGE:
                return super().visit({"enum": list(values)}, name)
        if kind == "string" and "maxLength" in schema:
            character = self._add_primitive("char", PRIMITIVE_RULES["char"])
            most = schema["maxLength"] if schema["maxLength"] <= LONGEST_REPETITION else ""
            rule = rf'"\"" {character}{{{schema.get("minLength", 0)},{most}}} "\"" space'
            return self._add_rule(f"{name}-text" if name else "root", rule)
        if isinstance(kind, list):
            return super().visit({"anyOf": [schema | {"type": one} for one in kind]}, name)
        return super().visit(schema, name)

    def _format_literal(self, literal: str) -> str:
        # The library leaves backslashes unescaped.
        return json.dumps(literal, ensure_ascii=False)

    def _generate_constant_rule(self, value: object) -> str:
        return self._format_literal(json.dumps(value, ensure_ascii=False))


def _is_too_large(key: str, value: Any) -> bool:
    if key == "pattern":
        counts = re.findall(r"(?<!\d)(\d+),?\}", value)
        return math.prod(max(int(count), 1) for count in counts) > MOST_SPELLED_OUT
    return key in COUNTS and value > MOST_SPELLED_OUT


def to_gbnf(schema: dict[str, Any]) -> str:
    converter = _Converter(prop_order={}, allow_fetch=False, dotall=False, raw_pattern=False)
    converter.visit(converter.resolve_refs(copy.deepcopy(schema), "schema"), "")
    converter._rules["char"] = CHARACTER
    return converter.format_grammar()


class Grammar:
    def __init__(self, weights: Weights, schema: dict[str, Any]) -> None:
        try:
            rules = to_gbnf(schema)
        except (AssertionError, AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
            raise BadSchema("The JSON schema is not valid, or uses a feature that llama.cpp lacks.") from error
        self._sampler = llama_cpp.llama_sampler_init_grammar(weights.vocabulary, rules.encode(), b"root")
        if not self._sampler:
            raise BadSchema("The JSON schema is too large or too complex for llama.cpp.")
        weakref.finalize(self, llama_cpp.llama_sampler_free, self._sampler).atexit = False
        self._weights = weights

    def allowed(self, tokens: Tokens) -> Tokens:
        """Those of the tokens that may come next, in the same order. The cost grows with their number."""
        candidates = np.zeros(len(tokens), CANDIDATE)
        candidates["id"] = tokens
        data = candidates.ctypes.data_as(llama_cpp.llama_token_data_p)
        array = llama_cpp.llama_token_data_array(data=data, size=len(tokens), selected=-1, sorted=False)
        llama_cpp.llama_sampler_apply(self._sampler, ctypes.byref(array))
        return tokens[candidates["logit"] == 0]

    def accept(self, token: int) -> None:
        """The token must be an allowed one: llama.cpp ends the process otherwise."""
        llama_cpp.llama_sampler_accept(self._sampler, token)
