import json
import random

import pytest

from inference.engines import ModelBusy, ModelUnavailable, Turn
from inference.local import scheduler, waiting
from inference.local.runner import Runner
from tests.inference.calls import answer, ask, enqueue, in_thread, until

LONG = "Summarise this. " * 40


@pytest.fixture
def begin(qwen, spy):
    """Starts a request, and returns when the model is held at that position in it."""

    def begin(request, position=0):
        spy.hold(position)
        future = in_thread(answer, qwen, request)
        spy.wait_until_held()
        return future

    return begin


@pytest.fixture
def served(monkeypatch):
    """The member of each task that got the model, in order."""
    members, running = [], Runner.running
    monkeypatch.setattr(Runner, "running", lambda self, task: members.append(task.member) or running(self, task))
    return members


def test_a_reply_interrupts_a_prefill_which_then_resumes(qwen, spy, begin):
    undisturbed = answer(qwen, ask(LONG, background=True))
    spy.batches.clear()
    job, request = begin(ask(LONG, background=True), 256), ask("Hi", 1)
    enqueue(qwen, request)
    spy.release()
    assert job.result(30) == undisturbed
    assert spy.batches[:4] == [(0, 128), (128, 128), (0, request.usage.prompt_tokens), (256, 128)]


def test_interrupted_writing_goes_on_where_it_stopped(qwen, spy, begin, served):
    options = {"background": True, "member": "job", "schema": {"type": "string", "minLength": 30, "maxLength": 30}}
    first = ask("Write.", 300, **options)
    undisturbed = answer(qwen, first)
    job = begin(ask("Write.", 300, **options), first.usage.prompt_tokens + 10)
    enqueue(qwen, ask("Hi", member="ana"))
    spy.release()
    assert json.loads(job.result(30)) == json.loads(undisturbed)
    assert served[1:] == ["job", "ana", "job"]


def test_starved_work_gets_a_spell_between_replies(qwen, spy, begin, served, monkeypatch):
    calls = [begin(ask("Hi", member="ana")), enqueue(qwen, ask(LONG, background=True, member="job"))]
    calls.append(enqueue(qwen, ask("Hi", member="ben")))
    monkeypatch.setattr(scheduler, "SPELL_SECONDS", 30)
    qwen.scheduler._background_moved -= scheduler.STARVED_SECONDS
    spy.release()
    assert all(call.result(30) for call in calls) and served == ["ana", "job", "ben"]


def test_a_spell_ends_and_replies_go_on(qwen, spy, begin, served, monkeypatch):
    calls = [begin(ask("Hi", member="ana")), enqueue(qwen, ask(LONG, background=True, member="job"))]
    calls.append(enqueue(qwen, ask("Hi", member="ben")))
    monkeypatch.setattr(scheduler, "SPELL_SECONDS", 0)
    qwen.scheduler._background_moved -= scheduler.STARVED_SECONDS
    spy.release()
    assert all(call.result(30) for call in calls) and served == ["ana", "job", "ben", "job"]


def test_members_take_fair_turns(qwen, spy, begin, served):
    calls = [begin(ask("Hi", member="ana"))]
    calls += [enqueue(qwen, ask("Hi", member=member)) for member in ("ana", "ana", "ben", "ben", "cy")]
    spy.release()
    assert all(call.result(30) for call in calls) and served == ["ana", "ben", "cy", "ana", "ben", "ana"]


def test_a_member_hears_how_many_are_ahead(qwen, spy, begin):
    heard = []
    begin(ask("Hi", member="ana"))
    enqueue(qwen, ask("Hi", member="ben"))
    last = enqueue(qwen, ask("Hi", member="cy", on_wait=heard.append))
    spy.release()
    assert last.result(30) and heard == [2, 1, 0]


def test_a_full_line_refuses_clearly(qwen, spy, begin, monkeypatch):
    monkeypatch.setitem(waiting.MOST_WAITING, waiting.Rank.REPLY, 2)
    calls = [begin(ask("Hi")), enqueue(qwen, ask("Hi")), enqueue(qwen, ask("Hi"))]
    with pytest.raises(ModelBusy, match="2 requests are already waiting"):
        answer(qwen, ask("Hi"))
    spy.release()
    assert all(call.result(30) for call in calls)


def test_one_member_cannot_fill_the_line(qwen, spy, begin):
    begin(ask("Hi"))
    for _ in range(waiting.MOST_REPLIES_A_MEMBER):
        enqueue(qwen, ask("Hi", member="ana"))
    with pytest.raises(ModelBusy, match="You already have"):
        answer(qwen, ask("Hi", member="ana"))
    other = enqueue(qwen, ask("Hi", member="ben"))
    spy.release()
    assert other.result(30)


def test_a_request_stopped_while_it_waits_never_reaches_the_model(qwen, spy, begin, served):
    begin(ask("Hi", member="ana"))
    request = ask("Hi", member="ben")
    call = enqueue(qwen, request)
    request.stop.set()
    assert call.result(30) == ""
    spy.release()
    qwen.scheduler.wait_until_idle()
    assert served == ["ana"]


def test_closing_the_stream_frees_the_model(qwen):
    request = ask("Hi", 16000)
    stream = qwen.stream(request)
    next(stream)
    stream.close()
    qwen.scheduler.wait_until_idle()
    assert not request.usage.cut_off


def test_a_reply_lets_its_own_preparation_finish(qwen, spy):
    history = [Turn("user", LONG), Turn("assistant", "Done.")]
    spy.hold()
    qwen.prepare(history, "ana")
    spy.wait_until_held()
    request = ask([*history, Turn("user", "Thanks")], tenant="ana")
    reply = enqueue(qwen, request)
    spy.release()
    assert reply.result(30) and request.usage.cached_tokens == len(qwen.prompts.prefix(history))


def test_shutting_down_tells_everyone_who_waits(qwen, spy, begin):
    calls = [begin(ask("Hi")), enqueue(qwen, ask("Hi"))]
    closing = in_thread(qwen.close)
    until(lambda: all(call.done() for call in calls))
    spy.release()
    closing.result(30)
    assert all(isinstance(call.exception(), ModelUnavailable) for call in calls)


def test_many_threads_each_get_their_own_reply(qwen):
    """The schema makes each reply say its own number, whatever interrupts it."""
    dice = random.Random(8)

    def member(number, background, drops):
        turns = [Turn("system", f"{number % 3}{LONG}"), Turn("user", "Go")]
        options = {"schema": {"const": f"reply {number}"}, "tenant": str(number % 3), "background": background}
        reply = answer(qwen, ask(turns, 99, member=str(number % 9), **options))
        qwen.prepare([*turns, Turn("assistant", reply)], options["tenant"])
        if drops:
            qwen.drop_states()
        return json.loads(reply)

    calls = [in_thread(member, number, dice.random() < 0.4, dice.random() < 0.2) for number in range(30)]
    assert [call.result(60) for call in calls] == [f"reply {number}" for number in range(30)]
