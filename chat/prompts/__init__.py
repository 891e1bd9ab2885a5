"""The words that chat puts before the model."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


def render(name: str, /, **values: object) -> str:
    return _templates.get_template(f"{name}.txt").render(values).strip()


def without_rules(system: str) -> str:
    """What a system turn holds of the member's own, and not of its template."""
    fixed = set((Path(__file__).parent / "system.txt").read_text(encoding="utf-8").splitlines())
    return "\n".join(line for line in system.splitlines() if line not in fixed)
