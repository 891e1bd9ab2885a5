"""Safetensors to GGUF, without torch, for the two catalogue models that are published only that way."""
