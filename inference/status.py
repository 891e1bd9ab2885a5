"""What the page and the terminal say about the models."""

from dataclasses import dataclass

from inference.words import _


@dataclass(frozen=True)
class Progress:
    label: str
    done_bytes: int
    total_bytes: int

    @property
    def percent(self) -> int:
        return 100 * self.done_bytes // max(self.total_bytes, 1)

    def __str__(self) -> str:
        return _(
            "%(label)s: %(percent)s of %(size)s MB",
            label=self.label,
            percent=f"{self.percent}%",
            size=f"{self.total_bytes / 1e6:,.0f}",
        )


@dataclass(frozen=True)
class Problem:
    cause: str
    remedy: str

    def __str__(self) -> str:
        return _("%(cause)s %(remedy)s", cause=self.cause, remedy=self.remedy)


@dataclass(frozen=True)
class ModelStatus:
    # Whether natmem can chat and recall now.
    ready: bool
    chat_name: str
    on_starter: bool
    progress: list[Progress]
    problems: list[Problem]


@dataclass(frozen=True)
class Listing:
    """A catalogue model, as an admin sees it."""

    name: str
    is_chat: bool
    download_bytes: int
    is_present: bool
    is_in_use: bool
    # An estimate for this machine, where there is one.
    first_token_seconds: float | None


class LoadFailed(Exception):
    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.problem = Problem(cause, remedy)
