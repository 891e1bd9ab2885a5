"""The chat engine that runs llama.cpp in this process."""

import codecs
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from queue import Empty

from inference import machine, tools
from inference.catalogue import Sampling
from inference.cores import Cores
from inference.engines import BadSchema, ModelError, PromptTooLong, Request, Turn
from inference.local.grammar import Grammar
from inference.local.prompts import Prompts
from inference.local.runner import Runner
from inference.local.sampler import Sampler
from inference.local.scheduler import Scheduler
from inference.local.states import StateCache
from inference.local.tasks import Rank, Task
from inference.local.weights import Weights
from inference.settings import ModelSettings
from inference.thinking import OPEN, without_thinking
from inference.words import _

DEFAULT_CONTEXT_TOKENS = 16384
STOP_POLL_SECONDS = 0.05


class LocalChat:
    is_local = True

    def __init__(
        self,
        name: str,
        weights: Weights,
        sampling: Sampling,
        cores: Cores,
        settings: ModelSettings,
        *,
        is_starter: bool = False,
        reading_speed: float | None = None,
    ) -> None:
        self.name = name
        self.is_starter = is_starter
        # Prompt tokens a second, as estimated for this machine.
        self.reading_speed = reading_speed
        self.context_tokens = min(settings.context_tokens or DEFAULT_CONTEXT_TOKENS, weights.trained_tokens)
        self.prompts = Prompts(weights)
        self.states = StateCache(settings.state_cache_mb * 2**20 or _default_cache_bytes(weights))
        self._runner = Runner(weights, cores, self.states)
        self.scheduler = Scheduler(self._runner)
        self._weights = weights
        self._sampling = sampling
        # When Qwen replaces the starter, the starter's thread and weights go with its last reply.
        weakref.finalize(self, self.scheduler.close, wait=False).atexit = False

    def count_tokens(self, text: str) -> int:
        return self.prompts.count(text)

    def stream(self, request: Request) -> Iterator[str]:
        task = self._task(request)
        self.scheduler.submit(task)
        opened = OPEN if _thinks(request) and self.prompts.opens_thinking() else _opening(request)
        try:
            yield from tools.without_calls(without_thinking(chain([opened], _receive(task, request))), request)
        finally:
            self.scheduler.cancel(task)

    def prepare(self, turns: Sequence[Turn], tenant: str) -> None:
        if not tenant or not turns:
            return
        try:
            tokens = self.prompts.prefix(turns)
            if len(tokens) < self.context_tokens:
                system_length = self._shared_length(tokens, _system(turns))
                self.scheduler.submit(Task(Rank.PREPARATION, tokens, tenant, "", system_length, len(tokens)))
        except ModelError:
            # It was only a hint. The request itself will report the fault.
            pass

    def drop_states(self) -> None:
        self.scheduler.drop_states()

    def close(self) -> None:
        self.scheduler.close()

    def _task(self, request: Request) -> Task:
        if request.max_tokens < 1:
            raise ModelError(_("A reply must be allowed at least one token."))
        opening = _opening(request) if request.must_call else self.prompts.defuse(request.opening)
        tokens = self.prompts.tokens(request.turns, request.tools, thinks=_thinks(request), opening=opening)
        if len(tokens) >= self.context_tokens:
            raise PromptTooLong(
                _(
                    "This is too long for the model: %(tokens)s tokens, where %(most)s fit.",
                    tokens=f"{len(tokens):,}",
                    most=f"{self.context_tokens:,}",
                )
            )
        usage = request.usage
        usage.prompt_tokens, usage.cached_tokens, usage.reply_tokens, usage.cut_off = len(tokens), 0, 0, False
        task = Task(
            Rank.BACKGROUND if request.background else Rank.REPLY,
            tokens,
            request.tenant,
            request.member,
            sampler=self._sampler(request),
            max_tokens=min(request.max_tokens, self.context_tokens - len(tokens)),
            usage=usage,
            stop=request.stop,
        )
        if request.tenant:
            newest = max((at for at, turn in enumerate(request.turns) if turn.role == "user"), default=0)
            task.system_length = self._shared_length(tokens, _system(request.turns), request.tools)
            task.stable_length = self._shared_length(tokens, request.turns[:newest], request.tools)
        return task

    def _shared_length(self, tokens: list[int], turns: Sequence[Turn], offered: tools.Tools = ()) -> int:
        """How many of the tokens a later prompt will share, if it starts with these turns."""
        prefix = self.prompts.prefix(turns, offered) if turns else []
        return len(prefix) if tokens[: len(prefix)] == prefix else 0

    def _sampler(self, request: Request) -> Sampler:
        sampling = self._sampling
        if request.temperature is not None:
            sampling = replace(sampling, temperature=max(request.temperature, 0))
        grammar = self._grammar(request)
        if grammar or request.tools or not sampling.temperature:
            # JSON must repeat its quotes and keys, and greedy means the likeliest token.
            sampling = replace(sampling, presence_penalty=0, repeat_penalty=1)
        return Sampler(replace(sampling, **request.checked_sampling()), grammar)

    def _grammar(self, request: Request) -> Grammar | None:
        if request.must_call:
            try:
                return Grammar(self._weights, tools.call_schema(request.tools))
            except BadSchema:
                return Grammar(self._weights, tools.call_schema([{"name": tool["name"]} for tool in request.tools]))
        # A model that is held to a schema could never call a tool.
        return None if request.schema is None or request.tools else Grammar(self._weights, request.schema)


def _thinks(request: Request) -> bool:
    """A grammar holds from the first token, and leaves no room for thought."""
    return bool(request.effort) and request.schema is None and not request.must_call


def _opening(request: Request) -> str:
    return f"{tools.OPEN}\n" if request.must_call else request.opening


def _receive(task: Task, request: Request) -> Iterator[str]:
    """Runs in the caller's thread, so that a slow reader or callback never holds the model up."""
    # A token can end in the middle of a character.
    decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
    while not request.stop.is_set():
        try:
            event = task.events.get(timeout=STOP_POLL_SECONDS)
        except Empty:
            continue
        if event is None:
            return
        if isinstance(event, ModelError):
            raise event
        if isinstance(event, bytes):
            yield decoder.decode(event).replace("\0", "")
        elif request.on_wait:
            request.on_wait(event)


def _system(turns: Sequence[Turn]) -> list[Turn]:
    return [turn for turn in turns if turn.role == "system"]


def _default_cache_bytes(weights: Weights) -> int:
    """A larger model has larger states, so they may take as much memory as its weights, within reason."""
    return min(max(weights.size_bytes, 128 * 2**20), machine.memory_bytes() // 8)
