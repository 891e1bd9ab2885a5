"""The figures of each way of remembering, side by side."""

from collections.abc import Mapping, Sequence
from statistics import mean, median

from operations.evaluation import changes
from operations.evaluation.sitting import MODES, Result

TITLES = {"none": "no memory", "history": "full history", "direct": "direct", "full": "full pipeline"}
# A share is kept as its two counts, so that a reader can see how little a small one means.
Figure = tuple[int, int] | int | float


def figures(way: str, result: Result) -> dict[str, Figure]:
    marks = result.marks
    answerable = [mark for mark in marks if mark.kind not in ("unknown", "general")]
    found: dict[str, Figure] = {"right answers": _share([mark.right for mark in answerable])}
    for kind in dict.fromkeys(mark.kind for mark in answerable):
        found[f"right answers: {kind}"] = _share([mark.right for mark in answerable if mark.kind == kind])
    found["general knowledge"] = _share([mark.right for mark in marks if mark.kind == "general"])
    found["refusals on unknowns"] = _share([mark.refused for mark in marks if mark.kind == "unknown"])
    found["false refusals"] = _share([mark.refused and not mark.right for mark in answerable])
    if marks:
        found["prompt tokens, mean"] = round(mean(mark.prompt_tokens for mark in marks))
        found["seconds to answer, median"] = round(median(mark.seconds for mark in marks), 2)
    if way in MODES:
        for figure in changes.FIGURES if result.checks else ():
            found[figure] = _share([check.counted for check in result.checks if check.figure == figure])
        found["junk facts"] = len(result.junk), len(result.facts)
        for blame in ("writing", "recall", "answer"):
            found[f"misses blamed on: {blame}"] = sum(mark.blame == blame for mark in marks)
        counts = result.forming
        found["proposals awaiting review"] = counts["facts.quarantined"]
        found["proposals dropped"] = sum(n for name, n in counts.items() if name.startswith("facts.dropped"))
        found["forming: failed conversations"] = counts["conversations.failed"]
        found["forming: calls"] = sum(n for name, n in counts.items() if name.endswith(".calls"))
        found["forming: tokens"] = sum(n for name, n in counts.items() if name.endswith("_tokens"))
        found["forming: seconds"] = counts["seconds"]
    return found


def table(results: Mapping[str, Result]) -> str:
    columns = {way: figures(way, result) for way, result in results.items()}
    names = dict.fromkeys(name for column in columns.values() for name in column)
    rows = [["", *(TITLES[way] for way in columns)]]
    rows += [[name, *(_cell(column.get(name)) for column in columns.values())] for name in names]
    width = max(len(row[0]) for row in rows)
    return "\n".join(row[0].ljust(width) + "".join(cell.rjust(16) for cell in row[1:]) for row in rows)


def _share(outcomes: Sequence[bool | None]) -> tuple[int, int]:
    return outcomes.count(True), len(outcomes) - outcomes.count(None)


def _cell(figure: Figure | None) -> str:
    if isinstance(figure, tuple):
        return f"{figure[0] / figure[1]:.0%} ({figure[0]}/{figure[1]})" if figure[1] else "-"
    return "-" if figure is None else f"{figure:,}"
