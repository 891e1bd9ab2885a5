"""What a package needs of one above it, and so cannot import. The site provides each, or natmem does not start."""

from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

from django.core.exceptions import ImproperlyConfigured

Given = ParamSpec("Given")
Result = TypeVar("Result")


class Need(Generic[Given, Result]):
    """Decorates a function that has only a signature and a docstring."""

    def __init__(self, wanted: Callable[Given, Result]) -> None:
        self.name = f"{wanted.__module__}.{wanted.__name__}"
        self.provider: Callable[Given, Result] | None = None
        _needs.append(self)

    def __call__(self, *args: Given.args, **kwargs: Given.kwargs) -> Result:
        if self.provider is None:
            raise ImproperlyConfigured(f"Nothing provides {self.name}.")
        return self.provider(*args, **kwargs)


_needs: list[Need[..., Any]] = []


def require_all() -> None:
    if unmet := [need.name for need in _needs if need.provider is None]:
        raise ImproperlyConfigured(f"Nothing provides {', '.join(unmet)}.")
