from memories.mcp.endpoint import answer

__all__ = ["answer"]
