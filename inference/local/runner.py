"""Runs one task on the model: restore a state, read the rest of the prompt, write the reply.

The context is wiped after every task, so the saved states are the only trace that a prompt leaves.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from inference.cores import Cores, Work
from inference.local.context import AbortFlag, Context
from inference.local.states import State, StateCache
from inference.local.tasks import Rank, Task
from inference.local.weights import Weights

BATCH_TOKENS = 512
# An interruption loses the batch in hand, so work that can be interrupted reads smaller ones.
SMALL_BATCH_TOKENS = 128
# A state costs tens of megabytes however few its tokens.
LEAST_TOKENS_TO_SAVE = 32
# A context takes all its memory at once, so it starts small and grows in these steps when a task needs more.
CONTEXT_STEP = 1024


class Runner:
    def __init__(self, weights: Weights, cores: Cores, states: StateCache) -> None:
        self.states = states
        self.abort = AbortFlag()
        # Guards the states, and each task's tenant and checkpoint. The scheduler shares it.
        self.lock = threading.RLock()
        self._weights = weights
        self._cores = cores
        self._context: Context | None = None
        self._context_for(1)

    @contextmanager
    def running(self, task: Task) -> Iterator[Iterator[None]]:
        """Gives the task's steps. It may be put aside after any of them, and a step may raise Interrupted."""
        work: Work = "reply" if task.rank == Rank.REPLY else "background"
        context = self._context_for(len(task.tokens) + task.max_tokens - task.usage.reply_tokens)
        try:
            with self._cores.working(work):
                yield self._steps(task, context, work)
        finally:
            context.clear()

    def rest(self) -> None:
        """Give the context's memory back. The next task makes a new one."""
        self._context = None

    def _steps(self, task: Task, context: Context, work: Work) -> Iterator[None]:
        position = self._restore(task, context)
        while position < len(task.tokens):
            end = self._batch_end(task, position)
            context.read(task.tokens[position:end], position, self._cores.threads(work))
            position = end
            self._save(task, context, position)
            # A state holds no logits, so a task must not be put aside between its last batch and its next token.
            if position < len(task.tokens):
                yield
        while task.sampler and self._write(task, task.sampler.pick(context.logits())):
            yield
            context.read(task.tokens[-1:], len(task.tokens) - 1, self._cores.threads(work))

    def _write(self, task: Task, token: int) -> bool:
        """Returns whether the reply goes on."""
        if self._weights.ends_reply(token):
            return False
        task.tokens.append(token)
        task.usage.reply_tokens += 1
        task.usage.cut_off = task.usage.reply_tokens >= task.max_tokens
        task.events.put(self._weights.piece(token))
        return not task.usage.cut_off

    def _restore(self, task: Task, context: Context) -> int:
        with self.lock:
            state = task.checkpoint
            saved = self.states.longest(task.tenant, task.tokens[:-1] if task.sampler else task.tokens)
        if saved and not (state and len(state.tokens) > len(saved.tokens)):
            state = saved
        if not state:
            return 0
        if not context.restore(state.data):
            context.clear()
            return 0
        if state is saved:
            task.usage.cached_tokens = len(state.tokens)
        return len(state.tokens)

    def _boundaries(self, task: Task) -> list[int]:
        lengths = (task.system_length, task.stable_length)
        return [length for length in lengths if task.tenant and length >= LEAST_TOKENS_TO_SAVE]

    def _batch_end(self, task: Task, position: int) -> int:
        size = BATCH_TOKENS if task.rank == Rank.REPLY else SMALL_BATCH_TOKENS
        return min(position + size, len(task.tokens), *(end for end in self._boundaries(task) if end > position))

    def _save(self, task: Task, context: Context, position: int) -> None:
        is_boundary = position in self._boundaries(task)
        if not is_boundary and task.rank == Rank.REPLY:
            return
        tenant = task.tenant
        state = State(tenant, task.tokens[:position], context.save(), is_shared=position == task.system_length)
        with self.lock:
            # A deletion takes the task's tenant away, and may have come while the state was being copied.
            if task.tenant != tenant:
                return
            if is_boundary and tenant:
                self.states.add(state)
            if task.rank != Rank.REPLY:
                task.checkpoint = state

    def _context_for(self, tokens: int) -> Context:
        if not self._context or self._context.capacity < tokens:
            # The old one goes first, so that the two never have to fit in memory together.
            self._context = None
            self._context = Context(
                self._weights,
                self.abort,
                n_ctx=-(-tokens // CONTEXT_STEP) * CONTEXT_STEP,
                n_batch=BATCH_TOKENS,
                n_ubatch=BATCH_TOKENS,
                n_outputs_max=1,
            )
        return self._context
