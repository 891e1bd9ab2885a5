"""Named lists, changed by saying so and by tapping."""

import pytest

from accounts import projects
from memories.language import lists
from tests.forming.people import records
from tests.support.people import tables_holding


def on(person, name="the shopping list"):
    return {item["text"].split(": ")[-1].split("：")[-1] for item in person.recall(f"What's on {name}?")["items"]}


def item(person, value, **filters):
    return records(person, value=value, **filters)[-1]


def share(person, value):
    everyone = projects.everyone(person.member.workspace_id)
    assert person.htmx(f"/memory/lists/{item(person, value).id}/share/", audience=everyone.id).status_code == 200


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("can u put milk, eggs and 2 tins of beans on the shopping list pls", "add shopping milk|eggs|2 tins of beans"),
        ("we're out of bin bags, add them to the list", "add  bin bags"),
        ("Packing list:\n- socks\n- a hat", "add Packing socks|hat"),
        ("got the milk, add bread to the grocery list", "tick  milk; add grocery bread"),
        ("take eggs off the list. whats for dinner?", "tick  eggs"),
        ("把牛奶和鸡蛋加到购物清单", "add 购物 牛奶|鸡蛋"),
        ("酱油没了，加到购物清单里", "add 购物 酱油"),
        ("把牛奶划掉", "tick  牛奶"),
        ("清空购物清单", "clear 购物 "),
        *[(text, "") for text in ("haven't got the milk", "got the milk?", "牛奶没买了", "别把牛奶加到购物清单")],
        *[(text, "") for text in ("add 5 to a list in python", "Error list: E12, E14", "帮我列个清单：牙刷")],
    ],
)
def test_commands_are_read_as_people_type_them(text, wanted):
    read = [f"{each.verb} {each.name} {'|'.join(text[a:b] for a, b in each.items)}" for each in lists.commands(text)]
    assert "; ".join(read) == wanted


def test_a_list_gives_only_what_is_open(ada, model):
    assert ada.say("add milk, oat milk and nappies to the shopping list")["text"].startswith("On the shopping list:")
    ada.say("把鸡蛋加到购物清单")
    ada.say("add nappies to the grocery list")
    ada.say("add call the vet to my to do list")
    talk = ada.say("got the milk")["conversation"]
    ada.say("把鸡蛋划掉")
    assert on(ada) == {"oat milk", "nappies"}
    assert len(records(ada)) == 5
    assert "Ticked off:" in ada.read(f"/chat/{talk}/")
    ada.htmx(f"/memory/lists/{item(ada, 'milk').id}/tick/")
    assert "milk" in on(ada)


def test_the_model_is_told_what_was_done_and_that_a_list_is_empty(ada, model):
    ada.say("add leeks to the shopping list. How do I cook them?")
    assert "On the shopping list: leeks" in model.last_prompt
    ada.say("clear the shopping list")
    ada.say("What's on the shopping list?")
    assert "Nothing is left on the shopping list" in model.last_prompt


def test_a_shared_list_is_one_list_and_its_talk_stays_private(ada, ben, model):
    ada.say("add milk to the shopping list")
    assert on(ben) == set()
    share(ada, "milk")
    ben.say("add bread to the shopping list, my hangover needs toast")
    assert "Shared with Everyone." in model.last_prompt
    assert on(ada) == on(ben) == {"milk", "bread"}
    assert "hangover" not in ada.recalled("hangover toast")
    ben.say("got the milk")
    ada.htmx(f"/memory/lists/{item(ada, 'bread').id}/tick/", done="on")
    assert records(ada, status="active") == records(ben, status="active") == []


def test_my_list_is_not_the_one_that_a_teammate_shared(ada, ben, model):
    ada.say("add mow the lawn to the to-do list")
    share(ada, "mow the lawn")
    ben.say("add buy the ring to my to-do list")
    assert on(ada, "the to-do list") == {"mow the lawn"}


def test_a_list_is_made_ticked_and_forgotten_on_its_page(ada):
    ada.htmx("/memory/lists/", name="Camping", text="tent pegs, <b>quinoa</b>")
    address = f"/memory/lists/{item(ada, 'tent pegs').id}"
    assert "torch" in ada.htmx(f"{address}/add/", text="torch, tent pegs").text
    assert ada.read("/").count("&lt;b&gt;quinoa") == ada.read("/").count("tent pegs") == 1
    ada.htmx(f"{address}/tick/", done="on")
    ada.htmx(f"{address}/forget/")
    assert tables_holding("pegs") == tables_holding("quinoa") == set()
