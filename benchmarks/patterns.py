"""Finds natmem's regular expressions, and times each on long runs. It ends non-zero if one is worse than linear.

A pattern meets runs of what people paste (dots, blank lines, digits), and runs that are made from its own repeats.
"""

import ast
import importlib
import re
import re._parser as parser
import signal
import sys
import time
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

ROOT = Path(__file__).parents[1]
PACKAGES = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["root_packages"]
RUNS = [*".?!\n 1aA-*_#>`(\"'，。？一好\t", "\r\n", " \n", "1.", "1,", "1 ", "a ", "A ", "a.", "a-", ". ", "Ab "]
SAMPLES = "a1 A\n.好-x,_/"
SHORT, LONG = 2_000, 16_000
# Eight times the text takes 8 times as long if the pattern is linear, and 64 if it is quadratic.
WORST_GROWTH = 24
NOTICEABLE_SECONDS = 0.001
LONGEST_SECONDS = 0.3
METHODS = {"compile", "search", "match", "fullmatch", "finditer", "findall", "sub", "subn", "split"}


def patterns() -> Iterator[tuple[str, re.Pattern, str]]:
    """Each with its place, and the costliest method that it is used with."""
    paths = [path for package in PACKAGES for path in sorted((ROOT / package).rglob("*.py"))]
    trees = {path: ast.parse(path.read_text()) for path in paths if path.stem != "__main__"}
    for path, tree in trees.items():
        calls = [node for node in ast.walk(tree) if _method(node) in METHODS]
        if not calls:
            continue
        module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"))
        seen = set()
        for call in calls:
            if found := _evaluated(call, module):
                seen.add(found)
                method = _usual(call, tree) if _method(call) == "compile" else _method(call)
                yield f"{path.relative_to(ROOT)}:{call.lineno}", found, method
        for found in set(_within(list(vars(module).values()))) - seen:
            yield str(path.relative_to(ROOT)), found, "search"


def _method(node: ast.AST) -> str:
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Name(id="re"), attr=name)):
            return name
    return ""


def _evaluated(call: Any, module: ModuleType) -> re.Pattern | None:
    """Where a pattern is put together from a function's own variables, a word stands in for each."""
    flags = [each.value for each in call.keywords if each.arg == "flags"]
    flags += call.args[1:] if _method(call) == "compile" else []
    names = defaultdict(lambda: "word", vars(__import__("builtins")) | vars(module))
    with suppress(TypeError, AttributeError, re.error):
        source, *flags = (eval(ast.unparse(each), dict(names), names) for each in [call.args[0], *flags])
        return re.compile(source, *flags)
    return None


def _usual(call: ast.AST, tree: ast.Module) -> str:
    """A module's own pattern that is only ever matched at one place is not searched for here either."""
    name = next((ast.unparse(n.targets[0]) for n in tree.body if isinstance(n, ast.Assign) and n.value is call), "")
    uses = [n for n in ast.walk(tree) if isinstance(n, ast.Name) and n.id == name and isinstance(n.ctx, ast.Load)]
    methods = [n.attr for n in ast.walk(tree) if isinstance(n, ast.Attribute) and n.value in uses]
    is_anchored = uses and len(methods) == len(uses) and set(methods) <= {"match", "fullmatch"}
    return min(methods) if is_anchored else "search"


def _within(value: object, depth: int = 4) -> Iterator[re.Pattern]:
    if isinstance(value, re.Pattern):
        yield value
    elif depth and isinstance(value, dict | list | tuple | set | frozenset):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _within(each, depth - 1)


def _walk(nodes: Any, before: str, found: set[tuple[str, str]]) -> str:
    """Gives a text that the nodes match. Adds to `found` what leads up to each unbounded repeat, and its unit."""
    text = ""
    for kind, value in nodes:
        lead = before + text
        match kind.name:
            case "LITERAL":
                text += chr(value)
            case "IN" | "ANY" | "NOT_LITERAL":
                text += _members(kind, value)[:1]
            case "SUBPATTERN" | "ATOMIC_GROUP":
                text += _walk(value[3] if kind.name == "SUBPATTERN" else value, lead, found)
            case "BRANCH":
                text += [_walk(each, lead, found) for each in value[1]][0]  # noqa: RUF015
            case "ASSERT" | "ASSERT_NOT":
                inner = _walk(value[1], lead, found)
                text += inner if kind.name == "ASSERT" and value[0] < 0 and not lead else ""
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                least, most, body = value
                unit = _walk(body, lead, found)
                if most > SHORT:
                    is_class = len(body) == 1 and body[0][0].name in ("IN", "ANY", "NOT_LITERAL")
                    units = _members(*body[0]) if is_class else [unit]
                    found |= {(lead, each) for each in units} | {("", lead + unit), ("", f"{lead}{unit} ")}
                text += unit * least
    return text


def _members(kind: Any, value: Any) -> str:
    one = re._compiler.compile(parser.SubPattern(parser.State(), [(kind, value)]), re.UNICODE)  # type: ignore
    listed = [chr(each[0] if name.name == "RANGE" else each) for name, each in value if name.name in ("LITERAL", "RANGE")] if kind.name == "IN" else []
    return "".join(dict.fromkeys(filter(one.match, [*listed[:2], *SAMPLES])))[:5]


def seconds(pattern: re.Pattern, method: str, lead: str, unit: str, length: int) -> float:
    text: Any = f"{lead}{unit * (length // len(unit))}"
    worst = 0.0
    for ending in ("x§", "\n§ ."):
        whole = (text + ending).encode() if isinstance(pattern.pattern, bytes) else text + ending
        started = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, LONGEST_SECONDS)
        try:
            getattr(pattern, method if "match" in method else "findall")(whole)
            signal.setitimer(signal.ITIMER_PROF, 0)
        except TimeoutError:
            return float("inf")
        worst = max(worst, time.process_time() - started)
    return worst


def slow_run(pattern: re.Pattern, method: str) -> tuple[str, str] | None:
    runs = {(lead, unit) for unit in RUNS for lead in ("", "Loading")}
    _walk(parser.parse(pattern.pattern, pattern.flags), "", runs)
    for lead, unit in sorted(run for run in runs if run[1]):
        if (short := seconds(pattern, method, lead, unit, SHORT)) > NOTICEABLE_SECONDS:
            longs = (seconds(pattern, method, lead, unit, LONG) for _ in range(2))
            if all(long >= WORST_GROWTH * short for long in longs):
                return lead, unit
    return None


def _time_is_up(*_: object) -> None:
    raise TimeoutError


def main() -> None:
    """Arguments narrow it to the paths that start with one of them."""
    signal.signal(signal.SIGPROF, _time_is_up)
    found: dict[re.Pattern, tuple[str, str]] = {}
    for place, pattern, method in patterns():
        if place.startswith(tuple(sys.argv[1:]) or "") and (pattern not in found or ":" not in found[pattern][0]):
            found[pattern] = place, method
    slow = 0
    for pattern, (place, method) in found.items():
        if run := slow_run(pattern, method):
            slow += 1
            print(f"{place}: {method} of {run[0]!r} and a run of {run[1]!r}: {pattern.pattern[:70]!r}", flush=True)
    print(f"{len(found)} patterns, of which {slow} are worse than linear.")
    sys.exit(bool(slow))


if __name__ == "__main__":
    main()
