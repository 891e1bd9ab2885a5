"""What a member reads when the model fails."""

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from inference.engines import ModelBusy, ModelError, ModelUnavailable, PromptTooLong


def worded(error: ModelError) -> str:
    """The engines speak only English. In another language, the sort of failure is said first."""
    match error:
        case ModelBusy():
            sort = _("Too many requests are waiting for the model. Try again in a minute.")
        case ModelUnavailable():
            sort = _("The model is not available just now. Try again in a moment.")
        case PromptTooLong():
            sort = _("This is too long for the model.")
        case _:
            return str(error)
    return str(error) if get_language().startswith("en") else f"{sort} ({error})"
