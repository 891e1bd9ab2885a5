"""HTTP to a model server, with every failure turned into a message for a member.

A server's own error text can quote the prompt, so it is read to find the cause but never passed on.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import httpx

from inference.engines import ModelBusy, ModelError, ModelUnavailable, PromptTooLong
from inference.words import _

CONNECT_SECONDS = 5
# How llama-server, vLLM and Ollama each say that a text does not fit.
TOO_LONG = re.compile(
    r"context[ _](size|length|window)|too large to process|maximum model length|max_model_len|too long", re.IGNORECASE
)
# llama-server answers 500 when it was started without what images or tools need.
LACKING = re.compile(r"not supported|does not support|requires --jinja|failed to (load|process) image", re.IGNORECASE)
_NO_REUSE = httpx.Limits(max_connections=None, max_keepalive_connections=0)
# Reading the certificates is slow, and a server that is down is tried anew every two seconds.
_trust = cache(httpx.create_ssl_context)


class Refused(ModelError):
    """The server did not accept the request as it was written."""


class Server:
    def __init__(self, url: str, api_key: str, timeout: float) -> None:
        self.title = _("The model server at %(host)s", host=urlsplit(url).netloc.rpartition("@")[2])
        self._client = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {api_key}"} if api_key else {},
            timeout=httpx.Timeout(timeout, connect=CONNECT_SECONDS),
            # A transport of our own ignores HTTP_PROXY: a proxy meant for downloads must not get the members' words.
            # Each call has its own connection, which it can close to stop the server's work.
            transport=httpx.HTTPTransport(_trust(), limits=_NO_REUSE),
        )

    def models(self) -> list[dict[str, Any]]:
        """What the server lists. It is also the check that it is up, so a server that has no list passes."""
        with self._translating_errors():
            response = self._client.get("models", timeout=CONNECT_SECONDS)
            if response.status_code in (404, 405, 501):
                return []
            self._check(response)
            return [model for model in response.json()["data"] or [] if model["id"]]

    def loaded_in_ollama(self) -> list[dict[str, Any]] | None:
        """None if this is not Ollama."""
        address = str(self._client.base_url).rstrip("/").removesuffix("/v1")
        try:
            response = self._client.get(f"{address}/api/ps", timeout=CONNECT_SECONDS)
            return [dict(each) for each in response.json()["models"] or []]
        except (httpx.HTTPError, ValueError, LookupError, TypeError):
            return None

    @contextmanager
    def post(self, path: str, body: dict[str, Any], trace: Callable | None = None) -> Iterator[httpx.Response]:
        with (
            self._translating_errors(),
            self._client.stream("POST", path, json=body, extensions={"trace": trace}) as response,
        ):
            self._check(response)
            yield response

    def failure(self, status: int, text: str) -> ModelError:
        if status in (401, 403):
            return ModelUnavailable(
                _("%(server)s refused natmem's API key (%(status)s).", server=self.title, status=status)
            )
        if status == 429:
            return ModelBusy(_("%(server)s is busy. Try again in a minute.", server=self.title))
        if status == 413 or TOO_LONG.search(text):
            return PromptTooLong(_("This is too long for the model server's context window."))
        if status == 404:
            return ModelUnavailable(_("%(server)s does not know this model or address (404).", server=self.title))
        if status in (502, 503, 504):
            return ModelUnavailable(
                _(
                    "%(server)s is not ready (%(status)s). It may still be loading its model.",
                    server=self.title,
                    status=status,
                )
            )
        if status in (400, 422) or LACKING.search(text):
            return Refused(
                _(
                    "%(server)s refused the request (%(status)s). Its own log says why.",
                    server=self.title,
                    status=status,
                )
            )
        return ModelError(_("%(server)s failed (%(status)s). Its own log says why.", server=self.title, status=status))

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise ModelUnavailable(
                _("%(server)s cannot be reached (%(reason)s).", server=self.title, reason=error)
            ) from None
        except httpx.TimeoutException:
            raise ModelUnavailable(_("%(server)s took too long to answer.", server=self.title)) from None
        except httpx.HTTPError:
            raise self.cut_off() from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self.not_openai() from None

    def not_openai(self) -> ModelError:
        return ModelError(
            _("%(server)s did not answer in OpenAI's format. Check that its address ends in /v1.", server=self.title)
        )

    def cut_off(self) -> ModelError:
        return ModelUnavailable(_("%(server)s broke off before its answer was complete.", server=self.title))

    def _check(self, response: httpx.Response) -> None:
        if not response.is_success:
            raise self.failure(response.status_code, response.read().decode(errors="replace"))
