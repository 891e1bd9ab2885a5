"""The tables that hold content."""

from django.apps import apps
from django.db.models import Model

from accounts.models import InSpace
from accounts.policies import HangsOn


def content_models() -> list[type[Model]]:
    return [model for model in apps.get_models() if issubclass(model, InSpace)]


def hangs_on(model: type[Model]) -> list[str]:
    return [rule.field for rule in model._meta.constraints if isinstance(rule, HangsOn)]
