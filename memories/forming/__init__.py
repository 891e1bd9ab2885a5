"""Turning talk into facts, episodes and summaries. The model proposes, and code decides."""
