"""Whether the chat model may replace a fact by itself. It earns that on a short probe, when it is first used."""

import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Literal

from inference.engines import ChatEngine, ModelUnavailable, PromptTooLong
from jobs.kinds import job
from jobs.models import Job, Lane
from memories.forming.asking import BadOutput, Model
from memories.forming.stages.consolidate import Question, judge
from memories.index.engines import models
from memories.models import Trial

# Model-written and model-labelled. Each is a new fact, some known ones, and the number of the one it replaces, or 0.
PROBE = Path(__file__).with_name("probe.json")
MOST_MISSED, MOST_RETIRED = 2, 1


@dataclass(frozen=True)
class Standing:
    # "fixed" by the variable, "tried" on the probe, "untried" so far, or "unable" to earn trust: the starter, or rules.
    basis: Literal["fixed", "tried", "untried", "unable"]
    is_trusted: bool = False
    trial: Trial | None = None


def standing(engine: ChatEngine | None = None) -> Standing:
    """Of the chat model in use, unless one is given. It calls no model."""
    if engine is None and models().plan().forming == "rules":
        return Standing("unable")
    try:
        engine = engine or models().chat()
    except ModelUnavailable:
        return Standing("untried")
    if engine.is_starter:
        return Standing("unable")
    if (fixed := models().settings.trust_chat_model) is not None:
        return Standing("fixed", fixed)
    trial = Trial.objects.filter(model=_name(engine)).first()
    return Standing("tried", trial.passed, trial) if trial else Standing("untried")


def earned_by(engine: ChatEngine) -> bool:
    now = standing(engine)
    return _try(engine).passed if now.basis == "untried" else now.is_trusted


@job("forming.probe", Lane.DISTILLING, every=timedelta(minutes=1))
def try_new_model(job: Job) -> None:
    with suppress(ModelUnavailable):
        if standing().basis == "untried":
            earned_by(models().chat())


def _try(engine: ChatEngine) -> Trial:
    """It stops as soon as the model has failed."""
    trial, cases = Trial(model=_name(engine)), json.loads(PROBE.read_text(encoding="utf-8"))
    with suppress(BadOutput, PromptTooLong):
        for (*_, replaced), verdict in zip(cases, judge(Model(engine), [Question(*c[:3]) for c in cases]), strict=True):
            retired = verdict.known if verdict.relation == "conflict" else 0
            trial.cases += 1
            trial.changes += replaced > 0
            trial.changes_found += 0 < replaced == retired
            trial.wrongly_retired += retired not in (0, replaced)
            if trial.changes - trial.changes_found > MOST_MISSED or trial.wrongly_retired > MOST_RETIRED:
                break
        else:
            trial.passed = True
    trial.save()
    return trial


def _name(engine: ChatEngine) -> str:
    return " ".join([engine.name, *models().servers()])
