"""A restored state must be as good as reading the prompt, on Qwen's architecture and on the starter."""

import numpy as np
import pytest

from inference.engines import Turn
from inference.local.context import Context
from tests.inference.calls import answer, ask, in_thread, until

SYSTEM = Turn("system", "You help a family with its plans, and you answer briefly and kindly. " * 3)
HISTORY = [SYSTEM, Turn("user", "My locker code is K-4719. " * 4), Turn("assistant", "I have noted that.")]
PROMPT = [*HISTORY, Turn("user", "What is my code?")]
OTHER = [Turn("system", "You are a pirate. " * 10), Turn("user", "Ahoy")]


@pytest.fixture
def run(spy):
    """Returns the logits of a short reply, and the number of tokens that were restored."""

    def run(chat, turns=PROMPT, tenant="ana"):
        chat.scheduler.wait_until_idle()
        spy.logits.clear()
        request = ask(turns, 3, tenant=tenant)
        answer(chat, request)
        return np.array(spy.logits), request.usage.cached_tokens

    return run


def test_restored_logits_equal_fresh_ones_after_another_members_turn(either, run):
    fresh, none = run(either)
    other, _ = run(either, OTHER, "ben")
    restored, cached = run(either)
    assert (none, cached) == (0, len(either.prompts.prefix(HISTORY)))
    assert np.array_equal(restored, fresh) and not np.allclose(other[0], fresh[0], atol=0.1)


def test_restored_logits_equal_fresh_ones_after_an_abort(either, run, spy):
    fresh, _ = run(either)
    spy.hold()
    request = ask([*HISTORY, Turn("user", "Never mind. " * 20)], tenant="ana")
    reply = in_thread(answer, either, request)
    spy.wait_until_held()
    request.stop.set()
    assert reply.result(30) == ""
    spy.batches.clear()
    spy.release()
    either.scheduler.wait_until_idle()
    assert spy.batches == []
    restored, cached = run(either)
    assert cached and np.array_equal(restored, fresh)


def test_after_a_drop_the_prompt_is_read_afresh_and_saved_again(either, run):
    fresh, _ = run(either)
    either.drop_states()
    assert either.states.size_bytes == 0
    (reread, none), (restored, cached) = run(either), run(either)
    assert none == 0 < cached
    assert np.array_equal(reread, fresh) and np.array_equal(restored, fresh)


def test_a_prepared_state_matches_one_plain_reading_of_the_prompt(either, run):
    plain, _ = run(either, tenant="")
    run(either, HISTORY[:2])
    either.prepare(HISTORY, "ana")
    prepared, cached = run(either)
    assert cached == len(either.prompts.prefix(HISTORY))
    # The batches are cut elsewhere, so llama.cpp rounds differently.
    assert np.corrcoef(prepared[0], plain[0])[0, 1] > 0.999
    assert list(prepared.argmax(axis=1)) == list(plain.argmax(axis=1))


def test_a_new_conversation_starts_from_the_system_turn(qwen, run):
    run(qwen)
    assert run(qwen, [SYSTEM, Turn("user", "Hello")])[1] == len(qwen.prompts.prefix([SYSTEM]))


def test_an_edited_history_is_not_served_from_the_old_state(qwen, run):
    run(qwen)
    edited = [SYSTEM, Turn("user", "My locker code is B-1111. " * 4), *PROMPT[2:]]
    logits, cached = run(qwen, edited)
    assert cached == len(qwen.prompts.prefix([SYSTEM])) and np.array_equal(logits, run(qwen, edited, "ben")[0])


def test_a_state_survives_the_growth_of_the_context(qwen, run):
    fresh, _ = run(qwen)
    run(qwen, [Turn("user", "x" * 2500)], "")
    restored, cached = run(qwen)
    assert cached and np.array_equal(restored, fresh)


def test_tenants_share_nothing(qwen, run):
    run(qwen)
    assert run(qwen, tenant="ben")[1] == 0


def test_nothing_is_kept_without_a_tenant(qwen, run):
    run(qwen, tenant="")
    assert qwen.states.size_bytes == 0


def test_the_cache_keeps_to_its_bytes_and_loses_the_least_recent(qwen, run):
    run(qwen, OTHER, "ana")
    qwen.states.limit_bytes = 2 * qwen.states.size_bytes
    cached = [bool(run(qwen, OTHER, tenant)[1]) for tenant in ("ben", "ana", "cy", "ana", "ben")]
    assert cached == [False, True, False, True, False] and qwen.states.size_bytes <= qwen.states.limit_bytes


def test_a_long_conversation_does_not_push_out_another_members_state(qwen, run):
    run(qwen, OTHER, "ben")
    run(qwen)
    qwen.states.limit_bytes = 2 * qwen.states.size_bytes
    for length in range(1, 12):
        run(qwen, [*HISTORY, *[Turn("user", "Yes?"), Turn("assistant", "No.")] * length, Turn("user", "So?")])
    assert run(qwen, OTHER, "ben")[1]


@pytest.mark.parametrize("background", [False, True])
def test_work_in_flight_saves_nothing_after_a_drop(qwen, spy, background):
    spy.hold()
    reply = in_thread(answer, qwen, ask(PROMPT, tenant="ana", background=background))
    spy.wait_until_held()
    qwen.prepare(OTHER[:1], "ben")
    qwen.drop_states()
    spy.release()
    assert reply.result(30)
    qwen.scheduler.wait_until_idle()
    assert qwen.states.size_bytes == 0


def test_a_drop_during_the_copy_discards_that_state(qwen, run, monkeypatch):
    save = Context.save
    monkeypatch.setattr(Context, "save", lambda context: (save(context), qwen.drop_states())[0])
    run(qwen)
    assert qwen.states.size_bytes == 0


def test_the_live_context_is_empty_after_a_reply(qwen, run):
    context = qwen._runner._context
    empty = context.save()[:]
    run(qwen)
    qwen.scheduler.wait_until_idle()
    assert context.save()[:] == empty


def test_a_retry_still_has_its_state_after_the_next_was_prepared(qwen, run):
    run(qwen)
    qwen.prepare([*PROMPT, Turn("assistant", "K-4719.")], "ana")
    assert run(qwen)[1] == len(qwen.prompts.prefix(HISTORY))


def test_an_idle_model_frees_its_context_but_keeps_its_states(qwen, run, monkeypatch):
    monkeypatch.setattr("inference.local.scheduler.IDLE_SECONDS", 0.01)
    fresh, _ = run(qwen)
    until(lambda: qwen._runner._context is None)
    restored, cached = run(qwen)
    assert cached and np.array_equal(restored, fresh)
