"""Finds natmem's regular expressions, and times each on long runs. It ends non-zero if one is worse than linear.

A pattern meets runs of what people paste (dots, blank lines, digits), and runs that are made from its own repeats.
"""

import ast
import builtins
import importlib
import re
import re._parser as parser
import signal
import sys
import time
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

ROOT = Path(__file__).parents[1]
PACKAGES = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["root_packages"]
RUNS = [*".?!\n 1aA-*_#>`(\"'，。？一好\t", "\r\n", " \n", "1.", "1,", "1 ", "a ", "A ", "a.", "a-", ". ", "Ab "]
SAMPLES = "a1 A\n.好-x,_/"
SHORT, LONG = 1_000, 8_000
# Eight times the text takes 8 times as long if the pattern is linear, and 64 if it is quadratic.
WORST_GROWTH = 24
NOTICEABLE_SECONDS = 0.00005
LONGEST_SECONDS = 1
TIMER_SLACK_SECONDS = 0.05
METHODS = {"compile", "search", "match", "fullmatch", "finditer", "findall", "sub", "subn", "split"}


def patterns(paths: Iterable[Path]) -> Iterator[tuple[str, re.Pattern, str]]:
    """Each with its place, and the costliest method that it is used with."""
    for path in paths:
        tree = ast.parse(path.read_text())
        calls = [node for node in ast.walk(tree) if _method(node) in METHODS]
        names = [n.targets[0].id for n in tree.body if isinstance(n, ast.Assign) and isinstance(n.targets[0], ast.Name)]
        if not (calls or names) or path.stem == "__main__" or "migrations" in path.parts:
            continue
        place = path.relative_to(ROOT)
        module = importlib.import_module(".".join(place.with_suffix("").parts).removesuffix(".__init__"))
        for name in names:
            value = getattr(module, name, None)
            for found in _within(value):
                yield f"{place}:{name}", found, _costliest(tree, name if found is value else None)
        named = {node for each in tree.body if isinstance(each, ast.Assign) for node in ast.walk(each)}
        for call in calls:
            if call not in named and (found := _evaluated(call, module)):
                yield f"{place}:{call.lineno}", found, _method(call)


def _method(node: ast.AST) -> str:
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Name(id="re"), attr=name)):
            return name
    return ""


def _evaluated(call: Any, module: ModuleType) -> re.Pattern | None:
    """Where a pattern is put together from a function's own variables, a word stands in for each."""
    flags = [each.value for each in call.keywords if each.arg == "flags"]
    flags += call.args[1:] if _method(call) == "compile" else []
    names = defaultdict(lambda: "word", vars(builtins) | vars(module))
    with suppress(TypeError, AttributeError, re.error):
        source, *flags = (eval(ast.unparse(each), dict(names), names) for each in [call.args[0], *flags])
        return re.compile(source, *flags)
    return None


def _costliest(tree: ast.Module, name: str | None) -> str:
    """What its module only ever matches at one place is not searched for here. One of a list goes by any variable."""
    used = {
        node.attr
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.attr in METHODS - {"split"}
        if node.value.id == name or (name is None and node.value.id.islower() and node.value.id != "re")
    }
    return min(used) if used and used <= {"match", "fullmatch"} else "search"


def _within(value: object, depth: int = 4) -> Iterator[re.Pattern]:
    if isinstance(value, re.Pattern):
        yield value
    elif depth and isinstance(value, dict | list | tuple | set | frozenset):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _within(each, depth - 1)
    elif depth and type(value).__module__.split(".")[0] in PACKAGES:
        yield from _within(getattr(value, "__dict__", None), depth - 1)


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
    """A few characters of a class."""
    one = re._compiler.compile(parser.SubPattern(parser.State(), [(kind, value)]), re.UNICODE)
    items = [each for name, each in value if name.name in ("LITERAL", "RANGE")] if kind.name == "IN" else []
    listed = [chr(each[0] if isinstance(each, tuple) else each) for each in items]
    return "".join(dict.fromkeys(filter(one.match, [*listed[:2], *SAMPLES])))[:5]


def seconds(pattern: re.Pattern, method: str, text: str, most: float) -> float:
    """With an ending that spoils most matches at the last moment. It gives up after `most`."""
    apply = getattr(pattern, method if "match" in method else "findall")
    started = time.thread_time()
    with suppress(TimeoutError):
        signal.setitimer(signal.ITIMER_PROF, most + TIMER_SLACK_SECONDS)
        for whole in (f"{text}x§", f"{text}\n§ ."):
            apply(whole.encode() if isinstance(pattern.pattern, bytes) else whole)
        signal.setitimer(signal.ITIMER_PROF, 0)
        return time.thread_time() - started
    return float("inf")


def slow_run(pattern: re.Pattern, method: str) -> tuple[str, str] | None:
    runs = {("", unit) for unit in RUNS}
    _walk(parser.parse(pattern.pattern, pattern.flags), "", runs)
    for lead, unit in sorted(run for run in runs if run[1]):
        tiny, short, long = (lead + unit * (length // len(unit)) for length in (SHORT // 4, SHORT, LONG))
        first = seconds(pattern, method, short, LONGEST_SECONDS)
        # Long runs are dear, so only those are tried that already look bad.
        if first > NOTICEABLE_SECONDS and first >= 7 * seconds(pattern, method, tiny, LONGEST_SECONDS):
            most = WORST_GROWTH * first
            if first > LONGEST_SECONDS or all(seconds(pattern, method, long, most) > most for _ in range(2)):
                return lead, unit
    return None


def _time_is_up(*_: object) -> None:
    raise TimeoutError


def main() -> None:
    """Arguments narrow it to some files or folders."""
    signal.signal(signal.SIGPROF, _time_is_up)
    named = [ROOT / each for each in sys.argv[1:] or PACKAGES]
    paths = [path for each in named for path in (sorted(each.rglob("*.py")) if each.is_dir() else [each])]
    found = {(pattern, method): place for place, pattern, method in patterns(paths)}
    slow = 0
    for (pattern, method), place in found.items():
        if run := slow_run(pattern, method):
            slow += 1
            print(f"{place}: {method} of {run[0]!r} and a run of {run[1]!r}: {pattern.pattern[:70]!r}", flush=True)
    print(f"{len(found)} patterns, of which {slow} are worse than linear.")
    sys.exit(bool(slow))


if __name__ == "__main__":
    main()
