"""Starts a helper process, and reads what it sends."""

import asyncio
import contextlib
import os
import signal
import sys
from pathlib import Path
from typing import Any

from agents.sandbox.child import wire
from agents.sandbox.values import HelperError
from studio.lib.text import parse_json

# `child` is imported as a top-level package, so that a helper loads nothing of the application.
BOOT = "import sys; sys.path += sys.argv[1:]; from child.{role} import main; main()"
STARTUP_SECONDS = 60


async def receive(reader: asyncio.StreamReader, max_bytes: int) -> dict[str, Any]:
    """EOFError if the sender is gone; ValueError if this is not a message."""
    try:
        (size,) = wire.HEADER.unpack(await reader.readexactly(wire.HEADER.size))
        if size > max_bytes:
            raise ValueError("The message is too long.")
        message = parse_json((await reader.readexactly(size)).decode())
    except ConnectionError:
        raise EOFError from None
    if not isinstance(message, dict):
        raise ValueError("The message is not an object.")
    return message


async def start(role: str, stdin: int) -> tuple[asyncio.subprocess.Process, dict[str, Any]]:
    """The running `child.<role>`, and its greeting."""
    # Some builds of Python cannot start without their library path. The helper clears all of these.
    environment = {name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"}
    try:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-I", "-S", "-X", "utf8", "-W", "ignore", "-c", BOOT.format(role=role)),
            *(str(Path(__file__).parent), *filter(None, sys.path)),
            stdin=stdin,
            stdout=asyncio.subprocess.PIPE,
            env=environment | {"LC_ALL": "C", "TZ": "UTC0"},
            start_new_session=True,
        )
    except OSError as error:
        raise HelperError(f"The sandbox could not start: {error.strerror}.") from None
    assert process.stdout
    try:
        async with asyncio.timeout(STARTUP_SECONDS):
            return process, await receive(process.stdout, max_bytes=1000)
    except (EOFError, ValueError, TimeoutError):
        await stop(process)
        raise HelperError("The sandbox could not start; the server's log may say why.") from None
    except asyncio.CancelledError:
        await stop(process)
        raise


async def stop(process: asyncio.subprocess.Process) -> None:
    if process.returncode is None:
        # Not process.kill(), which may reap the process behind asyncio's back.
        with contextlib.suppress(ProcessLookupError):
            os.kill(process.pid, signal.SIGKILL)
    if process.stdin:
        process.stdin.close()
    if process.stdout:
        await process.stdout.read()
    await process.wait()
