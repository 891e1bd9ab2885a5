"""The default embedder and reranker, which share an architecture and a vocabulary."""
