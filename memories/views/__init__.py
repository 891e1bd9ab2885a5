from memories.views.forgetting import confirmation

__all__ = ["confirmation"]
