from memories.views.checklists import lists_for
from memories.views.documents import contents, upload_limit
from memories.views.forgetting import ask_to_forget, confirmation, forget_confirmed, is_confirmed, unticked
from memories.views.forms import chosen

__all__ = [
    "ask_to_forget",
    "chosen",
    "confirmation",
    "contents",
    "forget_confirmed",
    "is_confirmed",
    "lists_for",
    "unticked",
    "upload_limit",
]
