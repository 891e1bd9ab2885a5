# /// script
# dependencies = ["matplotlib"]
# ///
"""Draws docs/performance.png from the table in docs/performance.md: `.venv/bin/uv run benchmarks/plot.py`."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

PAGE = Path(__file__).parent.parent / "docs" / "performance.md"
ROW = re.compile(r"^\| (.+?) \| (.+?) \| ([≤≥]) ([\d.]+) \| \*\*([\d.]+)\*\*", re.MULTILINE)
MET, MISSED = "#2b6f6a", "#b4532a"


def main() -> None:
    rows = ROW.findall(PAGE.read_text(encoding="utf-8"))
    figure, axes = plt.subplots(figsize=(10, 1 + 0.34 * len(rows)), layout="constrained")
    for place, (_, _, side, target, measured) in enumerate(rows):
        margin = (float(target) / float(measured)) ** (1 if side == "≤" else -1)
        axes.barh(place, margin, color=MET if margin >= 1 else MISSED)
        axes.text(max(margin, 1) + 0.03, place, f"{measured} (target {side} {target})", va="center", fontsize=9)
    axes.set_yticks(range(len(rows)), [f"{what} / {against}".replace("`", "") for what, against, *_ in rows], size=9)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xlabel("Times better than the target. A bar that reaches the line meets it")
    axes.margins(x=0.4, y=0.02)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(PAGE.with_suffix(".png"), dpi=100)


if __name__ == "__main__":
    main()
