"""/v1/chat/completions, /v1/embeddings and /v1/models, in OpenAI's format."""

import json
import re
import time
import uuid
from collections.abc import AsyncIterator, Callable, Iterator
from functools import wraps
from itertools import chain, islice
from typing import Any

from asgiref.sync import sync_to_async
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, JsonResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils import translation
from django.utils.text import slugify
from django.views.decorators.csrf import csrf_exempt

from accounts import projects, spaces, tokens
from accounts.errors import Refused
from accounts.models import Token
from chat.completions import calls, embeddings
from chat.completions.calls import CallError
from chat.completions.completion import Completion
from inference.engines import BadSchema, ModelError, PromptTooLong
from personas import roster
from personas.built_in import EVERYDAY
from personas.models import Persona

View = Callable[..., HttpResponseBase]


def endpoint(method: str) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @csrf_exempt
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: str) -> HttpResponseBase:
            try:
                token = tokens.admit(request)
                if request.method != method:
                    raise CallError(f"Use {method}.", status=405)
                with translation.override("en"):
                    return view(request, token, **arguments)
            except tokens.NotAdmitted as refusal:
                code = "invalid_api_key" if refusal.status == 401 else "rate_limit_exceeded"
                body = CallError(str(refusal), code=code).body
                return JsonResponse(body, status=refusal.status, headers=refusal.headers)
            except (CallError, Refused, ModelError, RequestDataTooBig) as failure:
                error = _as_call_error(failure)
                return JsonResponse(error.body, status=error.status)

        return guarded

    return decorate


def _as_call_error(error: Exception) -> CallError:
    match error:
        case CallError():
            return error
        case PromptTooLong():
            return CallError(str(error), param="messages", code="context_length_exceeded")
        case BadSchema():
            return CallError(str(error), param="response_format")
        case ModelError():
            return CallError(str(error), status=503, code="model_unavailable")
        case RequestDataTooBig():
            return CallError("The request is over the limit of 32 MB.", status=413)
    return CallError(str(error), param="messages")


@endpoint("GET")
def list_models(request: HttpRequest, token: Token) -> JsonResponse:
    return JsonResponse({"object": "list", "data": [_model(name) for name in _personas(token)]})


@endpoint("GET")
def show_model(request: HttpRequest, token: Token, name: str) -> JsonResponse:
    _persona(token, name)
    return JsonResponse(_model(name))


@csrf_exempt
def unknown(request: HttpRequest, rest: str) -> JsonResponse:
    error = CallError(
        f"natmem does not support /v1/{rest}. It has /v1/chat/completions, /v1/embeddings and /v1/models."
    )
    return JsonResponse(error.body, status=404)


@endpoint("POST")
def embed(request: HttpRequest, token: Token) -> JsonResponse:
    return JsonResponse(embeddings.answer(request.body))


@endpoint("POST")
def complete(request: HttpRequest, token: Token) -> HttpResponseBase:
    call = calls.read(request.body)
    member, persona = token.member, _persona(token, call.model)
    space = spaces.own_space(member, projects.get(member), persona.id if persona.own_memory else token.persona_id)
    completion = Completion(member, persona, space, call, call.store and not token.read_only, _chat_id(request))
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": call.model}
    pieces = completion.pieces()
    if not call.stream:
        message: dict[str, object] = {"role": "assistant", "content": "".join(pieces)}
        if completion.calls:
            message |= {"content": message["content"] or None, "tool_calls": _calls(completion)}
        choices = [{"index": 0, "message": message, "finish_reason": _finish(completion)}]
        return JsonResponse(head | {"object": "chat.completion", "choices": choices, "usage": _usage(completion)})
    # Taken before the headers go, so that a failure to start has its own status.
    first = list(islice(pieces, 1))
    chunks = _chunks(head | {"object": "chat.completion.chunk"}, chain(first, pieces), completion)
    return StreamingHttpResponse(_events(chunks, completion), content_type="text/event-stream")


def _chat_id(request: HttpRequest) -> str:
    """A client that has no id yet sends "new", "null" or its template's placeholder, which would join all its chats."""
    sent = request.headers.get("X-Conversation-Id") or request.headers.get("X-OpenWebUI-Chat-Id", "")
    return sent if re.fullmatch(r"(?=.*\d)[\w:.-]{8,200}", sent) else ""


def _personas(token: Token) -> dict[str, Persona]:
    named: dict[str, Persona] = {}
    for persona in sorted(roster.of(token.member), key=lambda each: (not each.is_built_in, each.created_at)):
        name = "natmem" if persona.id == EVERYDAY else f"natmem-{slugify(persona.name, allow_unicode=True)}"
        named[f"{name}-{persona.id.hex[:6]}" if name in named else name] = persona
    return {name: each for name, each in named.items() if token.persona_id in (None, each.id)}


def _persona(token: Token, model: str) -> Persona:
    named = _personas(token)
    if token.persona_id:
        if not named:
            raise CallError("This token's persona is gone. Create another token.", status=404, code="model_not_found")
        return next(iter(named.values()))
    by_own_name = (each for each in named.values() if model.casefold() in (each.name.casefold(), str(each.id)))
    if persona := named.get(model) or next(by_own_name, None):
        return persona
    message = f"There is no such model. Each is a persona, and yours are: {', '.join(named)}."
    raise CallError(message, status=404, param="model", code="model_not_found")


def _model(name: str) -> dict[str, object]:
    return {"id": name, "object": "model", "created": 0, "owned_by": "natmem"}


def _finish(completion: Completion) -> str:
    return "tool_calls" if completion.calls else "length" if completion.usage.cut_off else "stop"


def _calls(completion: Completion) -> list[dict[str, object]]:
    return [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
        for call in completion.calls
    ]


def _usage(completion: Completion) -> dict[str, int]:
    read, written = completion.usage.prompt_tokens, completion.usage.reply_tokens
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _chunks(head: dict[str, Any], pieces: Iterator[str], completion: Completion) -> Iterator[dict[str, Any]]:
    def chunk(delta: dict[str, object], finish: str | None = None) -> dict[str, Any]:
        return head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    yield chunk({"role": "assistant", "content": ""})
    try:
        yield from (chunk({"content": piece}) for piece in pieces)
    except ModelError as error:
        yield _as_call_error(error).body
        return
    yield from (chunk({"tool_calls": [call | {"index": at}]}) for at, call in enumerate(_calls(completion)))
    yield chunk({}, _finish(completion))
    if completion.call.stream_options.include_usage:
        yield head | {"choices": [], "usage": _usage(completion)}


async def _events(chunks: Iterator[dict[str, Any]], completion: Completion) -> AsyncIterator[str]:
    try:
        while chunk := await sync_to_async(lambda: next(chunks, None))():
            yield f"data: {json.dumps(chunk)}\n\n"
        yield "data: [DONE]\n\n"
    finally:
        # Frees the model when the client has gone.
        completion.stop.set()
