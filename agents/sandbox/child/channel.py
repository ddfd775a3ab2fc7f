"""A script's line to the application."""

import json
import os
import signal
import sys
from types import FrameType
from typing import Any, NoReturn

from . import wire

FILENAME = "<script>"


def current_line() -> int | None:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename != FILENAME:
        frame = frame.f_back
    return frame.f_lineno if frame else None


def _send(message: dict[str, Any]) -> None:
    data = wire.encode({"line": current_line()} | message)
    if len(data) > wire.MAX_SCRIPT_MESSAGE_BYTES:
        stop(f"The script tried to send more than {wire.MAX_SCRIPT_MESSAGE_BYTES / 1e6:g} MB at once.")
    wire.write(1, data)


class _Output:
    """Standard output. Lines leave as they are printed, so that they outlive a script that is killed."""

    def __init__(self) -> None:
        self.limit = 0
        self._pending = ""

    def write(self, text: str) -> int:
        # One character over the limit is enough for the application to end the script.
        self._pending += text[: self.limit + 1]
        if "\n" in text or len(self._pending) > self.limit:
            self.flush()
        return len(text)

    def flush(self) -> None:
        text, self._pending = self._pending, ""
        if text:
            _send({"print": text})


OUTPUT = _Output()


def finish(message: dict[str, Any]) -> NoReturn:
    """Ends the process rather than raising, so no `except` or `finally` in the script has a say."""
    try:
        signal.setitimer(signal.ITIMER_REAL, 0)
        sys.setrecursionlimit(sys.getrecursionlimit() + 50)
        OUTPUT.flush()
        _send(message)
    finally:
        os._exit(0)


def stop(cause: str) -> NoReturn:
    finish({"error": cause})


def start_clock(seconds: float) -> None:
    """The application keeps the real limit. This alarm comes just before it, to name the line."""
    signal.signal(signal.SIGALRM, lambda *_: finish({"overtime": True}))
    signal.setitimer(signal.ITIMER_REAL, seconds)


def call(message: dict[str, Any]) -> Any:
    """The application's answer. If the call breaks, none comes: the application ends the script."""
    seconds_left, _ = signal.setitimer(signal.ITIMER_REAL, 0)
    OUTPUT.flush()
    _send(message)
    try:
        answer = wire.read(0)
    except (EOFError, OSError):
        os._exit(0)
    signal.setitimer(signal.ITIMER_REAL, max(seconds_left, 1e-6))
    return json.loads(answer)["value"]
