"""Anthropic's Messages API."""

import asyncio
import functools
import importlib
import re
import threading
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from agents.providers.questions import Question
from agents.providers.spec import ProviderSpec
from agents.providers.wire import Body, Completion, Wire, encode, token_count
from studio.lib.endpoints import Secrets
from studio.lib.http import Http, Response
from studio.lib.model_apis import ANTHROPIC_ENDINGS, ANTHROPIC_URL, Ending, text_of

if TYPE_CHECKING:
    from agents.providers.anthropic_sdk import SdkClient

_SCHEMA_COMPLAINT = re.compile(r"output_config|output.format|structured output", re.IGNORECASE)


class AnthropicProvider(ProviderSpec):
    key: ClassVar[str] = "anthropic"
    label: ClassVar[str] = "Anthropic"
    summary = "Claude, through Anthropic’s API or a gateway that speaks it."
    hosted_url: ClassVar[str] = ANTHROPIC_URL

    kind: Literal["anthropic"]

    def wire(self, secrets: Secrets, http: Http) -> Wire:
        return _AnthropicWire(self, secrets, http)


@functools.cache
def _importing_sdk() -> Future[type["SdkClient"]]:
    """The import takes seconds, so it gets a thread."""
    imported: Future[type[SdkClient]] = Future()
    # A running future cannot be cancelled, so one cancelled run does not spoil it for the others.
    imported.set_running_or_notify_cancel()

    def work() -> None:
        try:
            imported.set_result(importlib.import_module("agents.providers.anthropic_sdk").SdkClient)
        except Exception as error:
            imported.set_exception(error)

    threading.Thread(target=work, name="import-anthropic", daemon=True).start()
    return imported


class _AnthropicWire(Wire):
    def __init__(self, spec: AnthropicProvider, secrets: Secrets, http: Http) -> None:
        self._spec = spec
        self._secrets = secrets
        self._http = http
        self._without_schemas: set[str] = set()

    @functools.cached_property
    def _client(self) -> "SdkClient":
        return _importing_sdk().result()(self._spec.address, self._secrets, self._http, self._spec.timeout)

    def warm_up(self) -> None:
        _importing_sdk()

    async def ready(self) -> None:
        if not _importing_sdk().done():
            await asyncio.wrap_future(_importing_sdk())

    async def close(self) -> None:
        if client := vars(self).pop("_client", None):
            await client.close()

    def body(self, question: Question, model: str) -> Body:
        body: Body = {
            "model": model,
            "max_tokens": self._spec.max_tokens,
            "messages": [{"role": "user", "content": question.prompt}],
        }
        if question.system:
            body["system"] = question.system
        if question.temperature is not None:
            body["temperature"] = question.temperature
        if question.schema is not None and model not in self._without_schemas:
            body["output_config"] = {"format": {"type": "json_schema", "schema": question.schema}}
        return body

    def adapt(self, body: Body, complaint: str) -> bool:
        if "output_config" not in body or not _SCHEMA_COMPLAINT.search(complaint):
            return False
        self._without_schemas.add(body["model"])
        return True

    async def send(self, body: Body) -> Response:
        return await self._client.create_message(encode(body))

    def read(self, data: Any) -> Completion:
        reason = str(data.get("stop_reason") or "")
        usage = data.get("usage")
        return Completion(
            text=text_of(data["content"]),
            ending=ANTHROPIC_ENDINGS.get(reason, Ending.OTHER),
            reason=str((data.get("stop_details") or {}).get("explanation") or reason),
            model=str(data.get("model") or ""),
            input_tokens=token_count(usage, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
            output_tokens=token_count(usage, "output_tokens"),
        )
