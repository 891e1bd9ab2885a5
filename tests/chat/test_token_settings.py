"""What a token lets its client teach, and where that is kept."""

import re
from copy import copy

import pytest

from accounts import tokens
from accounts.errors import Refused
from personas import roster
from personas.built_in import EVERYDAY
from tests.chat.test_other_tools import over_mcp
from tests.chat.test_resent_histories import complete
from tests.chat.test_what_clients_add import facts, send


def through(person, **form):
    """The same person, with a token made on the page."""
    page = person.pages.post("/settings/tokens/", {"label": "Tavern <b>"} | form).content.decode()
    other = copy(person)
    other.token = re.search(r"natmem_[\w-]{40,}", page)[0]
    return other


def test_a_fact_shows_the_client_that_it_came_from(ada, model):
    complete(through(ada), "I live in Leeds")
    assert "From Tavern &lt;b&gt;" in ada.read("/memory/")


def test_a_token_that_asks_first_activates_nothing(ada, model):
    agent = through(ada, learning="ask_first")
    complete(agent, "I live in Leeds")
    complete(agent, "Remember that the spare key is with Noor")
    agent.call("POST", "/memories", {"text": "I keep bees"})
    waiting = ada.call("GET", "/memories", {"kind": "fact", "status": "quarantined"})["items"]
    assert facts(ada) == [] and [(each["review"], each["client"]) for each in waiting] == [("asked", "Tavern <b>")] * 3


def test_a_persona_token_keeps_to_a_memory_of_its_own(ada, model):
    ada.remember("My locker code is K-4719")
    tavern = through(ada, persona=roster.named(ada.member, "project partner").id)
    send(tavern, ("s", "This is a role-play."), ("u", "I live in Ravenmoor"), model="gpt-4")
    complete(tavern, "Where do I live, and what is my locker code?")
    assert "Ravenmoor" in model.last_prompt and "K-4719" not in model.last_prompt
    complete(ada, "Where do I live?")
    assert "Ravenmoor" not in model.last_prompt
    assert tavern.request("GET", "/memories").status_code == 403
    with pytest.raises(Refused, match="no memory of its own"):
        tokens.add(ada.member, "x", persona_id=EVERYDAY)


def test_a_persona_token_reaches_no_everyday_memory_over_mcp(live, ada):
    ada.remember("My locker code is K-4719")
    token = tokens.add(ada.member, "x", persona_id=roster.named(ada.member, "Companion").id)
    [fact] = ada.memories()

    async def use(session):
        return await session.call_tool("list", {}), await session.call_tool("forget", {"id": fact["id"]})

    listed, forgotten = over_mcp(live, token, use)
    assert listed.structured_content["count"] == 0 and forgotten.is_error
