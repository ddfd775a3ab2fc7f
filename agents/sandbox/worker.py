"""A long-lived helper that answers requests in order, and is replaced when one of them kills it."""

import asyncio
import signal
from collections import deque
from typing import Any

from agents.sandbox import helper
from agents.sandbox.child import wire
from agents.sandbox.child.catalogue import OUT_OF_MEMORY, WORKER_MEGABYTES, WORKER_SECONDS
from agents.sandbox.values import HelperError, SandboxError

MAX_ANSWER_BYTES = 64_000_000


class Worker:
    def __init__(self, role: str, *, subject: str, advice: str = "") -> None:
        self._role = role
        self._subject = subject
        self._advice = advice
        self._waiting: deque[tuple[bytes, asyncio.Future[Any]]] = deque()
        self._writer: asyncio.StreamWriter | None = None
        self._serving: asyncio.Task[None] | None = None

    async def ask(self, action: str, *arguments: Any) -> Any:
        request = wire.encode({"action": action, "arguments": arguments})
        answer = asyncio.get_running_loop().create_future()
        self._waiting.append((request, answer))
        if self._writer and not self._writer.is_closing():
            self._writer.write(request)
        if not self._serving or self._serving.done():
            self._serving = asyncio.create_task(self._serve())
        return await answer

    async def close(self) -> None:
        if self._serving:
            self._serving.cancel()
            await asyncio.wait([self._serving])
        self._fail_all("The sandbox was closed before it could answer.")

    async def _serve(self) -> None:
        while self._waiting:
            try:
                process, _ = await helper.start(self._role, asyncio.subprocess.PIPE)
            except HelperError as error:
                self._fail_all(str(error))
                return
            try:
                await self._use(process)
            finally:
                self._writer = None
                await helper.stop(process)

    async def _use(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self._waiting = deque(entry for entry in self._waiting if not entry[1].done())
        self._writer = process.stdin
        self._writer.writelines(request for request, _ in self._waiting)
        fresh = True
        try:
            while True:
                message = await helper.receive(process.stdout, MAX_ANSWER_BYTES)
                fresh = False
                if "error" in message:
                    self._fail_next(SandboxError(message["error"], line=message["line"]))
                elif not (answer := self._waiting.popleft()[1]).done():
                    answer.set_result(message["value"])
        except ValueError:
            self._fail_next(SandboxError(f"{self._subject} gave an answer that is too large."))
        except EOFError:
            status = await process.wait()
            # Earlier requests may have filled the memory, so anything but a timeout gets a try in a fresh helper.
            if fresh or status == -signal.SIGPROF:
                self._fail_next(self._cause(status))

    def _cause(self, status: int) -> SandboxError:
        if status == -signal.SIGPROF:
            return SandboxError(f"{self._subject} went over the time limit of {WORKER_SECONDS} s{self._advice}.")
        if status == OUT_OF_MEMORY:
            return SandboxError(f"{self._subject} went over the memory limit of {WORKER_MEGABYTES} MB.")
        return HelperError(f"{self._subject} could not be used, because the sandbox crashed.")

    def _fail_next(self, error: SandboxError) -> None:
        if self._waiting and not (answer := self._waiting.popleft()[1]).done():
            answer.set_exception(error)

    def _fail_all(self, message: str) -> None:
        while self._waiting:
            self._fail_next(HelperError(message))
