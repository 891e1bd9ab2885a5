"""Engines that call an OpenAI-compatible server, such as llama-server, vLLM or Ollama."""
