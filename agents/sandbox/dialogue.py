"""The parent's side of one script's run. It keeps the clock and the counts, and trusts nothing that the child sends."""

import asyncio
import base64
import re
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import asdict
from typing import Any

from agents.sandbox import helper
from agents.sandbox.child import wire
from agents.sandbox.values import HttpRequest, SandboxError, ScriptLimits, ScriptResult, ScriptServices, ServiceError
from studio.lib.text import count, storable

# The child has an alarm of its own, which knows the line. This is how long it gets to use it.
GRACE_SECONDS = 0.5
_GARBLED = "The script sent something that is not a verdict."


def _cut(text: str, length: int) -> str:
    """Cuts at a space, a quotation mark or a letter outside ASCII, since half of a secret would no longer be masked."""
    if len(text) > length:
        last_word = re.match(r"[!#-&(-~]*", text[length::-1])
        text = text[: length + 1 - (last_word.end() if last_word else 0)][:length] + "…"
    return storable(text)


class Dialogue:
    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        services: ScriptServices | None,
        limits: ScriptLimits,
        waiting: Callable[[], AbstractAsyncContextManager[None]],
    ) -> None:
        self._reader = reader
        self._writer = writer
        self._services = services
        self._limits = limits
        self._waiting = waiting
        self._seconds_left = limits.seconds + GRACE_SECONDS
        self._calls: Counter[str] = Counter()
        self._printed = ""
        self._line: int | None = None

    async def hold(self, job: dict[str, Any]) -> ScriptResult:
        self._writer.write(wire.encode(job))
        while True:
            match await self._receive():
                case {"passed": bool(passed), "message": str(message)}:
                    return ScriptResult(passed, _cut(message, self._limits.message_characters), self._output)
                case {"print": str(text)}:
                    self._printed += text
                    if len(self._printed) > (most := self._limits.printed_characters):
                        raise self._error(f"The script printed more than its limit of {count(most, 'character')}.")
                case {"error": str(message)}:
                    raise self._error(message)
                case {"overtime": True}:
                    raise self._overtime()
                case {"prompt": str(prompt), "as_json": bool(as_json)} if self._services and self._services.complete:
                    self._count("llm_api", self._limits.llm_calls)
                    await self._serve("llm_api", self._services.complete(prompt, as_json))
                case {"request": request} if self._services:
                    self._count("http", self._limits.http_calls)
                    await self._serve("http", self._fetch(self._services, request))
                case _:
                    raise self._error(_GARBLED)

    async def _receive(self) -> dict[str, Any]:
        self._line = None
        if self._seconds_left <= 0:
            raise self._overtime()
        started = asyncio.get_running_loop().time()
        try:
            async with asyncio.timeout(self._seconds_left):
                # Messages that are already here are read without a pause, and a flood of them would hold the loop.
                await asyncio.sleep(0)
                message = await helper.receive(self._reader, wire.MAX_SCRIPT_MESSAGE_BYTES)
        except TimeoutError:
            raise self._overtime() from None
        except EOFError:
            raise self._error("The script crashed before it gave a verdict.") from None
        except ValueError:
            raise self._error(_GARBLED) from None
        self._seconds_left -= asyncio.get_running_loop().time() - started
        if type(line := message.get("line")) is int and 0 < line < 2**31:
            self._line = line
        return message

    def _count(self, service: str, limit: int) -> None:
        self._calls[service] += 1
        if self._calls[service] > limit:
            raise self._error(f"The script went over its limit of {count(limit, f'{service} call')}.")

    async def _serve(self, service: str, call: Awaitable[Any]) -> None:
        try:
            async with self._waiting():
                value = await call
        except ServiceError as error:
            raise self._error(f"The script's {service} call failed: {error}") from error
        self._writer.write(wire.encode({"value": value}))

    async def _fetch(self, services: ScriptServices, request: Any) -> dict[str, Any]:
        match request:
            case ["GET" | "POST" as method, str(url), dict(headers), str(body), float() | None as timeout]:
                try:
                    content = base64.b64decode(body) or None
                except ValueError:
                    raise self._error(_GARBLED) from None
                headers = {name: str(value) for name, value in headers.items()}
                return asdict(await services.fetch(HttpRequest(method, url, headers, content, timeout)))
        raise self._error(_GARBLED)

    @property
    def _output(self) -> str:
        return _cut(self._printed, self._limits.printed_characters)

    def _overtime(self) -> SandboxError:
        return self._error(f"The script went over its time limit of {self._limits.seconds:g} s.")

    def _error(self, message: str) -> SandboxError:
        return SandboxError(_cut(message, self._limits.message_characters), line=self._line, printed=self._output)
