"""The words that chat puts before the model."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


def render(name: str, /, **values: object) -> str:
    return _templates.get_template(f"{name}.txt").render(values).strip()
