"""Gets a fresh process for each script from a helper that never sees a script or its data."""

import asyncio
import contextlib
import itertools
import socket
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from agents.sandbox import helper
from agents.sandbox.child import wire
from agents.sandbox.values import HelperError


@dataclass
class _Forker:
    process: asyncio.subprocess.Process
    orders: socket.socket
    # Which walls a fork can put up on this system.
    walls: dict[str, Any]


class Forks:
    def __init__(self) -> None:
        self._forker: _Forker | None = None
        self._changing = asyncio.Lock()
        self._numbers = itertools.count()

    async def close(self) -> None:
        async with self._changing:
            await self._retire()

    async def walls(self) -> dict[str, Any]:
        return (await self._running()).walls

    @contextlib.asynccontextmanager
    async def fork(self) -> AsyncIterator[tuple[asyncio.StreamReader, asyncio.StreamWriter]]:
        """A line to a new process, which is killed on the way out."""
        number = next(self._numbers)
        ours, theirs = socket.socketpair()
        with theirs:
            try:
                forker = await self._order_fork(number, theirs)
            except BaseException:
                ours.close()
                raise
        try:
            reader, writer = await asyncio.open_unix_connection(sock=ours)
            try:
                yield reader, writer
            finally:
                writer.transport.abort()
        finally:
            with contextlib.suppress(OSError):
                forker.orders.send(wire.ORDER.pack(wire.KILL, number))

    async def _order_fork(self, number: int, line: socket.socket) -> _Forker:
        # The second try is for a helper that died too recently for the loop to know.
        for _ in range(2):
            forker = await self._running()
            try:
                socket.send_fds(forker.orders, [wire.ORDER.pack(wire.FORK, number)], [line.fileno()])
            except OSError:
                forker.orders.close()
            else:
                return forker
        raise HelperError("The sandbox could not start a process for the script.")

    async def _running(self) -> _Forker:
        async with self._changing:
            if self._forker and (self._forker.process.returncode is not None or self._forker.orders.fileno() < 0):
                await self._retire()
            if not self._forker:
                ours, theirs = socket.socketpair()
                with theirs:
                    try:
                        process, walls = await helper.start("forker", theirs.fileno())
                    except BaseException:
                        ours.close()
                        raise
                ours.setblocking(False)
                self._forker = _Forker(process, ours, walls)
            return self._forker

    async def _retire(self) -> None:
        if forker := self._forker:
            self._forker = None
            # It kills its forks and leaves when its orders end.
            forker.orders.close()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(forker.process.wait(), 5)
            await helper.stop(forker.process)
