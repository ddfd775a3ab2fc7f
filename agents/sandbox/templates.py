"""Renders Jinja2 instructions in a helper, once for each distinct text and variables."""

import asyncio
import hashlib
import json
import re
from collections import OrderedDict
from typing import Any

from agents.sandbox.values import HelperError, SandboxError
from agents.sandbox.worker import Worker
from studio.lib.text import unix_lines

CACHED_RENDERS = 512
_JINJA_SYNTAX = re.compile(r"\{[{%#]")


class Templates:
    def __init__(self) -> None:
        self._worker = Worker("templates", subject="The instructions")
        self._renders: OrderedDict[bytes, asyncio.Task[str | SandboxError]] = OrderedDict()

    async def close(self) -> None:
        # Lets renders that were only just asked for reach the worker, which would otherwise start again.
        await asyncio.sleep(0)
        await self._worker.close()

    async def variables(self, template: str) -> list[str]:
        return list(await self._worker.ask("variables", template)) if _JINJA_SYNTAX.search(template) else []

    async def render(self, template: str, variables: dict[str, Any]) -> str:
        if not _JINJA_SYNTAX.search(template):
            return unix_lines(template)
        request = json.dumps([template, variables])
        key = hashlib.blake2b(request.encode()).digest()
        if key not in self._renders:
            self._renders[key] = asyncio.create_task(self._render(key, request))
            if len(self._renders) > CACHED_RENDERS:
                self._renders.popitem(last=False)
        self._renders.move_to_end(key)
        result = await asyncio.shield(self._renders[key])
        if isinstance(result, SandboxError):
            raise type(result)(str(result), line=result.line)
        return result

    async def _render(self, key: bytes, request: str) -> str | SandboxError:
        try:
            return str(await self._worker.ask("render", *json.loads(request)))
        except SandboxError as error:
            if isinstance(error, HelperError):
                self._renders.pop(key, None)
            return error
