"""Decides whether and when a script may start."""

import asyncio
import contextlib
import os
import re
from collections.abc import AsyncIterator
from dataclasses import asdict
from typing import Any

from agents.sandbox.context import script_data
from agents.sandbox.dialogue import Dialogue
from agents.sandbox.forks import Forks
from agents.sandbox.values import (
    Isolation,
    SandboxError,
    ScriptContext,
    ScriptLimits,
    ScriptResult,
    ScriptServices,
    ScriptsOffError,
)

# About one for each core, so that scripts do not spend their time limits waiting for each other.
COMPUTING_AT_ONCE = min(8, max(2, os.cpu_count() or 1))
WAITING_AT_ONCE = 32
_USES = {"llm_api": re.compile(r"\bllm_api\b"), "http": re.compile(r"\bhttp\b(?!://)")}


class _Seat:
    """The right to compute. A script that has a place to wait gives it up while it waits."""

    def __init__(self, seats: asyncio.Semaphore, *, may_leave: bool) -> None:
        self._seats = seats
        self._may_leave = may_leave
        self._held = False

    async def take(self) -> None:
        if not self._held:
            await self._seats.acquire()
            self._held = True

    def release(self) -> None:
        if self._held:
            self._seats.release()
            self._held = False

    @contextlib.asynccontextmanager
    async def away(self) -> AsyncIterator[None]:
        if self._may_leave:
            self.release()
        yield
        await self.take()


class Scripts:
    def __init__(self) -> None:
        self._forks = Forks()
        self._seats = asyncio.Semaphore(COMPUTING_AT_ONCE)
        # A room for each service, so that a slow model holds up only the scripts that use a model.
        self._rooms = {service: asyncio.Semaphore(WAITING_AT_ONCE) for service in _USES}
        self._closings = 0

    async def close(self) -> None:
        self._closings += 1
        await self._forks.close()

    async def isolation(self) -> Isolation:
        walls = await self._forks.walls()
        limits = "limits on time and memory" if walls["memory"] else "a limit on time but none on memory"
        start = f"Each script runs as restricted Python in a process of its own, with {limits}."
        if walls["seccomp"]:
            return Isolation(True, f"{start} The system (seccomp) denies it files, the network and other programs.")
        return Isolation(
            False,
            f"{start} This system has no seccomp, so a script written to break out of restricted Python"
            " could do harm with the rights of the account that runs Turnproof.",
        )

    async def check(self, code: str) -> None:
        await self._converse({"code": code, "data": None}, None, ScriptLimits(), room=None)

    async def run(
        self, code: str, context: ScriptContext, services: ScriptServices, limits: ScriptLimits, allow_weak: bool
    ) -> ScriptResult:
        if not allow_weak and not (await self.isolation()).strong:
            raise ScriptsOffError(
                "Scripts are off, because this system cannot wall them off fully; an admin must switch them on."
            )
        has_model = services.complete is not None
        job = {"code": code, "data": script_data(context), "has_model": has_model, "needs_seccomp": not allow_weak}
        used = [name for name, use in _USES.items() if use.search(code) and (has_model or name != "llm_api")]
        return await self._converse(job, services, limits, room=self._rooms[used[0]] if used else None)

    async def _converse(
        self, job: dict[str, Any], services: ScriptServices | None, limits: ScriptLimits, room: asyncio.Semaphore | None
    ) -> ScriptResult:
        closings = self._closings
        seat = _Seat(self._seats, may_leave=room is not None)
        async with room or contextlib.nullcontext():
            try:
                await seat.take()
                if closings != self._closings:
                    raise SandboxError("The sandbox was closed before the script could start.")
                async with self._forks.fork() as (reader, writer):
                    return await Dialogue(reader, writer, services, limits, seat.away).hold(job | asdict(limits))
            finally:
                seat.release()
