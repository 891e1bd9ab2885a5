"""What the first release formed is read again, by a model that words everything differently."""

from jobs.models import Job
from memories.forming import upkeep
from tests.forming.people import form, ledger
from tests.forming.talk import StagedModel, proposal

PROPOSED = [
    proposal("swimming on Tuesdays at 5pm", "lessons", "Tuesdays 5pm", "Mia swims on Tuesdays at 5pm.", "Mia"),
    proposal("moved to thursdays 4.30", "lessons", "thursdays 4.30", "Mia swims on Thursdays at 4.30.", "Mia"),
    proposal("Priya keeps bees", "pastime", "bees", "Priya has bees.", "Priya"),
    proposal("colour is teal", "best colour", "teal", "Ada likes teal best.", "Ada"),
    proposal("Dr Okonkwo", "dentist", "Dr Okonkwo", "Ada sees Dr Okonkwo.", "Ada"),
]


def judge(prompt):
    blocks = prompt.split("New fact ")[1:]
    olds = [next((n for n, line in enumerate(block.split("\n")) if n and "Tuesdays" in line), 0) for block in blocks]
    changes = [old * ("Thursdays" in block.split("\n")[0]) for old, block in zip(olds, blocks, strict=True)]
    return {"verdicts": [{"relation": "conflict" if old else "new", "known": old} for old in changes]}


def test_a_missed_change_is_applied_and_nothing_is_deleted_or_brought_back(household, model):
    staged = StagedModel(distil={"facts": PROPOSED}, consolidate=judge)
    model.answer = lambda request: "".join(staged.stream(request))
    ada, before = household.ada, ledger(household.ada)
    upkeep.resume.handle(Job())
    assert "being read again" in ada.pages.get("/status/").content.decode()
    form()
    after = ledger(ada)
    changed = {text: status for text, status in after.items() if before.get(text) != status}
    assert before.keys() <= after.keys()
    assert {text: status for text, status in changed.items() if before.get(text) != "quarantined"} == {
        "Mia has swimming on Tuesdays at 5pm.": "superseded",
        "Mia swims on Thursdays at 4.30.": "active",
    }
    assert "being read again" not in ada.pages.get("/status/").content.decode()
