"""The REST API. Every error is {"detail": ...}."""

from django.core.exceptions import ObjectDoesNotExist, RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI, Swagger
from ninja.errors import ValidationError

from accounts.api import TokenAuth
from accounts.errors import Refused
from accounts.tokens import NotAdmitted
from inference.engines import ModelError

APPS = ["accounts", "jobs", "chat", "personas", "memories", "agenda", "imports", "privacy"]
MOST_FAULTS = 20

api = NinjaAPI(
    title="natmem",
    version="1",
    description="Send `Authorization: Bearer TOKEN`. Without `project_id`, your personal project is meant.",
    auth=TokenAuth(),
    # Swagger's default validator is a remote service.
    docs=Swagger(settings={"validatorUrl": None}),
    urls_namespace="api",
)
for app in APPS:
    api.add_router("", f"{app}.api.router")


@csrf_exempt
def unknown(request: HttpRequest, rest: str) -> HttpResponse:
    """A path that no call has, or an id that is none."""
    return JsonResponse({"detail": "Not Found"}, status=404)


def _answer(error_type: type[Exception], status: int, detail: str = "") -> None:
    def handle(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
        return api.create_response(request, {"detail": detail or str(error)}, status=status)

    api.add_exception_handler(error_type, handle)


@api.exception_handler(NotAdmitted)
def _not_admitted(request: HttpRequest, refusal: NotAdmitted) -> HttpResponse:
    return JsonResponse({"detail": str(refusal)}, status=refusal.status, headers=refusal.headers)


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    return api.create_response(request, {"detail": error.errors[:MOST_FAULTS]}, status=422)


_answer(Refused, 422)
_answer(ModelError, 503)
_answer(Http404, 404, "Not Found")
_answer(ObjectDoesNotExist, 404, "Not Found")
_answer(RequestDataTooBig, 413, "The request is over the limit of 32 MB.")
