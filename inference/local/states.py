"""Saved model states, so that a prompt's stable prefix is read once. They are held in memory only.

Qwen3.5 is part recurrent: its state cannot be wound back, so a state is of use only to a prompt that starts with all
of its tokens. A state is found only by the tenant that saved it, so that not even timing tells of another's prompt.
"""

import mmap
from dataclasses import dataclass


@dataclass(eq=False)
class State:
    tenant: str
    tokens: list[int]
    data: mmap.mmap
    # The state after the system turn alone also serves the tenant's other conversations.
    is_shared: bool = False

    def starts(self, tenant: str, tokens: list[int]) -> bool:
        return tenant == self.tenant and tokens[: len(self.tokens)] == self.tokens


class StateCache:
    """Not safe for threads by itself: the scheduler's lock guards it."""

    def __init__(self, limit_bytes: int) -> None:
        self.limit_bytes = limit_bytes
        # The first is the next to go.
        self._states: list[State] = []

    @property
    def size_bytes(self) -> int:
        return sum(len(state.data) for state in self._states)

    def longest(self, tenant: str, tokens: list[int]) -> State | None:
        found = [state for state in self._states if state.starts(tenant, tokens)]
        if not found:
            return None
        best = max(found, key=lambda state: len(state.tokens))
        self._states.remove(best)
        self._states.append(best)
        return best

    def add(self, new: State) -> None:
        if len(new.data) > self.limit_bytes:
            return
        earlier = [state for state in self._states if not state.is_shared and state.starts(new.tenant, new.tokens)]
        others = [state for state in self._states if state not in earlier]
        # Of the conversation's earlier states, the latest still serves a retry. It is the first to go.
        self._states = [*sorted(earlier, key=lambda state: len(state.tokens))[-1:], *others, new]
        while self.size_bytes > self.limit_bytes:
            del self._states[0]

    def clear(self) -> None:
        self._states.clear()
