"""Word's XML, under either of its two namespaces."""

from typing import Any

from lxml import etree


def name(element: Any) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Any, key: str = "val") -> str | None:
    return None if element is None else element.get(f"{{{etree.QName(element).namespace}}}{key}")


def child(element: Any, path: str) -> Any:
    return None if element is None else element.find("/".join(f"{{*}}{step}" for step in path.split("/")))


def value(element: Any, path: str) -> str | None:
    return attribute(child(element, path))


def is_on(element: Any, path: str) -> bool:
    found = child(element, path)
    return found is not None and attribute(found) not in ("0", "false", "off")
