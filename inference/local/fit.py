"""Which Qwen suits this machine."""

from inference import catalogue, machine
from inference.files import ModelFiles

# Each size, and the memory that a machine needs to run it beside PostgreSQL and a browser.
NEEDS = ((catalogue.QWEN_4B, 7e9), (catalogue.QWEN_2B, 3.5e9), (catalogue.QWEN_08B, 0))


def choose_qwen(files: ModelFiles) -> catalogue.ChatModel:
    if present := next((model for model, _ in NEEDS if files.path(model).exists()), None):
        return present
    return next(model for model, needed in NEEDS if machine.memory_bytes() >= needed)
