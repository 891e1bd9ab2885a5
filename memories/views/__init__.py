from memories.views.documents import contents, upload_limit
from memories.views.forgetting import confirmation

__all__ = ["confirmation", "contents", "upload_limit"]
